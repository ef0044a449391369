/* The kernel source files, which the build embeds in the library as strings (cmake/embed.cmake). */
#pragma once

/* A file's text, and the name by which an #include refers to it. */
typedef struct {
    const char *name, *text;
} sw_embedded_file;

/* All embedded files, and then an entry with a NULL name. */
extern const sw_embedded_file sw_embedded_files[];
