/* The error word, through which kernels report a bad index. Each thread has its own. */
#pragma once
#include "backends/backend.h"

/* The word for a call in this session. */
sw_status sw_fault_word(sw_session *session, volatile uint32_t **word);
/* SW_ERROR_BOUNDS, once, if one of this thread's kernels has reported since the last time. */
sw_status sw_take_fault(void);
/* The same before a new call. The faulty call may still be running, so this then waits for the
 * GPUs, or it would be reported twice. Does nothing in a capture, or while faults are held. */
sw_status sw_take_earlier_fault(sw_session *session);
/* Between true and false, the calls are steps of one, and do not report each other's faults. */
void sw_hold_faults(bool hold);
/* Tells sw_check_indices() whether the thread's latest call is one to wait for. */
void sw_note_checked_call(bool is_pending);
bool sw_has_checked_call(void);
