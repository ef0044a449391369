#include "model/times.h"
#include "base/numbers.h"
#include "model/convert.h"

#include "device/scalar/units.h"

#include <inttypes.h>
#include <stdlib.h>

static const struct {
    const char *name, *plural;
    int64_t of_the_next; /* How many of the next finer unit it holds. */
} units[] = {
    {"Y", "years", 12},          {"M", "months", 1},           {"W", "weeks", 7},
    {"D", "days", 24},           {"h", "hours", 60},           {"m", "minutes", 60},
    {"s", "seconds", 1000},      {"ms", "milliseconds", 1000}, {"us", "microseconds", 1000},
    {"ns", "nanoseconds", 1000}, {"ps", "picoseconds", 1000},  {"fs", "femtoseconds", 1000},
    {"as", "attoseconds", 1},    {"", "generic time units", 1}};

const char *sw_unit_plural(const sw_type *time) { return units[time->unit].plural; }

sw_status sw_parse_unit(const char *text, sw_type *time) {
    char *name = (char *)text;
    bool has_multiple = *text >= '0' && *text <= '9';
    time->multiple = has_multiple ? strtoll(text, &name, 10) : 1;
    for (time->unit = 0; time->unit <= SW_NO_UNIT - has_multiple; time->unit++)
        if (strcmp(units[time->unit].name, name) == 0 && time->multiple > 0 &&
            time->multiple <= INT32_MAX)
            return SW_OK;
    return sw_fail(SW_ERROR_TYPE,
                   "expected a unit of time such as \"D\", \"ns\" or \"10ms\", got \"%s\"", text);
}

void sw_print_unit(sw_buffer *text, const sw_type *time) {
    if (time->multiple > 1) sw_buffer_print(text, "%" PRId64, time->multiple);
    sw_buffer_print(text, "%s", units[time->unit].name);
}

typedef __int128 wide;

static wide common_divisor(wide a, wide b) { return b ? common_divisor(b, a % b) : a; }

static bool counts_months(const sw_type *time) { return time->unit <= SW_MONTH; }

/* How many of the unit `fine` make one of the unit `coarse`. It does not apply across the step from
 * months to weeks. */
static wide factor(int coarse, int fine) {
    return coarse >= SW_YEAR && coarse < fine && coarse < SW_NO_UNIT
               ? units[coarse].of_the_next * factor(coarse + 1, fine)
               : 1;
}

/* The length of the type's tick in `unit`, which is no coarser than its own. */
static wide tick_in(const sw_type *time, int unit) {
    return time->multiple * factor(time->unit, unit);
}

bool sw_scale_between(const sw_type *from, const sw_type *to, sw_time_scale *scale) {
    /* The Gregorian calendar's cycle of 400 years, which gives a month's mean length. */
    enum { MONTHS = 4800, DAYS = 146097 };
    if (!from || !to || !scale || !sw_is_time(from) || !sw_is_time(to)) return false;
    *scale = (sw_time_scale){0, 1, 1, 0};
    if (from->unit == SW_NO_UNIT || to->unit == SW_NO_UNIT) return from->unit == SW_NO_UNIT;
    int finer = (int)sw_max(from->unit, to->unit);
    wide above, below;
    if (counts_months(from) == counts_months(to)) {
        above = tick_in(from, finer), below = tick_in(to, finer);
    } else {
        bool forwards = counts_months(from);
        finer = (int)sw_max(finer, SW_DAY);
        wide months = tick_in(forwards ? from : to, SW_MONTH);
        wide calendar = factor(SW_DAY, finer), linear = tick_in(forwards ? to : from, finer);
        if (calendar > INT64_MAX) return false;
        if (from->kind == SW_KIND_DATETIME)
            *(forwards ? &scale->months_in : &scale->months_out) = (int64_t)months;
        else
            calendar *= months * DAYS, linear *= MONTHS;
        above = forwards ? calendar : linear, below = forwards ? linear : calendar;
    }
    wide shared = common_divisor(above, below);
    if (!shared || above / shared > INT64_MAX || below / shared > INT64_MAX) return false;
    scale->multiplier = (int64_t)(above / shared);
    scale->divisor = (int64_t)(below / shared);
    return true;
}

static bool leaf_may_overflow(const sw_type *from, const sw_type *to) {
    sw_time_scale scale;
    return sw_is_time(from) && from->kind == to->kind && sw_scale_between(from, to, &scale) &&
           (scale.months_in || scale.multiplier > scale.divisor);
}

bool sw_may_overflow(const sw_type *from, const sw_type *to) {
    return from->has_times && to->has_times && sw_any_leaves(from, to, leaf_may_overflow);
}

sw_casting sw_time_casting(const sw_type *from, const sw_type *to) {
    if (from->unit == SW_NO_UNIT) return to->unit == SW_NO_UNIT ? SW_CAST_NO : SW_CAST_SAFE;
    if (to->unit == SW_NO_UNIT) return SW_CAST_UNSAFE;
    if (counts_months(from) != counts_months(to)) {
        if (from->kind == SW_KIND_TIMEDELTA) return SW_CAST_UNSAFE;
        return counts_months(from) ? SW_CAST_SAFE : SW_CAST_SAME_KIND;
    }
    if (from->unit == to->unit && from->multiple == to->multiple) return SW_CAST_NO;
    bool divides = from->unit <= to->unit && tick_in(from, to->unit) % to->multiple == 0;
    return divides ? SW_CAST_SAFE : SW_CAST_SAME_KIND;
}

const sw_type *sw_promote_times(const sw_type *a, const sw_type *b) {
    if (a->unit > b->unit) return sw_promote_times(b, a);
    if (b->unit == SW_NO_UNIT) return a->native;
    sw_type common = *b->native;
    bool mixes = counts_months(a) != counts_months(b);
    common.multiple = (int64_t)common_divisor(mixes ? 1 : tick_in(a, b->unit), b->multiple);
    common.native = NULL;
    sw_time_scale scale;
    if ((!mixes || a->kind == SW_KIND_DATETIME) && sw_scale_between(a, &common, &scale))
        return sw_intern(&common);
    sw_fail(SW_ERROR_TYPE, "%s and %s have no common unit", SW_NAME_OF(a), SW_NAME_OF(b));
    return NULL;
}
