/* The files of kernels/ and include/swath/block/, which the build turns into C. */
#pragma once

typedef struct {
    const char *name, *text;
} sw_embedded_file;

/* Ends with a NULL name. */
extern const sw_embedded_file sw_embedded_files[];
