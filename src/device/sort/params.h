/* What the planner of a sort tells its kernels, in the launch's words, and what they keep in
 * scratch. The host and the kernels share this file. */
#pragma once

/* Items go back and forth between two buffers, each with an array for every column. A column's
 * home is its output where that can serve as a buffer. */
enum { SW_INPUT, SW_SPARE, SW_HOME, SW_PLACES };
enum { SW_KEY_COLUMN, SW_VALUE_COLUMN, SW_COLUMNS };

typedef struct {
    int64_t address[SW_PLACES][SW_COLUMNS];
} sw_places;

/* ---- Radix sort ---- */

/* Items that are where they belong as a whole, but not yet in order. They agree in the words of
 * their keys before `word`. */
typedef struct {
    int64_t start, count;
    uint64_t low, high;       /* No word lies outside these, unless `is_sampled`. */
    uint64_t least, greatest; /* The words that counting has met. */
    int16_t word;
    uint8_t place;
    uint8_t is_sampled;     /* Its digits come from the sample. */
    uint8_t is_stale;       /* The items still carry the word before. */
    uint8_t ties_show;      /* Some of its items are not told by their words. */
    uint8_t is_counted_out; /* Its counts are all that its result needs. */
    uint8_t is_flat;        /* Its keys are all equal. */
    int32_t chunks, counted_chunks;
    int32_t first_chunk, first_tile, tiles, tile_items, chunk_tiles, first_split; /* On a GPU. */
} sw_range;

/* A range that one block can finish. */
typedef struct {
    int64_t start;
    int32_t count;
    int16_t word;
    int8_t place, has_segments;
} sw_piece;

typedef struct {
    uint32_t range : 31, ties_show : 1;
} sw_chunk;

/* A range that waits for a later batch, in the slot of the window where it starts. */
typedef struct {
    uint64_t count : 47, offset : 14, place : 2, is_flat : 1;
} sw_deferred;

/* How many of each are listed for one level. */
typedef struct {
    uint32_t ranges, chunks, tiles, splits;
} sw_level;

typedef struct {
    uint64_t phase[16]; /* Blocks poll this, so nothing else shares its cache line. */
    uint32_t tickets, done, pieces;
    sw_level levels[2];
} sw_sort_state;

typedef struct {
    sw_places places;
    int64_t count;
    int64_t deep, key_words; /* All words but the first, of one key after another. */
    int64_t first_bit, bit_mask;
    /* In scratch. */
    int64_t state, ranges[2], chunks[2], counts, splits, pieces, sample, first_heads, deferred;
    int64_t chunk_size;  /* In a GPU's tiles, or the CPU's items. */
    int64_t first_tiles; /* Of the range that all items are. */
    int64_t own_rows;    /* The first row of counts that blocks keep for short ranges, or 0. */
    int64_t most_chunks; /* Of one range. */
    int64_t piece_items; /* Neighbours are joined up to this. */
    int64_t sample_count;
    int64_t crowd; /* Even digits will do if none gets this many times its share of the sample. */
    int64_t row_items;              /* Of a piece, if there are no lists and each has whole rows. */
    int64_t batches;                /* Each has a state, and they follow each other in scratch. */
    int64_t batch_start, batch_end; /* The ranges that start here are split now. */
    sw_range range;                 /* That the CPU's threads work on. */
} sw_radix_plan;

/* ---- Merge sort ---- */

/* Where the first and the last segment start in a run, or its end and its start if none does. The
 * first is kept with the run's first tile, and the last with its last. */
typedef struct {
    int64_t first, last;
} sw_run_heads;

/* A pass merges each `span` items, which are sorted runs of `run` items and a last one with the
 * rest. */
typedef struct {
    sw_places places;
    int64_t run, span;
    int64_t from, to; /* Places. SW_PLACES stands for the outputs. */
    int64_t cuts;     /* For each tile, where it starts in each run. */
    int64_t heads;    /* An sw_run_heads for each tile, if there are segments. */
    int64_t is_torn;  /* The address of flags: the cuts contradict each other. */
} sw_merge_plan;
