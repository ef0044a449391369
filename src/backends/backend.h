/* What the engine needs of a kind of device: a table of functions to compile, load, allocate and
 * launch. The engine reaches a device through nothing else. */
#pragma once
#include "base/buffer.h"

enum { SW_MAX_KERNELS = 6, SW_MAX_ARGUMENT_BYTES = 32000 };
enum { SW_OLDEST_ARCHITECTURE = 75 };
/* The location of managed or pinned memory, which every device can use. */
enum { SW_ANY_DEVICE = -2 };
enum { SW_WARP = 32 }; /* The threads in a warp, on every GPU. */

/* The device limits from which tile shapes are chosen. All zero for the CPU. */
typedef struct sw_limits {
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

/* A queue that this thread is using, from sw_enter() to sw_leave(). On a GPU, its context is
 * current meanwhile. */
typedef struct {
    const sw_backend *backend;
    sw_queue queue;
    const sw_limits *limits;
    int architecture; /* A GPU's architecture: 90 for sm_90. */
    void *device;     /* The back end's own record of the device. */
    bool switched_context;
} sw_session;

/* A loaded program. */
typedef struct {
    void *handle;
    void *kernels[SW_MAX_KERNELS];
    int threads; /* The threads in a block, or 0 on the CPU. */
    int shared_bytes;
    /* The bytes of one thread's stack frames, which each launch must provide. */
    size_t frame_bytes;
    sw_scratch frames; /* On a GPU, the scratch for those frames (cuda/frames.h). */
} sw_module;

struct sw_backend {
    const char *suffix; /* The file name suffix of its source. */
    /* Make the session's device current, and restore what was current before. */
    sw_status (*enter)(sw_session *session);
    void (*leave)(sw_session *session);

    /* Appends everything but the source that decides a binary: compiler, options and target. */
    sw_status (*identify)(sw_session *session, const sw_source *source, sw_buffer *identity);
    /* Compiles a program to a binary, and sets its `frame_bytes`. */
    sw_status (*compile)(sw_session *session, const sw_source *source, sw_buffer *binary,
                         size_t *frame_bytes);
    /* Loads a binary, and finds the kernels in `names`, which ends with NULL. The caller has set
     * the module's sizes. */
    sw_status (*load)(sw_session *session, const sw_buffer *binary, const char *const *names,
                      sw_module *module);
    /* Waits until no queued work can use the module, and unloads it. */
    void (*unload)(sw_session *session, sw_module *module);
    /* Launches the module's kernel number `kernel`, with `groups` blocks on a GPU or tasks on the
     * CPU. */
    sw_status (*launch)(sw_session *session, const sw_module *module, int kernel, int64_t groups,
                        void *argument);

    /* Allocate and free memory, in the queue's order. */
    sw_status (*allocate)(sw_session *session, size_t bytes, void **data);
    sw_status (*release)(sw_session *session, void *data);
    /* Memory for one call, which gives it back on the same queue once its work is queued. */
    sw_status (*take_scratch)(sw_session *session, size_t bytes, void **data);
    sw_status (*give_back_scratch)(sw_session *session, void *data);
    /* Copies memory, in the queue's order. */
    sw_status (*transfer)(sw_session *session, void *to, const void *from, size_t bytes,
                          bool to_host);
    /* Zeroes memory, in the queue's order. */
    sw_status (*clear)(sw_session *session, void *data, size_t bytes);
    sw_status (*synchronize)(sw_session *session);
    /* Whether the queue's work goes into a graph, to run later and perhaps often. */
    bool (*is_capturing)(sw_session *session);
    /* Appends the lines of sw_config() about these devices. */
    void (*report)(sw_buffer *text);

    /* The rest is for GPUs, and NULL for the CPU. */

    /* Limits that suit every GPU of the architecture, for building without one. */
    sw_limits (*limits_of)(int architecture);
    /* The GPU whose memory `address` is in, SW_CPU for ordinary host memory, or SW_ANY_DEVICE. */
    int (*locate)(const void *address);
    /* Waits for all work on the GPUs that have been entered. */
    sw_status (*drain)(void);
    /* Zeroed host memory that kernels can write, and that is never freed. */
    sw_status (*allocate_mapped)(size_t bytes, void **data);
    /* The bytes of scratch for a program's frames, if its longest launch has `threads` and its
     * largest block `block_threads`. */
    size_t (*size_frames)(const sw_session *session, size_t frame_bytes, int64_t threads,
                          int block_threads);
    /* Returns a look-back state of at least `bytes` that only this stream's launches use, and
     * reserves `epochs` consecutive epochs that no word in it has yet. NULL if the stream has none
     * to offer. */
    void *(*look_back_state)(sw_session *session, size_t bytes, uint32_t epochs,
                             uint32_t *first_epoch);
};

extern const sw_backend sw_cpu_backend, sw_gpu_backend;

static inline bool sw_on_gpu(const sw_session *session) { return session->queue.device != SW_CPU; }

static inline sw_status sw_enter(sw_session *session, sw_queue queue) {
    *session = (sw_session){.queue = queue};
    session->backend = sw_on_gpu(session) ? &sw_gpu_backend : &sw_cpu_backend;
    return session->backend->enter(session);
}

static inline void sw_leave(sw_session *session) { session->backend->leave(session); }
