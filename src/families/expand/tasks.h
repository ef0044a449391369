/* Interval expand and interval gather, as moderngpu calls them, on the CPU. Each task takes
 * SW_CHUNK places, and finds their segments by galloping. */
#include "common.h"

#include "device/task.h"

SW_TASK(expand_segments) {
    const int64_t total = boundary(params, SW_SEGMENTS);
    if (task == 0) count_put(params, 0, total);
    const int64_t end = at_most(chunk_end(step, task, SW_CHUNK), total);
    cursor_t cursor = {0, 0, 0};
    for (int64_t place = task * SW_CHUNK; place < end;) {
        move_cursor(params, &cursor, place);
        for (const int64_t last = at_most(cursor.end, end); place < last; place++)
            put_place(params, place, cursor.segment, cursor.shift);
    }
}
