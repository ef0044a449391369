/* Small integer helpers for host code. */
#pragma once
#include <stdint.h>

#define SW_COUNT_OF(array) (sizeof(array) / sizeof *(array))

static inline int64_t sw_min(int64_t a, int64_t b) { return a < b ? a : b; }
static inline int64_t sw_max(int64_t a, int64_t b) { return a > b ? a : b; }
static inline int64_t sw_abs(int64_t a) { return a < 0 ? -a : a; }
static inline int64_t sw_ceil_div(int64_t a, int64_t b) { return a / b + (a % b != 0); }
static inline int64_t sw_round_up(int64_t a, int64_t unit) { return sw_ceil_div(a, unit) * unit; }
/* The largest power of two that divides `a`. */
static inline int64_t sw_low_bit(int64_t a) { return a & -a; }
/* Of a positive number. */
static inline int sw_floor_log2(int64_t a) { return 63 - __builtin_clzll((uint64_t)a); }
