#include "engine/faults.h"
#include "base/process.h"
#include "device/faults.h"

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

static sw_status report(uint32_t fault, const char *where) {
    static const char *const of_values[] = {
        [SW_NOT_ASCII] = "a string that was cast was not ASCII",
        [SW_NOT_AN_INTEGER] = "a string that was cast was not an integer that its new type holds",
        [SW_NOT_A_NUMBER] = "a string that was cast was not a number",
        [SW_NOT_A_DATE] = "a string that was cast was not an ISO date that its new type holds",
        [SW_DATE_TOO_LONG] = "a datetime was cast to a string that was too short for it",
        [SW_NEGATIVE_EXPONENT] =
            ("an operator raised an integer to a negative power, which needs a "
             "float as its base, as in 10.0 ** n"),
        [SW_INTEGER_OVERFLOW] =
            ("an operator mixed uint64 with signed integers, and its result did "
             "not fit int64, so it needs a cast such as np.uint64() or float()"),
        [SW_TIME_OVERFLOW] = ("a time did not fit the unit that it was converted to, so it needs a "
                              "coarser one"),
        [SW_BAD_RANGE] = "a histogram's range was backwards or not finite, as with NaN samples",
        [SW_BAD_EDGES] = "a histogram's edges decreased or had a NaN",
        [SW_NARROW_BINS] = "a histogram had too many bins for its range, so two edges were equal",
    };
    if (fault == 1U << 8 * SW_NOT_ASSOCIATIVE_BYTE)
        return sw_fail(
            SW_ERROR_VALUE,
            "the operator of a fold was not associative on its items%s, so the results of that "
            "call are not the left-to-right loop's. If the operator also transforms or skips "
            "items, as a + sqrt(x) does, map them first; for NaN, use sw.maximum, sw.minimum or "
            "np.fmax. sw.sequential(op) runs any step from left to right, and sw.associative(op) "
            "turns this check off (sw_sequential and sw_associative in C).",
            where);
    fault &= 0xff;
    if (fault >= SW_NOT_ASCII) return sw_fail(SW_ERROR_VALUE, "%s%s", of_values[fault], where);
    if (!fault)
        return sw_fail(
            SW_ERROR_VALUE,
            "a segment was empty%s. That needs 'init', unless the operator is add or multiply.",
            where);
    return sw_fail(
        SW_ERROR_BOUNDS,
        "%s%s. No other memory was touched, but the results of that call are not valid.",
        fault == SW_BAD_SEGMENT
            ? "a segment's offsets were out of range or backwards, or a scan's or sort's overlapped"
            : "an index was out of range",
        where);
}

sw_status sw_take_cpu_fault(void) {
    uint32_t fault = cpu_word;
    cpu_word = 0;
    return fault ? report(fault, "") : SW_OK;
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
    return fault ? report(fault, " in a GPU call that this thread queued") : SW_OK;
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
    return fault ? report(fault, " in a GPU call that another thread queued") : SW_OK;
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
