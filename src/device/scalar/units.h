/* The units of time, in NumPy's order. From seconds on, each is a thousandth of the one before.
 * The host and the kernels share this file. */
#pragma once

enum { SW_YEAR, SW_MONTH, SW_WEEK, SW_DAY, SW_HOUR, SW_MINUTE, SW_SECOND, SW_NO_UNIT = 13 };
