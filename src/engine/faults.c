#include "engine/faults.h"
#include "base/process.h"
#include "model/fault_messages.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

/* One host thread's error word, and what is known of its GPU calls. It outlives the thread, as its
 * kernels may. */
typedef struct reporter {
    volatile uint32_t *word;
    /* A fault that another thread has taken from the word. The owner may be waiting for the faulty
     * call's results, so it hears of the fault too, unless it first begins another call. */
    _Atomic uint32_t taken;
    _Atomic int device; /* These two are the queue of its latest call that checks. */
    void *_Atomic stream;
    struct reporter *next;
} reporter;

static reporter *_Atomic reporters;
static _Thread_local reporter *own;
static _Thread_local volatile uint32_t cpu_word, *diverted_word;
static _Thread_local bool has_pending_check;
static _Thread_local int holds;

/* A forked child has neither its parent's kernels nor their mapped words. */
static void forget_reporters(void) { reporters = own = NULL; }

__attribute__((constructor)) static void watch_forks(void) {
    pthread_atfork(NULL, NULL, forget_reporters);
}

/* A kernel may outlive the thread that queued it, so words are never handed out again. */
static sw_status take_mapped_word(volatile uint32_t **word) {
    enum { WORDS_A_PAGE = 1024 };
    static uint32_t *next;
    static int left;
    sw_lock();
    if (left) *word = next++, left--;
    sw_unlock();
    if (*word) return SW_OK;
    void *page;
    SW_TRY(sw_gpu_backend.allocate_mapped(WORDS_A_PAGE * sizeof **word, &page));
    *word = page;
    sw_lock();
    next = (uint32_t *)page + 1;
    left = WORDS_A_PAGE - 1;
    sw_unlock();
    return SW_OK;
}

static sw_status add_reporter(void) {
    volatile uint32_t *word = NULL;
    SW_TRY(take_mapped_word(&word));
    if (!(own = calloc(1, sizeof *own))) return sw_fail_for_memory();
    own->word = word;
    sw_lock();
    own->next = reporters;
    reporters = own;
    sw_unlock();
    return SW_OK;
}

sw_status sw_fault_word(sw_session *session, volatile uint32_t **word) {
    *word = &cpu_word;
    if (!sw_on_gpu(session)) return SW_OK;
    if (!own) SW_TRY(add_reporter());
    atomic_store_explicit(&own->device, session->queue.device, memory_order_relaxed);
    atomic_store_explicit(&own->stream, session->queue.stream, memory_order_relaxed);
    *word = diverted_word ? diverted_word : own->word;
    return SW_OK;
}

void sw_divert_faults(volatile uint32_t *word) { diverted_word = word; }

sw_status sw_take_cpu_fault(void) {
    uint32_t fault = cpu_word;
    cpu_word = 0;
    return fault ? sw_fail_for_fault(fault, "") : SW_OK;
}

static uint32_t fault_in(const reporter *of) { return __atomic_load_n(of->word, __ATOMIC_RELAXED); }

/* A kernel may set the word at any time, so one that was read as zero is not written. */
static uint32_t take_from(reporter *from) {
    sw_lock();
    uint32_t fault = fault_in(from);
    if (fault) {
        __atomic_store_n(from->word, 0, __ATOMIC_RELAXED);
        from->taken = fault;
    }
    if (from == own) fault = atomic_exchange(&from->taken, 0);
    sw_unlock();
    return fault;
}

sw_status sw_take_own_fault(void) {
    uint32_t fault = own ? take_from(own) : 0;
    return fault ? sw_fail_for_fault(fault, " in a GPU call that this thread queued") : SW_OK;
}

sw_status sw_take_faults(const sw_queue *queue) {
    uint32_t fault = 0;
    for (reporter *other = reporters; other; other = other->next) {
        if (other == own || !fault_in(other) ||
            (queue && (other->device != queue->device || other->stream != queue->stream)))
            continue;
        uint32_t found = take_from(other);
        if (found) fault = found;
    }
    SW_TRY(sw_take_own_fault());
    return fault ? sw_fail_for_fault(fault, " in a GPU call that another thread queued") : SW_OK;
}

sw_status sw_take_earlier_fault(sw_session *session) {
    if (!own || holds) return SW_OK;
    if (own->taken) own->taken = 0;
    if (!fault_in(own) || session->backend->is_capturing(session)) return SW_OK;
    SW_TRY(sw_gpu_backend.drain());
    return sw_take_own_fault();
}

void sw_hold_faults(bool hold) { holds += hold ? 1 : -1; }

bool sw_may_have_faults(void) { return reporters != NULL; }

void sw_note_checked_call(bool is_pending) { has_pending_check = is_pending; }

bool sw_has_checked_call(void) { return has_pending_check; }
