/* Serial folds of segments or of runs, each by one thread. Neighbouring GPU threads take
 * neighbouring lines, and a CPU task takes a slice of consecutive ones. */
#include "line.h"

#include "device/segments.h"

#if SW_LINES_ARE == SW_LINES_ARE_SEGMENTS
#define LINE_COUNT SW_SEGMENTS

SW_FUNCTION void fold_line_number(const int64_t *params, int64_t line) {
    const int64_t start = starts_at(params, line), end = end_offset(params, line);
    if (!is_valid_segment(params, start, end))
        sw_report(params, SW_BAD_SEGMENT);
    else if (start == end && !SW_HAS_INIT)
        ((volatile uint8_t *)params[0])[SW_EMPTY_SEGMENT_BYTE] = 1;
    else
        fold_line(params, line, start, end - start, 1);
}
#else
#include "device/head_flags.h"

#define LINE_COUNT (*(const int64_t *)sw_memory((int64_t)args_of(params)->run_count))

/* The runs of a segmented scan include one for each item that is in no segment. */
SW_FUNCTION void fold_line_number(const int64_t *params, int64_t line) {
    const int64_t start = offsets_at(params, line);
    const int64_t end = line + 1 < LINE_COUNT ? offsets_at(params, line + 1) : SW_ITEMS;
    if (is_inside(params, start))
        fold_line(params, line, start, end - start, 1);
    else if (SW_ZEROES_GAPS)
        out_put(params, start, sw_zero(acc_t));
}
#endif

/* The tasks divide the lines among themselves, since only the device knows the number of runs. */
SW_TASK(fold_lines) {
    const int64_t lines = LINE_COUNT;
#ifdef __cplusplus
    SW_SERIAL
    for (int64_t line = task; line < lines; line += step->groups) fold_line_number(params, line);
#else
    const int64_t slice = lines / step->groups, longer = lines % step->groups;
    /* The lines that are left over go to tasks far apart, since a thread takes tasks in batches. */
    const int64_t first = task * slice + task * longer / step->groups;
    const int64_t end = (task + 1) * slice + (task + 1) * longer / step->groups;
    for (int64_t line = first; line < end; line++) fold_line_number(params, line);
#endif
}
