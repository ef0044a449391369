/* The CPU quota of the process's control groups, which is how containers are limited. */
#pragma once

/* The quota in CPUs, rounded up, or INT_MAX if there is none. It is read only once. */
int sw_cpu_quota(void);
