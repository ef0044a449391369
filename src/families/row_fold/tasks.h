/* Segmented folds of rows, with a team for each short segment and split-K for the long ones.
 *
 * The places are divided into chunks of equal length. A segment is *long* if two or more chunks
 * start in it. It is then cut into a *piece* for each of those chunks, of which the first reaches
 * back to the segment's start. So no team folds two chunks' worth of rows in one go, however uneven
 * the segments are, and only long segments cost partial results.
 *
 * 1. fold_segments finishes the short segments, and folds each piece to a partial result.
 * 2. scan_partials, once for each level of a tree, is the up-sweep of a Brent-Kung scan in place.
 *    An entry of a level is the last partial result of a whole group of the level below.
 * 3. finish_pieces joins a few entries into the fold of a segment's first pieces. That is a
 *    reduce's result, or what a scan goes through the next piece from.
 *
 * No task waits for another, and the tree depends on the offsets alone, so floats repeat. Short
 * segments are folded by the loop itself. A checked fold goes through its pieces as a scan does,
 * and must arrive at each next piece's prefix. */
#include "params.h"

#include "stretches.h"

#if SW_CHECKS_FOLD
/* For the check: an element, by its index among those of all the rows of `x`. */
SW_FUNCTION acc_t x_at(const int64_t *params, int64_t i) {
    const int64_t width = SW_ROW_ARGS.width, row = x_row(params, i / width);
    return is_x_row(row) ? element_at(params, row * width + i % width) : sw_zero(acc_t);
}
#endif
#include "device/fold/check.h"

/* ---- Segments and their pieces ---- */

SW_FUNCTION int64_t segment_count(const int64_t *params) {
    const int64_t *runs = args_of(params)->run_count;
    return !SW_CHECKS_SEGMENTS && runs ? *runs : SW_SEGMENTS;
}

SW_FUNCTION segment_t segment_at(const int64_t *params, int64_t number) {
    const bool is_last_run =
        !SW_CHECKS_SEGMENTS && args_of(params)->run_count && number + 1 == segment_count(params);
    segment_t segment = {number, offsets_at(params, number),
                         is_last_run ? SW_ITEMS : offsets_at(params, number + 1)};
#if SW_CHECKS_SEGMENTS
    if (!is_valid_segment(params, segment.start, segment.end)) {
        sw_report(params, SW_BAD_SEGMENT);
        segment.start = segment.end = 0;
    }
#endif
    return segment;
}

/* Ranges may overlap, and then have more places than the planner knew of. */
SW_FUNCTION int chunk_shift(const int64_t *params) {
    int shift = (int)args_of(params)->chunk_shift;
    while (SW_GATHERS && boundary(params, SW_SEGMENTS) >> shift >= args_of(params)->chunks) shift++;
    return shift;
}

/* The chunks that start in a segment. */
typedef struct {
    int64_t first, count;
} pieces_t;

SW_FUNCTION pieces_t pieces_of(const segment_t *segment, int shift) {
    const int64_t before = (segment->start - 1) >> shift;
    return sw_make(pieces_t, before + 1, ((segment->end - 1) >> shift) - before);
}

SW_FUNCTION int64_t piece_start(const segment_t *segment, int64_t chunk, int shift) {
    return chunk == pieces_of(segment, shift).first ? segment->start : chunk << shift;
}

SW_FUNCTION int64_t piece_end(const segment_t *segment, int64_t chunk, int shift) {
    return (chunk << shift) + at_most(segment->end - (chunk << shift), (int64_t)1 << shift);
}

SW_FUNCTION acc_t *partial_of(const int64_t *params, const strip_t *strip, int64_t chunk, int j) {
    return (acc_t *)sw_memory((int64_t)args_of(params)->partials) + ELEMENT_INDEX(chunk, strip, j);
}

/* ---- The first pass ---- */

/* The long segment in which a chunk starts, found by bisection; or -1. */
SW_FUNCTION int64_t find_owner(const int64_t *params, int64_t chunk, int shift) {
    if (chunk > (int64_t)(~0UL >> 1) >> shift) return -1;
    const int64_t place = chunk << shift;
    int64_t low = 0, high = segment_count(params);
    if (high == 0) return -1;
    while (high - low > 1) {
        const int64_t middle = low + (high - low) / 2;
        if (offsets_at(params, middle) <= place)
            low = middle;
        else
            high = middle;
    }
    const segment_t segment = segment_at(params, low);
    const bool holds = segment.start <= place && place < segment.end;
    return holds && low < args_of(params)->capacity && pieces_of(&segment, shift).count > 1 ? low
                                                                                            : -1;
}

SW_FUNCTION void zero_gaps(const int64_t *params, const strip_t *strip, int64_t chunk) {
    const sw_args *args = args_of(params);
    const int64_t start = boundary(params, 0), end = boundary(params, SW_SEGMENTS);
    const int64_t first = chunk << args->chunk_shift;
    const int64_t last = at_most(first + ((int64_t)1 << args->chunk_shift), SW_ITEMS) - 1;
    if (!SW_GATHERS && start <= first && last < end) return;
    acc_t zeros[SW_STRIP];
    clear_totals(strip, zeros);
    SW_SERIAL
    for (int64_t row = first; row <= last; row++)
        if (SW_GATHERS ? !args->inside[row] : row < start || row >= end)
            store_strip(params, strip, row, zeros);
}

SW_FUNCTION void finish_segment(const int64_t *params, const strip_t *strip,
                                const segment_t *segment, const running_t *running) {
    if (running->is_started)
        store_strip(params, strip, segment->number, running->totals);
    else if (SW_CHECKS_SEGMENTS && segment->start == segment->end)
        ((volatile uint8_t *)params[0])[SW_EMPTY_SEGMENT_BYTE] = 1;
}

/* The first teams share out the short segments, and each of the others takes a chunk. Those mostly
 * only search, which then overlaps the end of the launch. Both kinds go through one loop, so that
 * the operator is compiled once. */
SW_RESIDENT_TASK(fold_segments, SW_FEWEST_BLOCKS) {
    const sw_args *args = args_of(params);
    strip_t strip;
    const int64_t team = join_team(params, task, &strip), chunk = team - args->segment_teams;
    const int shift = chunk_shift(params);
    int64_t number = team, end = at_most(segment_count(params), args->capacity), stride = 1;
    if (chunk < 0) {
#ifdef __cplusplus
        stride = args->segment_teams;
#else
        const int64_t share = end / args->segment_teams + 1;
        number *= share, end = at_most(end, number + share);
#endif
    } else {
        if (SW_IS_SCAN && SW_CHECKS_SEGMENTS && args->zeroes_gaps) zero_gaps(params, &strip, chunk);
        if (!SW_CUTS_SEGMENTS) return;
        number = find_owner(params, chunk, shift), end = number + 1;
        if (strip.first == 0) args->owners[chunk] = number;
        if (number < 0) return;
    }
    SW_SERIAL
    for (; number < end; number += stride) {
        const segment_t segment = segment_at(params, number);
        const bool is_piece = SW_CUTS_SEGMENTS && chunk >= 0;
        if (SW_CUTS_SEGMENTS && !is_piece && pieces_of(&segment, shift).count > 1) continue;
        const int64_t start = is_piece ? piece_start(&segment, chunk, shift) : segment.start;
        running_t running;
        begin_fold(params, &strip, &segment, start == segment.start, &running);
        fold_stretch(params, &strip, &segment, start,
                     is_piece ? piece_end(&segment, chunk, shift) : segment.end, !is_piece,
                     &running);
        if (is_piece) {
            EACH_COLUMN(&strip, j) * partial_of(params, &strip, chunk, j) = running.totals[j];
        } else if (!SW_IS_SCAN) {
            finish_segment(params, &strip, &segment, &running);
        }
    }
}

/* ---- Long segments ---- */

#if SW_CUTS_SEGMENTS
/* Appends `count` entries of the level `level_shift`, of which the first covers the pieces from the
 * chunk `first` on. If it `scans`, each entry becomes the fold so far. */
SW_FUNCTION void fold_entries(const int64_t *params, const strip_t *strip, int64_t first,
                              int64_t count, int64_t level_shift, bool scans, running_t *running) {
    enum { BATCH = (SW_BATCH + 1) / 2 }; /* Partial results are wider than elements. */
    const int64_t span = (int64_t)1 << level_shift;
    SW_SERIAL
    for (int64_t chunk = first + span - 1; count > 0; count -= BATCH, chunk += BATCH * span) {
        HIDE_INDUCTION(chunk);
        acc_t entries[BATCH][SW_STRIP];
        UNROLLED for (int k = 0; k < BATCH; k++) {
            if (k >= count) continue;
            EACH_COLUMN(strip, j) entries[k][j] = *partial_of(params, strip, chunk + k * span, j);
        }
        UNROLLED for (int k = 0; k < BATCH; k++) {
            if (k >= count) continue;
            APPEND(params, strip, running, j, entries[k][j]);
            if (!scans) continue;
            EACH_COLUMN(strip, j) * partial_of(params, strip, chunk + k * span, j) =
                running->totals[j];
        }
    }
}

/* There is a team for each chunk whose number is a multiple of an entry's span, and so one within
 * each entry. That of a group's first entry scans the group. */
SW_TASK(scan_partials) {
    const sw_args *args = args_of(params);
    strip_t strip;
    const int64_t level = args->level_shift, chunk = join_team(params, task, &strip) << level;
    if (args->owners[chunk] < 0) return;
    const segment_t segment = segment_at(params, args->owners[chunk]);
    const pieces_t pieces = pieces_of(&segment, chunk_shift(params));
    const int64_t entry = (chunk - pieces.first) >> level, fan_in = (int64_t)1 << args->fan_shift;
    if (entry & (fan_in - 1)) return;
    running_t running;
    begin_fold(params, &strip, &segment, false, &running);
    fold_entries(params, &strip, pieces.first + (entry << level),
                 at_most((pieces.count >> level) - entry, fan_in), level, true, &running);
}

/* Begins a fold with a segment's first `count` pieces. The top level has not been scanned, so it
 * gives all its entries; each level below gives one, unless its digit of `count` is zero. */
SW_FUNCTION void begin_after(const int64_t *params, const strip_t *strip, const segment_t *segment,
                             int64_t first, int64_t count, running_t *running) {
    const sw_args *args = args_of(params);
    begin_fold(params, strip, segment, count == 0, running);
    int64_t done = 0;
    SW_SERIAL
    for (int64_t level = args->level_shift; done < count; level -= args->fan_shift) {
        const int64_t entries = (count - done) >> level;
        const int64_t skipped = level == args->level_shift || !entries ? 0 : entries - 1;
        fold_entries(params, strip, first + done + (skipped << level), entries - skipped, level,
                     false, running);
        done += entries << level;
    }
}

SW_TASK(finish_pieces) {
    strip_t strip;
    const int64_t chunk = join_team(params, task, &strip), owner = args_of(params)->owners[chunk];
    if (owner < 0) return;
    const int shift = chunk_shift(params);
    const segment_t segment = segment_at(params, owner);
    const pieces_t pieces = pieces_of(&segment, shift);
    const int64_t piece = chunk - pieces.first;
    const bool is_last = piece + 1 == pieces.count, refolds = SW_IS_SCAN || SW_CHECKS_FOLD;
    if (!refolds && !is_last) return;
    running_t running;
    begin_after(params, &strip, &segment, pieces.first, piece + !refolds, &running);
#if SW_IS_SCAN || SW_CHECKS_FOLD
    const int64_t start = piece_start(&segment, chunk, shift);
    const int64_t end = piece_end(&segment, chunk, shift);
#if SW_CHECKS_FOLD
    const running_t before = running;
#endif
    fold_stretch(params, &strip, &segment, start, end, !step->only_checks, &running);
#endif
    if (!SW_IS_SCAN && is_last) finish_segment(params, &strip, &segment, &running);
#if SW_CHECKS_FOLD
    if (piece == 0 || is_last) return; /* The first piece's entry is this same loop's result. */
    running_t next;
    begin_after(params, &strip, &segment, pieces.first, piece + 1, &next);
    const int64_t row = row_at(params, &segment, start);
    EACH_COLUMN_IN_TURN(&strip, j) {
        CHECK_RANGE(params, running.totals[j], next.totals[j], before.totals[j],
                    sw_make(item_range, ELEMENT_INDEX(row, &strip, j), end - start,
                            row_step(params) * SW_ROW_ARGS.width, start - segment.start));
    }
#endif
}
#endif
