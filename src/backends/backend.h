/* What the engine needs of a kind of device: compile, load, allocate, launch, and nothing else. */
#pragma once
#include "base/buffer.h"

enum { SW_MAX_KERNELS = 6, SW_MAX_ARGUMENT_BYTES = 32000 };
enum { SW_WARP = 32 }; /* Threads, on every GPU. */

/* The limits that tile shapes are chosen from. All zero for the CPU. */
typedef struct {
    int multiprocessors;
    int shared_per_block, shared_per_multiprocessor, l2_bytes;
} sw_limits;

typedef struct sw_backend sw_backend;

/* A program's text, and the LTO-IR operators that it calls. */
typedef struct {
    const char *text;
    const sw_op *const *linked;
    int linked_count;
} sw_source;

/* A queue in use by this thread, from sw_enter() to sw_leave(). */
typedef struct {
    const sw_backend *backend;
    sw_queue queue;
    const sw_limits *limits;
    int architecture; /* Of a GPU: 90 for sm_90. */
    void *device;     /* The back end's own record of it. */
    bool switched_context;
} sw_session;

typedef struct {
    void *handle;
    void *kernels[SW_MAX_KERNELS];
    int threads; /* Of a block. Zero on the CPU. */
    int shared_bytes;
    size_t frame_bytes; /* Of a thread's variables, for which each launch must find room. */
    sw_scratch frames;  /* That room, on a GPU. */
} sw_module;

struct sw_backend {
    const char *suffix; /* Of a source file. */
    sw_status (*enter)(sw_session *session);
    void (*leave)(sw_session *session);

    /* Appends all that decides a binary besides its source: compiler, options and target. */
    sw_status (*identify)(sw_session *session, const sw_source *source, sw_buffer *identity);
    sw_status (*compile)(sw_session *session, const sw_source *source, sw_buffer *binary,
                         size_t *frame_bytes);
    /* `names` ends with NULL. The module's sizes are set already. */
    sw_status (*load)(sw_session *session, const sw_buffer *binary, const char *const *names,
                      sw_module *module);
    /* Waits until nothing queued can use the module. */
    void (*unload)(sw_session *session, sw_module *module);
    /* `groups` is blocks on a GPU, and tasks on the CPU. */
    sw_status (*launch)(sw_session *session, const sw_module *module, int kernel, int64_t groups,
                        void *argument);

    sw_status (*allocate)(sw_session *session, size_t bytes, void **data);
    sw_status (*release)(sw_session *session, void *data);
    sw_status (*transfer)(sw_session *session, void *to, const void *from, size_t bytes,
                          bool to_host);
    sw_status (*synchronize)(sw_session *session);
};

extern const sw_backend sw_cpu_backend, sw_cuda_backend;

static inline bool sw_on_gpu(const sw_session *session) { return session->queue.device != SW_CPU; }

static inline sw_status sw_enter(sw_session *session, sw_queue queue) {
    *session = (sw_session){.queue = queue};
    session->backend = sw_on_gpu(session) ? &sw_cuda_backend : &sw_cpu_backend;
    return session->backend->enter(session);
}

static inline void sw_leave(sw_session *session) { session->backend->leave(session); }
