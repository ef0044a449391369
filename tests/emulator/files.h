/* Temporary files, for the host compiler and the dynamic loader. */
#pragma once
#include <limits.h>
#include <stdbool.h>
#include <stddef.h>

typedef struct {
    char text[PATH_MAX];
} Path;

/* Makes a new private folder under TMPDIR. */
bool make_folder(Path *folder);
/* Removes the folder and the files in it. */
void remove_folder(const Path *folder);
Path path_in(const Path *folder, const char *name);
bool write_file(const Path *folder, const char *name, const void *data, size_t bytes);
/* Returns the file's bytes and a zero byte, which the caller frees, or NULL on failure. */
char *read_file(const Path *folder, const char *name, size_t *bytes);
