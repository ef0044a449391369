/* Faults: errors that only a kernel can find, such as a bad index. A kernel stores a code of
 * device/faults.h in its call's error word. Each host thread has its own word, which for a GPU is
 * in mapped host memory, so the host can read it without a copy. */
#pragma once
#include "backends/backend.h"

/* Gives the error word for a call in this session. */
sw_status sw_fault_word(sw_session *session, volatile uint32_t **word);
/* Until this is called with NULL, the thread's GPU calls get this word in place of its own. */
void sw_divert_faults(volatile uint32_t *word);
/* Returns and clears the fault of this thread's latest CPU call, if it had one. */
sw_status sw_take_cpu_fault(void);
/* Waits for the queue, and leaves any fault for one of the functions below. */
sw_status sw_wait_for(sw_queue queue);
/* Returns and clears any fault so far of the GPU calls that this thread has queued. */
sw_status sw_take_own_fault(void);
/* sw_take_own_fault() that also takes other threads' faults: those of every thread, or with a
 * `queue`, of the threads whose latest call used it. */
sw_status sw_take_faults(const sw_queue *queue);
/* sw_take_own_fault() before a new call. The faulty call may still be running, so this then waits
 * for the GPUs, or it would be reported twice. Does nothing in a capture, or while faults are held.
 */
sw_status sw_take_earlier_fault(sw_session *session);
/* Between true and false, the calls are steps of one, and do not report each other's faults. */
void sw_hold_faults(bool hold);
/* Tells sw_check_indices() whether the thread's latest call is one to wait for. */
void sw_note_checked_call(bool is_pending);
