/* What NVRTC and nvJitLink share: finding a CUDA toolkit library at run time, and reading its
 * output. */
#pragma once
#include "base/buffer.h"

typedef struct {
    const char *name;     /* As in lib<name>.so. */
    const char *variable; /* An environment variable that, if set, gives the only path to try. */
    int newest, oldest;   /* The major versions to ask the loader for. */
    const void *sibling;  /* NULL, or an address in a library whose folder is tried first. */
    /* Whether an opened library will do. If not, it sets the error message to the reason. */
    bool (*suits)(void *library, void *context);
    void *context;
} sw_toolkit_search;

/* Finds the first library that suits, and leaves it open. If none does, returns false, with the
 * reason for each in the error message. */
bool sw_find_toolkit_library(const sw_toolkit_search *search);
/* Appends a log or binary to `into`, using a pair of functions such as nvrtcGetPTXSize and
 * nvrtcGetPTX. */
bool sw_fetch_output(void *handle, int (*get_size)(void *, size_t *), int (*get)(void *, char *),
                     sw_buffer *into);
