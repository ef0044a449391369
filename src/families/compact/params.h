/* The kinds of compaction. The host and the kernels share this file. */
#pragma once

/* What it does besides storing keys. */
#define SW_ONLY_COUNTS 0  /* Nothing, and no key is stored either. */
#define SW_KEEPS 1        /* Stores the values whose keys go way 0. */
#define SW_REDUCES_RUNS 2 /* Stores the fold of each run's values. */
#define SW_SCANS_RUNS 3   /* Stores, for each value, the fold of its run so far. */
#define SW_NUMBERS_RUNS 4 /* Stores, for each key, the number of its run. */

/* How runs are given, where keys do not say. Two words tell more. */
#define SW_HEADS_OF_ROWS 1       /* Their one length, and their number. */
#define SW_HEADS_OF_BOUNDARIES 2 /* A bitmap of their starts; and the first and last boundary. */
#define SW_HEADS_OF_RANGES 3     /* A bitmap of their starts; and one of the items inside them. */
