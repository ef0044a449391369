/* The CPU quota of the process's control groups, which is how containers are limited. */
#pragma once

/* In CPUs, rounded up; INT_MAX if there is none. It is read once. */
int sw_cpu_quota(void);
