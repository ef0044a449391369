/* What NVRTC and nvJitLink have in common. */
#pragma once
#include "base/buffer.h"

typedef struct {
    const char *name;     /* As in lib<name>.so. */
    const char *variable; /* If it is set in the environment, only that path is tried. */
    int newest, oldest;   /* The major versions to ask the loader for. */
    const void *sibling;  /* Optional. The folder of the library with this address comes first. */
    /* Whether the library will do. If not, it sets the message to why. */
    bool (*suits)(void *library, void *context);
    void *context;
} sw_toolkit_search;

/* Leaves the first library that suits open. If none does, the message has their reasons. */
bool sw_find_toolkit_library(const sw_toolkit_search *search);
/* Appends a log or code that a pair of the libraries' functions gives. */
bool sw_fetch_output(void *handle, int (*get_size)(void *, size_t *), int (*get)(void *, char *),
                     sw_buffer *into);
