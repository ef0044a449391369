/* Counts in mapped host memory, which a kernel stores and the host reads after a wait. That saves a
 * short call the allocation of device memory and a copy from it. Kernels should not read them, as
 * each load would cross the bus. */
#pragma once
#include <swath/swath.h>

/* SW_MAX_RESULTS counts for a call on this queue. NULL on the CPU, or if none are free. */
int64_t *sw_take_mapped_counts(sw_queue queue);
/* No queued work may still store to them. */
void sw_give_back_mapped_counts(const int64_t *counts);
bool sw_are_mapped_counts(const void *data);
