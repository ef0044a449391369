/* State that all threads share. */
#pragma once
#include <swath/swath.h>

/* One lock for every brief update of a shared table. A fork never leaves it held. */
void sw_lock(void);
void sw_unlock(void);

int64_t sw_option_value(sw_option option);
/* The environment variable, or `otherwise` if it is unset or empty. */
const char *sw_setting(const char *name, const char *otherwise);
