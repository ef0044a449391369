/* The order of work on streams. Work runs as it is queued, unless its stream is stalled or is being
 * captured. cuLaunchHostFunc stalls a stream until the host waits for it. */
#pragma once
#include "emulator.h"

typedef CUresult Action(const void *arguments);

CUresult submit_launch(void *stream, const sw_emulator_kernel *kernel, const void *parameter,
                       unsigned blocks, unsigned threads, unsigned shared_bytes);
/* Queues a copy, or with `from` NULL a fill with `value`. */
CUresult submit_copy(void *stream, void *to, const void *from, unsigned char value, size_t bytes);
/* Records an allocation in the graph that the stream is capturing, if any. The graph must free it
 * in order to be launched again. */
CUresult note_allocation(void *stream, void *data, size_t bytes);
/* Queues release(&data). */
CUresult submit_release(void *stream, Action *release, void *data);

/* A point in a stream's work, as an event records it. */
typedef struct {
    struct Queue *queue;
    size_t position;
} Mark;

CUresult set_mark(void *stream, Mark *mark);
CUresult query_mark(Mark mark);
CUresult submit_wait(void *stream, Mark mark);

/* Runs all the stream's queued work, and the work on other streams that it waits for. */
CUresult drain(void *stream);
CUresult drain_all(void);
CUresult capture_status(void *stream, int *status);
