/* The messages for the codes of device/faults.h. */
#pragma once
#include "swath/swath.h"

/* Sets the error for an error word that is not zero, and returns its status. `where` goes into the
 * sentence, after what happened. */
sw_status sw_fail_for_fault(uint32_t fault, const char *where);
