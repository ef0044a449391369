/* Compaction's output modes. The host and the kernels share this file. */
#pragma once

/* What a compaction writes besides the keys of each partition and their counts. */
#define SW_ONLY_COUNTS 0  /* Nothing, and no key is stored either. */
#define SW_KEEPS 1        /* The values whose keys go to partition 0. */
#define SW_REDUCES_RUNS 2 /* The fold of each run's values. */
#define SW_SCANS_RUNS 3   /* For each value, the fold of its run so far. */
#define SW_NUMBERS_RUNS 4 /* For each key, the number of its run. */
