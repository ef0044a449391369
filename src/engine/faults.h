/* The error word, through which kernels report a bad index. Each thread has its own. */
#pragma once
#include "backends/backend.h"

/* The word for a call in this session. */
sw_status sw_fault_word(sw_session *session, volatile uint32_t **word);
/* SW_ERROR_BOUNDS, once, if one of this thread's kernels has reported since the last time. */
sw_status sw_take_fault(void);
/* Tells sw_check_indices() whether the thread's latest call is one to wait for. */
void sw_note_checked_call(bool is_pending);
bool sw_has_checked_call(void);
