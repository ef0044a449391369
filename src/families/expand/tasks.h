/* Interval expand and interval gather, as moderngpu calls them. Each place between the boundaries
 * gets its segment's number; or under SW_COPIES, the item that the place stands for.
 *
 * There is no load-balancing search. Each task takes SW_CHUNK places, and finds their segments by
 * galloping. On a GPU the tasks of a warp interleave their places, so that stores coalesce. */
#include "params.h"

#include "device/segments.h"
#include "device/task.h"

SW_TASK(expand_segments) {
    const int64_t total = boundary(params, SW_SEGMENTS);
    if (task == 0) count_put(params, 0, total);
    int64_t place = (task - task % SW_INTERLEAVED) * SW_CHUNK + task % SW_INTERLEAVED;
    cursor_t cursor = {0, 0, 0};
    SW_SERIAL
    for (int k = 0; k < SW_CHUNK && place < total && place < SW_ITEMS;
         k++, place += SW_INTERLEAVED) {
        move_cursor(params, &cursor, place);
#if SW_COPIES
        out_put(params, place, x_at(params, place + cursor.shift));
#else
        out_put(params, place, cursor.segment);
#endif
    }
}
