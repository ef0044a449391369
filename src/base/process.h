/* Process-wide state: the global lock, options and environment variables. */
#pragma once
#include <swath/swath.h>

/* Take and release the one mutex that guards all shared tables. Hold it only briefly. It is held
 * across fork(), so a child never inherits it locked by another thread. */
void sw_lock(void);
void sw_unlock(void);

/* The present value of an option: its default, or what the environment or sw_set_option() gave
 * it. */
int64_t sw_option_value(sw_option option);
/* The value of the environment variable `name`, or `otherwise` if it is unset or empty. */
const char *sw_setting(const char *name, const char *otherwise);
