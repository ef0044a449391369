/* The work queues behind streams, and the graphs that are captured from them. */
#include "queues.h"
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum {
    CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED = 900,
    CUDA_ERROR_STREAM_CAPTURE_INVALIDATED = 901,
    CU_STREAM_NON_BLOCKING = 1,
    MOST_QUEUES = 1024,
    POISON = 0xa5,
};

typedef struct Work {
    struct Work *next;
    Action *action;
    _Alignas(16) char arguments[];
} Work;

typedef struct {
    Work *first, *last;
} List;

/* A captured graph. `endings` run when its last user destroys it. `unfreed` counts the allocations
 * that it makes and does not free. */
typedef struct {
    List work, endings;
    int users, launches, unfreed;
    bool is_invalid;
} Graph;

typedef struct Queue {
    List work;
    size_t queued, done;
    Graph *capture;
    bool is_blocking;
} Queue;

/* queues[0] is the default stream, and serves every handle that cuStreamCreate did not return. */
static Queue queues[MOST_QUEUES];
static size_t queue_count = 1;
static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;

static CUresult unlocked(CUresult result) {
    pthread_mutex_unlock(&lock);
    return result;
}

static Queue *locked_queue(void *stream) {
    pthread_mutex_lock(&lock);
    return (uintptr_t)stream - (uintptr_t)queues < sizeof queues ? stream : queues;
}

static CUresult append(List *list, Action *action, const void *arguments, size_t bytes) {
    Work *work = malloc(sizeof *work + bytes);
    if (!work) return fail(CUDA_ERROR_OUT_OF_MEMORY, "out of memory");
    *work = (Work){NULL, action};
    memcpy(work->arguments, arguments, bytes);
    *(list->first ? &list->last->next : &list->first) = work;
    list->last = work;
    return CUDA_SUCCESS;
}

static CUresult take_first(List *list, bool runs) {
    Work *work = list->first;
    list->first = work->next;
    CUresult result = runs ? work->action(work->arguments) : CUDA_SUCCESS;
    free(work);
    return result;
}

static CUresult run_until(const void *arguments) {
    const Mark *mark = arguments;
    CUresult result = CUDA_SUCCESS;
    while (mark->queue && mark->queue->done < mark->position) {
        CUresult ran = take_first(&mark->queue->work, true);
        mark->queue->done++;
        if (ran != CUDA_SUCCESS) result = ran;
    }
    return result;
}

/* If `queue` is the default stream, the capture in progress on any blocking stream, which makes it
 * unusable. Otherwise NULL. */
static Graph *capture_that_blocks(const Queue *queue) {
    for (size_t i = 1; queue == queues && i < queue_count; i++)
        if (queues[i].capture && queues[i].is_blocking) return queues[i].capture;
    return NULL;
}

static CUresult check_usable(const Queue *queue) {
    Graph *graph = capture_that_blocks(queue);
    if (!graph) return CUDA_SUCCESS;
    graph->is_invalid = true;
    return fail(CUDA_ERROR_STREAM_CAPTURE_IMPLICIT, "a blocking stream is being captured");
}

static CUresult check_not_captured(const Queue *queue, const char *what) {
    if (!queue->capture) return check_usable(queue);
    queue->capture->is_invalid = true;
    return fail(CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED, "%s on a stream that is captured", what);
}

static CUresult defer(Queue *queue, Action *action, const void *arguments, size_t bytes) {
    TRY(append(&queue->work, action, arguments, bytes));
    queue->queued++;
    return CUDA_SUCCESS;
}

/* Runs `action` now, or queues it with a copy of `arguments` if the stream is stalled or
 * captured. */
static CUresult enqueue(Queue *queue, Action *action, const void *arguments, size_t bytes) {
    if (queue->capture) return append(&queue->capture->work, action, arguments, bytes);
    TRY(check_usable(queue));
    return queue->work.first ? defer(queue, action, arguments, bytes) : action(arguments);
}

/* ---- Kinds of work ---- */

typedef struct {
    const sw_emulator_kernel *kernel;
    unsigned blocks, threads, shared_bytes;
    _Alignas(16) char parameter[PARAMETER_BYTES];
} Launch;

static CUresult run_launch(const void *arguments) {
    const Launch *launch = arguments;
    return run_grid(launch->kernel, launch->parameter, launch->blocks, launch->threads,
                    launch->shared_bytes);
}

CUresult submit_launch(void *stream, const sw_emulator_kernel *kernel, const void *parameter,
                       unsigned blocks, unsigned threads, unsigned shared_bytes) {
    Launch launch = {kernel, blocks, threads, shared_bytes, {0}};
    memcpy(launch.parameter, parameter, kernel->parameter_bytes);
    size_t bytes = offsetof(Launch, parameter) + kernel->parameter_bytes;
    return unlocked(enqueue(locked_queue(stream), run_launch, &launch, bytes));
}

typedef struct {
    void *to;
    const void *from;
    unsigned char value;
    size_t bytes;
} Copy;

static CUresult run_copy(const void *arguments) {
    const Copy *copy = arguments;
    if (copy->bytes && copy->from) memcpy(copy->to, copy->from, copy->bytes);
    if (copy->bytes && !copy->from) memset(copy->to, copy->value, copy->bytes);
    return CUDA_SUCCESS;
}

CUresult submit_copy(void *stream, void *to, const void *from, unsigned char value, size_t bytes) {
    Queue *queue = locked_queue(stream);
    Copy copy = {to, from, value, bytes};
    /* As for pageable memory in the real driver, a copy waits for the stream, and has ended when
     * the call returns. */
    CUresult result = from ? drain(stream) : CUDA_SUCCESS;
    return unlocked(result ? result : enqueue(queue, run_copy, &copy, sizeof copy));
}

CUresult note_allocation(void *stream, void *data, size_t bytes) {
    Queue *queue = locked_queue(stream);
    if (!queue->capture) return unlocked(check_usable(queue));
    queue->capture->unfreed++;
    return unlocked(submit_copy(stream, data, NULL, POISON, bytes));
}

CUresult submit_release(void *stream, Action *release, void *data) {
    Queue *queue = locked_queue(stream);
    if (!queue->capture) return unlocked(enqueue(queue, release, &data, sizeof data));
    queue->capture->unfreed--;
    return unlocked(append(&queue->capture->endings, release, &data, sizeof data));
}

/* ---- Waits ---- */

CUresult set_mark(void *stream, Mark *mark) {
    Queue *queue = locked_queue(stream);
    *mark = (Mark){queue, queue->queued};
    return unlocked(check_not_captured(queue, "events are not emulated"));
}

CUresult query_mark(Mark mark) {
    pthread_mutex_lock(&lock);
    return unlocked(mark.queue && mark.queue->done < mark.position ? CUDA_ERROR_NOT_READY
                                                                   : CUDA_SUCCESS);
}

CUresult submit_wait(void *stream, Mark mark) {
    Queue *queue = locked_queue(stream);
    CUresult result = check_not_captured(queue, "a wait for work outside the graph");
    if (result == CUDA_SUCCESS && query_mark(mark) != CUDA_SUCCESS)
        result = defer(queue, run_until, &mark, sizeof mark);
    return unlocked(result);
}

CUresult drain(void *stream) {
    Queue *queue = locked_queue(stream);
    CUresult result = check_not_captured(queue, "a wait");
    return unlocked(result ? result : run_until(&(Mark){queue, queue->queued}));
}

CUresult drain_all(void) {
    pthread_mutex_lock(&lock);
    CUresult result = CUDA_SUCCESS;
    for (size_t i = 0; result == CUDA_SUCCESS && i < queue_count; i++) result = drain(&queues[i]);
    return unlocked(result);
}

CUresult capture_status(void *stream, int *status) {
    const Queue *queue = locked_queue(stream);
    *status = queue->capture ? 1 + queue->capture->is_invalid : 0;
    return unlocked(capture_that_blocks(queue) ? CUDA_ERROR_STREAM_CAPTURE_IMPLICIT : CUDA_SUCCESS);
}

/* ---- What only tests call ---- */

SW_API CUresult cuStreamCreate(void **stream, unsigned flags) {
    pthread_mutex_lock(&lock);
    if (queue_count == MOST_QUEUES) return unlocked(fail(CUDA_ERROR_OUT_OF_MEMORY, "no streams"));
    queues[queue_count].is_blocking = !(flags & CU_STREAM_NON_BLOCKING);
    *stream = &queues[queue_count++];
    return unlocked(require_context());
}

SW_API CUresult cuStreamDestroy_v2(void *stream) { return drain(stream); }

SW_API CUresult cuStreamQuery(void *stream) {
    Queue *queue = locked_queue(stream);
    return unlocked(query_mark((Mark){queue, queue->queued}));
}

/* Stalls the stream until the host waits for it. Tests use this only as a delay, so the function is
 * never called. */
SW_API CUresult cuLaunchHostFunc(void *stream, void (*function)(void *), void *context) {
    return unlocked(defer(locked_queue(stream), run_until, &(Mark){0}, sizeof(Mark)));
}

/* ---- Graphs. An executable graph is another reference to the same Graph. ---- */

SW_API CUresult cuStreamBeginCapture_v2(void *stream, int mode) {
    Queue *queue = locked_queue(stream);
    if (queue == queues || queue->capture || !(queue->capture = calloc(1, sizeof(Graph))))
        return unlocked(fail(CUDA_ERROR_INVALID_VALUE, "the stream cannot be captured"));
    queue->capture->users = 1;
    return unlocked(CUDA_SUCCESS);
}

SW_API CUresult cuGraphDestroy(void *handle) {
    Graph *graph = handle;
    pthread_mutex_lock(&lock);
    if (--graph->users) return unlocked(CUDA_SUCCESS);
    while (graph->work.first) take_first(&graph->work, false);
    while (graph->endings.first) take_first(&graph->endings, true);
    free(graph);
    return unlocked(CUDA_SUCCESS);
}

SW_API CUresult cuGraphExecDestroy(void *graph) { return cuGraphDestroy(graph); }

SW_API CUresult cuStreamEndCapture(void *stream, void **handle) {
    Queue *queue = locked_queue(stream);
    Graph *graph = queue->capture;
    queue->capture = NULL;
    *handle = graph && !graph->is_invalid ? graph : NULL;
    if (*handle) return unlocked(CUDA_SUCCESS);
    if (graph) cuGraphDestroy(graph);
    return unlocked(fail(CUDA_ERROR_STREAM_CAPTURE_INVALIDATED, "the capture is not valid"));
}

SW_API CUresult cuGraphInstantiateWithFlags(void **executable, void *graph,
                                            unsigned long long flags) {
    pthread_mutex_lock(&lock);
    ((Graph *)(*executable = graph))->users++;
    return unlocked(CUDA_SUCCESS);
}

static CUresult run_graph(const void *arguments) {
    Graph *graph = *(Graph *const *)arguments;
    CUresult result = CUDA_SUCCESS;
    for (const Work *work = graph->work.first; work && !result; work = work->next)
        result = work->action(work->arguments);
    cuGraphDestroy(graph);
    return result;
}

SW_API CUresult cuGraphLaunch(void *handle, void *stream) {
    Queue *queue = locked_queue(stream);
    Graph *graph = handle;
    if (graph->launches++ && graph->unfreed)
        return unlocked(fail(CUDA_ERROR_INVALID_VALUE, "the graph's allocations were not freed"));
    graph->users++;
    return unlocked(enqueue(queue, run_graph, &handle, sizeof handle));
}

CUresult cuStreamGetCaptureInfo_v2(void *stream, int *status, unsigned long long *id, void **graph,
                                   const void ***nodes, size_t *count) {
    *graph = locked_queue(stream)->capture;
    return unlocked(capture_status(stream, status));
}

typedef struct {
    void (*destroy)(void *);
    void *context;
} UserObject;

CUresult cuUserObjectCreate(void **object, void *context, void (*destroy)(void *), unsigned count,
                            unsigned flags) {
    if (count != 1 || flags != CU_USER_OBJECT_NO_DESTRUCTOR_SYNC ||
        !(*object = malloc(sizeof(UserObject))))
        return fail(CUDA_ERROR_INVALID_VALUE, "only one reference to a user object is emulated");
    *(UserObject *)*object = (UserObject){destroy, context};
    return CUDA_SUCCESS;
}

static CUresult end_object(const void *arguments) {
    const UserObject *object = arguments;
    object->destroy(object->context);
    return CUDA_SUCCESS;
}

CUresult cuGraphRetainUserObject(void *graph, void *object, unsigned count, unsigned flags) {
    if (!graph || count != 1 || flags != CU_GRAPH_USER_OBJECT_MOVE)
        return fail(CUDA_ERROR_INVALID_VALUE, "only moving one reference is emulated");
    pthread_mutex_lock(&lock);
    CUresult result = append(&((Graph *)graph)->endings, end_object, object, sizeof(UserObject));
    free(object);
    return unlocked(result);
}
