/* The kernel source files, which the build turns into C. Each is named as an #include names it. */
#pragma once

typedef struct {
    const char *name, *text;
} sw_embedded_file;

/* Ends with a NULL name. */
extern const sw_embedded_file sw_embedded_files[];
