/* Writes a call's whole program: the macros, the composer's text, and the family's kernels. */
#pragma once
#include "engine/call.h"

/* What sw_call_run() was given. */
typedef struct {
    sw_call *call;
    const sw_family *family;
    const void *options, *args;
    void *operands;
    int param_count;
    bool is_portable, checks_itself; /* The options `portable` and `self_check`. */
} sw_request;

typedef struct sw_composition {
    sw_recipe recipe;
    sw_fault_kind faults;
    sw_source source;
    sw_buffer text, linked; /* The memory of `source`. */
} sw_composition;

/* Free the result whatever the status. */
sw_status sw_compose(const sw_request *request, const sw_session *session, sw_composition *result);
void sw_free_composition(sw_composition *composition);

/* A hash of all that a composer decides. */
uint64_t sw_fingerprint(const sw_composition *composition);
