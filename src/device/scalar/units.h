/* The units of time, in NumPy's order. After SW_SECOND come milliseconds to attoseconds, each a
 * thousandth of the one before. The host includes this file too. */
#pragma once

enum { SW_YEAR, SW_MONTH, SW_WEEK, SW_DAY, SW_HOUR, SW_MINUTE, SW_SECOND, SW_NO_UNIT = 13 };
