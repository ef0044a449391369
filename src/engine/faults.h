/* The error word, through which kernels report a bad index. Each thread has its own. */
#pragma once
#include "backends/backend.h"

/* The word for a call in this session. */
sw_status sw_fault_word(sw_session *session, volatile uint32_t **word);
/* Until this is called with NULL, the thread's GPU calls get this word in place of its own. */
void sw_divert_faults(volatile uint32_t *word);
/* The error, once, of what the thread's latest CPU call has reported. */
sw_status sw_take_cpu_fault(void);
/* The same for the GPU calls that this thread has queued. */
sw_status sw_take_own_fault(void);
/* The same for those and for other threads': all, or with a `queue`, the ones that used it last. */
sw_status sw_take_faults(const sw_queue *queue);
/* sw_take_own_fault() before a new call. The faulty call may still be running, so this then waits
 * for the GPUs, or it would be reported twice. Does nothing in a capture, or while faults are held.
 */
sw_status sw_take_earlier_fault(sw_session *session);
/* Between true and false, the calls are steps of one, and do not report each other's faults. */
void sw_hold_faults(bool hold);
/* Tells sw_check_indices() whether the thread's latest call is one to wait for. */
void sw_note_checked_call(bool is_pending);
