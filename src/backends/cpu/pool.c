/* A fork-join thread pool that runs one job at a time. Threads take batches of consecutive tasks
 * from an atomic counter, as in OpenMP's dynamic schedule. */
#include "backends/cpu/pool.h"
#include "backends/cpu/quota.h"
#include "base/error.h"
#include "base/numbers.h"
#include "base/process.h"
#include "base/stack.h"

#include <fenv.h>
#include <sched.h>
#include <setjmp.h>
#include <stdatomic.h>
#include <time.h>

/* Waking a thread takes about as long as this many tasks of the lightest kind. */
enum { TASKS_WORTH_A_THREAD = 4, WORKER_STACK_BYTES = 8 << 20 };
enum { LONGEST_BATCH = 64, MS_BETWEEN_STOP_CHECKS = 200 };

/* One launch. `next` is the first task that no thread has taken, and `batch` how many are taken at
 * a time. */
typedef struct {
    sw_task_kernel *kernel;
    size_t frame_bytes;
    const void *argument;
    int64_t count, batch;
    _Atomic int64_t next;
    _Atomic sw_status status;
    bool (*should_stop)(void);
    pthread_t caller; /* The only thread that may call should_stop. */
} job;

/* The tasks that a thread is running, and where to jump to abandon them. */
typedef struct {
    job *work;
    int64_t first;
    jmp_buf exit;
} batch;

static _Thread_local batch *running;

typedef struct {
    pthread_mutex_t lock;
    pthread_cond_t posted, finished;
    job *current;
    /* Workers that exist, that the job still wants, and that are in it. */
    int started, wanted, working;
} pool_state;

#define IDLE_POOL                                                                                  \
    { PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, PTHREAD_COND_INITIALIZER, 0, 0, 0, 0 }

static pool_state pool = IDLE_POOL;

/* The child of a fork has none of its parent's threads, so it starts with an empty pool. */
static void forget_workers(void) { pool = (pool_state)IDLE_POOL; }

__attribute__((constructor)) static void watch_forks(void) {
    pthread_atfork(NULL, NULL, forget_workers);
}

static bool is_time_to_check(void) {
    static _Thread_local int64_t checked_ms;
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
    int64_t now_ms = now.tv_sec * 1000 + now.tv_nsec / 1000000;
    if (now_ms - checked_ms < MS_BETWEEN_STOP_CHECKS) return false;
    checked_ms = now_ms;
    return true;
}

static void abandon(job *work, sw_status cause) {
    work->next = work->count;
    work->status = cause;
}

/* Whether the job has failed or been stopped. On the caller's thread it first calls should_stop, at
 * most every MS_BETWEEN_STOP_CHECKS. */
static bool is_abandoned(job *work) {
    if (work->status == SW_OK && work->should_stop && pthread_equal(work->caller, pthread_self()) &&
        is_time_to_check() && work->should_stop())
        abandon(work, SW_ERROR_STOPPED);
    return work->status != SW_OK;
}

/* A kernel holds no lock and owns no memory, so longjmp may leave it at any point. */
void sw_pool_poll(void) {
    if (is_abandoned(running->work)) longjmp(running->exit, 1);
}

static void *run_batch(void *taken) {
    batch *const outer = running; /* should_stop may itself call swath, so batches can nest. */
    running = taken;
    if (!setjmp(running->exit)) {
        const job *work = running->work;
        int64_t first = running->first;
        work->kernel(work->argument, first, sw_min(first + work->batch, work->count));
    }
    running = outer;
    return NULL;
}

static void poll_batch(void *taken) { is_abandoned(((batch *)taken)->work); }

/* Runs batches of the job until none is left. It sets the default floating-point mode meanwhile,
 * because another library may have made this thread flush subnormals to zero, and a result must not
 * depend on which thread computes it. */
static void work_on(job *work) {
    femode_t mode;
    fegetmode(&mode);
    fesetmode(FE_DFL_MODE);
    batch taken;
    taken.work = work;
    while ((taken.first = atomic_fetch_add(&work->next, work->batch)) < work->count &&
           !is_abandoned(work))
        if (!sw_call_with_stack(work->frame_bytes, run_batch, poll_batch, &taken))
            abandon(work, SW_ERROR_MEMORY);
    fesetmode(&mode);
}

static void *worker_main(void *unused) {
    pthread_mutex_lock(&pool.lock);
    for (;;) {
        while (pool.wanted == 0) pthread_cond_wait(&pool.posted, &pool.lock);
        job *work = pool.current;
        pool.wanted--;
        pool.working++;
        pthread_mutex_unlock(&pool.lock);
        work_on(work);
        pthread_mutex_lock(&pool.lock);
        if (--pool.working == 0) pthread_cond_signal(&pool.finished);
    }
    return unused;
}

/* Starts workers until there are `count`. A failure is ignored, since fewer workers only cost
 * speed. */
static void start_workers(int count) {
    for (pthread_t thread; pool.started < count; pool.started++) {
        if (!sw_start_thread(&thread, WORKER_STACK_BYTES, worker_main, NULL)) break;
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

/* Offers the job to so many workers. False if the pool is busy with another thread's job. */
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

/* Waits for the workers to leave the job, and keeps checking should_stop meanwhile. */
static void await_helpers(job *work) {
    pthread_mutex_lock(&pool.lock);
    pool.wanted = 0;
    while (pool.working) {
        const struct timespec deadline = sw_next_poll_time();
        if (pthread_cond_timedwait(&pool.finished, &pool.lock, &deadline) == 0) continue;
        pthread_mutex_unlock(&pool.lock);
        is_abandoned(work);
        pthread_mutex_lock(&pool.lock);
    }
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
                .should_stop = should_stop,
                .caller = pthread_self(),
                .count = count,
                .batch = sw_min(sw_ceil_div(count, 32 * threads), LONGEST_BATCH)};
    bool has_helpers = threads > 1 && post(&work, (int)threads - 1);
    work_on(&work);
    if (has_helpers) await_helpers(&work);
    if (work.status == SW_ERROR_STOPPED)
        return sw_fail(SW_ERROR_STOPPED, "stopped, as the queue's should_stop asked");
    if (work.status == SW_ERROR_MEMORY)
        return sw_fail(SW_ERROR_MEMORY,
                       "cannot start a thread with the %zu bytes of stack that the kernel's "
                       "variables take. Give the operator smaller arrays.",
                       frame_bytes);
    return SW_OK;
}
