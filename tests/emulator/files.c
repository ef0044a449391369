/* Temporary folders and whole-file reads and writes. */
#include "files.h"
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>

static Path join(const char *folder, const char *name) {
    Path path;
    /* A path that is too long becomes empty, which every system call refuses. */
    if (snprintf(path.text, PATH_MAX, "%s/%s", folder, name) >= PATH_MAX) path.text[0] = '\0';
    return path;
}

Path path_in(const Path *folder, const char *name) { return join(folder->text, name); }

bool make_folder(Path *folder) {
    const char *parent = getenv("TMPDIR");
    *folder = join(parent && *parent ? parent : P_tmpdir, "swath-emulator-XXXXXX");
    return mkdtemp(folder->text) != NULL;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place) {
    return remove(path);
}

void remove_folder(const Path *folder) {
    nftw(folder->text, remove_entry, 1, FTW_DEPTH | FTW_PHYS);
}

bool write_file(const Path *folder, const char *name, const void *data, size_t bytes) {
    Path path = path_in(folder, name);
    FILE *file = fopen(path.text, "we");
    if (!file) return false;
    bool whole = fwrite(data, 1, bytes, file) == bytes;
    return fclose(file) == 0 && whole;
}

char *read_file(const Path *folder, const char *name, size_t *bytes) {
    Path path = path_in(folder, name);
    FILE *file = fopen(path.text, "re");
    if (!file) return NULL;
    struct stat status;
    char *data = fstat(fileno(file), &status) == 0 ? calloc((size_t)status.st_size + 1, 1) : NULL;
    if (data) *bytes = fread(data, 1, (size_t)status.st_size, file);
    fclose(file);
    return data;
}
