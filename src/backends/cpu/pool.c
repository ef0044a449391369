#include "backends/cpu/pool.h"
#include "backends/cpu/quota.h"
#include "base/error.h"
#include "base/numbers.h"
#include "base/process.h"
#include "base/stack.h"

#include <sched.h>
#include <stdatomic.h>
#include <time.h>

/* Waking a thread takes about as long as this many tasks of the lightest kind. */
enum { TASKS_WORTH_A_THREAD = 4, WORKER_STACK_BYTES = 8 << 20 };
enum { LONGEST_BATCH = 64, MS_BETWEEN_QUESTIONS = 200 };

typedef struct {
    sw_task_kernel *kernel;
    size_t frame_bytes;
    const void *argument;
    int64_t count, batch;
    _Atomic int64_t next;
    _Atomic sw_status status;
} job;

typedef struct {
    const job *work;
    int64_t first;
} batch;

typedef struct {
    pthread_mutex_t lock;
    pthread_cond_t posted, finished;
    job *current;
    int started, wanted, working;
} pool_state;

#define IDLE_POOL                                                                                  \
    { PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, PTHREAD_COND_INITIALIZER, 0, 0, 0, 0 }

static pool_state pool = IDLE_POOL;

static void forget_workers(void) { pool = (pool_state)IDLE_POOL; }

__attribute__((constructor)) static void watch_forks(void) {
    pthread_atfork(NULL, NULL, forget_workers);
}

static bool is_time_to_ask(void) {
    static _Thread_local int64_t asked_ms;
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
    int64_t now_ms = now.tv_sec * 1000 + now.tv_nsec / 1000000;
    if (now_ms - asked_ms < MS_BETWEEN_QUESTIONS) return false;
    asked_ms = now_ms;
    return true;
}

static void *run_batch(void *taken) {
    const job *work = ((batch *)taken)->work;
    int64_t first = ((batch *)taken)->first;
    work->kernel(work->argument, first, sw_min(first + work->batch, work->count));
    return NULL;
}

static void abandon(job *work, sw_status cause) {
    work->next = work->count;
    work->status = cause;
}

static void take_part(job *work, bool (*should_stop)(void)) {
    for (int64_t first; (first = atomic_fetch_add(&work->next, work->batch)) < work->count;) {
        if (should_stop && is_time_to_ask() && should_stop())
            abandon(work, SW_ERROR_STOPPED);
        else if (!sw_call_with_stack(work->frame_bytes, run_batch, &(batch){work, first}))
            abandon(work, SW_ERROR_MEMORY);
    }
}

static void *serve(void *unused) {
    pthread_mutex_lock(&pool.lock);
    for (;;) {
        while (pool.wanted == 0) pthread_cond_wait(&pool.posted, &pool.lock);
        job *work = pool.current;
        pool.wanted--;
        pool.working++;
        pthread_mutex_unlock(&pool.lock);
        take_part(work, NULL);
        pthread_mutex_lock(&pool.lock);
        if (--pool.working == 0) pthread_cond_signal(&pool.finished);
    }
    return unused;
}

/* Fewer workers only cost speed. */
static void start_workers(int count) {
    for (pthread_t thread; pool.started < count; pool.started++) {
        if (!sw_start_thread(&thread, WORKER_STACK_BYTES, serve, NULL)) break;
        pthread_detach(thread);
    }
}

int sw_pool_threads(void) {
    int64_t chosen = sw_option_value(SW_OPTION_THREADS);
    if (chosen) return (int)sw_min(chosen, CPU_SETSIZE);
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) != 0) return 1;
    return (int)sw_min(CPU_COUNT(&allowed), sw_cpu_quota());
}

static bool post(job *work, int helpers) {
    pthread_mutex_lock(&pool.lock);
    bool is_free = !pool.current;
    if (is_free) {
        if (pool.started < helpers) start_workers(helpers);
        pool.current = work;
        pool.wanted = helpers;
        for (int i = 0; i < helpers; i++) pthread_cond_signal(&pool.posted);
    }
    pthread_mutex_unlock(&pool.lock);
    return is_free;
}

static void await_helpers(void) {
    pthread_mutex_lock(&pool.lock);
    pool.wanted = 0;
    while (pool.working) pthread_cond_wait(&pool.finished, &pool.lock);
    pool.current = NULL;
    pthread_mutex_unlock(&pool.lock);
}

sw_status sw_pool_run(sw_task_kernel *kernel, size_t frame_bytes, const void *argument,
                      int64_t count, bool (*should_stop)(void)) {
    int64_t worthwhile = count / TASKS_WORTH_A_THREAD;
    int64_t threads = worthwhile < 2 ? 1 : sw_min(worthwhile, sw_pool_threads());
    job work = {.kernel = kernel,
                .frame_bytes = frame_bytes,
                .argument = argument,
                .count = count,
                .batch = sw_min(sw_ceil_div(count, 32 * threads), LONGEST_BATCH)};
    bool has_helpers = threads > 1 && post(&work, (int)threads - 1);
    take_part(&work, should_stop);
    if (has_helpers) await_helpers();
    if (work.status == SW_ERROR_STOPPED)
        return sw_fail(SW_ERROR_STOPPED, "stopped, as the queue's should_stop asked");
    if (work.status == SW_ERROR_MEMORY)
        return sw_fail(SW_ERROR_MEMORY,
                       "cannot start a thread with the %zu bytes of stack that the kernel's "
                       "variables take. Give the operator smaller arrays.",
                       frame_bytes);
    return SW_OK;
}
