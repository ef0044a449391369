/* How head flags are given. The host and the kernels share this file. */
#pragma once

/* Each kind has two parameters. */
#define SW_HEADS_OF_ROWS 1       /* The rows' one length, and their number. */
#define SW_HEADS_OF_BOUNDARIES 2 /* A bitmap of the starts; and the first and last boundary. */
#define SW_HEADS_OF_RANGES 3     /* A bitmap of the starts; and one of the items inside a range. */
