#include "engine/disk_cache.h"
#include "base/hash.h"
#include "base/process.h"

#include <dirent.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

/* An entry is this, the identity, and the binary. */
typedef struct {
    uint64_t identity_size, binary_size, checksum;
} header;

/* Entries, and those that a process began and did not finish. Other files are not ours. */
#define ENTRY_PATTERN "swath-????????????????.kernel*"

enum { PATH_CAPACITY = PATH_MAX + 64 };

const char *sw_disk_folder(void) {
    static _Thread_local char folder[PATH_MAX];
    const char *base = sw_setting("SWATH_CACHE_DIR", NULL), *below = "";
    if (!base && (base = sw_setting("XDG_CACHE_HOME", NULL))) below = "/swath";
    if (!base && (base = sw_setting("HOME", NULL))) below = "/.cache/swath";
    if (!base || sw_option_value(SW_OPTION_CACHE_BYTES) == 0) return NULL;
    return snprintf(folder, sizeof folder, "%s%s", base, below) < PATH_MAX ? folder : NULL;
}

static bool entry_path(const sw_buffer *identity, char path[PATH_CAPACITY]) {
    const char *folder = sw_disk_folder();
    if (folder)
        snprintf(path, PATH_CAPACITY, "%s/swath-%016" PRIx64 ".kernel", folder,
                 sw_hash(identity->data, identity->size, 0));
    return folder;
}

static header header_for(const sw_buffer *identity, const char *binary, size_t size) {
    return (header){identity->size, size, sw_hash(binary, size, identity->size)};
}

static bool unpack(const sw_buffer *entry, const sw_buffer *identity, sw_buffer *binary) {
    size_t start = sizeof(header) + identity->size;
    if (entry->size <= start) return false;
    header expected = header_for(identity, entry->data + start, entry->size - start);
    if (memcmp(entry->data, &expected, sizeof expected) != 0 ||
        memcmp(entry->data + sizeof expected, identity->data, identity->size) != 0)
        return false;
    sw_buffer_append(binary, entry->data + start, entry->size - start);
    return !binary->failed;
}

bool sw_disk_fetch(const sw_buffer *identity, sw_buffer *binary) {
    char path[PATH_CAPACITY];
    if (!entry_path(identity, path)) return false;
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    if (file < 0) return false;
    /* An entry is code that will run, so it must be one that only this user could have written. */
    struct stat facts;
    sw_buffer entry = {0};
    bool found = fstat(file, &facts) == 0 && S_ISREG(facts.st_mode) && facts.st_uid == geteuid() &&
                 !(facts.st_mode & (S_IWGRP | S_IWOTH)) && sw_buffer_read(&entry, file) &&
                 unpack(&entry, identity, binary);
    if (found) futimens(file, NULL);
    close(file);
    sw_buffer_free(&entry);
    return found;
}

static void make_parents(char *path) {
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = 0;
        mkdir(path, S_IRWXU);
        *slash = '/';
    }
}

void sw_disk_store(const sw_buffer *identity, const sw_buffer *binary) {
    static _Atomic int64_t bytes_until_trim;
    char path[PATH_CAPACITY], draft[PATH_CAPACITY + 8];
    if (!entry_path(identity, path)) return;
    make_parents(path);
    snprintf(draft, sizeof draft, "%s.XXXXXX", path);
    int file = mkostemp(draft, O_CLOEXEC);
    if (file < 0) return;
    header head = header_for(identity, binary->data, binary->size);
    struct iovec parts[] = {
        {&head, sizeof head}, {identity->data, identity->size}, {binary->data, binary->size}};
    ssize_t size = (ssize_t)(sizeof head + identity->size + binary->size);
    bool written = writev(file, parts, 3) == size;
    if (close(file) != 0 || !written || rename(draft, path) != 0) unlink(draft);

    /* Listing the folder is slow, so each trim frees enough for the stores until the next. */
    if (atomic_fetch_sub(&bytes_until_trim, size) >= size) return;
    int64_t limit = sw_option_value(SW_OPTION_CACHE_BYTES), entries, bytes;
    bytes_until_trim = limit / 8;
    sw_disk_trim(limit - limit / 8, &entries, &bytes);
}

typedef struct {
    struct timespec used;
    int64_t size;
    char name[48];
} listing;

static int newest_first(const void *a, const void *b) {
    struct timespec x = ((const listing *)a)->used, y = ((const listing *)b)->used;
    if (x.tv_sec != y.tv_sec) return x.tv_sec < y.tv_sec ? 1 : -1;
    return (x.tv_nsec < y.tv_nsec) - (x.tv_nsec > y.tv_nsec);
}

void sw_disk_trim(int64_t limit, int64_t *entries, int64_t *bytes) {
    *entries = *bytes = 0;
    const char *path = sw_disk_folder();
    DIR *folder = path ? opendir(path) : NULL;
    if (!folder) return;
    int descriptor = dirfd(folder);
    sw_buffer found = {0};
    for (const struct dirent *file; descriptor >= 0 && (file = readdir(folder));) {
        struct stat facts;
        listing entry = {0};
        size_t length = strlen(file->d_name);
        if (length >= sizeof entry.name || fnmatch(ENTRY_PATTERN, file->d_name, 0) != 0 ||
            fstatat(descriptor, file->d_name, &facts, AT_SYMLINK_NOFOLLOW) != 0)
            continue;
        entry.used = facts.st_mtim;
        entry.size = facts.st_size;
        memcpy(entry.name, file->d_name, length);
        sw_buffer_append(&found, &entry, sizeof entry);
    }
    listing *list = (listing *)found.data;
    size_t count = found.size / sizeof *list;
    if (count) qsort(list, count, sizeof *list, newest_first);
    for (size_t i = 0; i < count; i++) {
        if (*bytes + list[i].size >= limit) {
            unlinkat(descriptor, list[i].name, 0);
        } else {
            *bytes += list[i].size;
            ++*entries;
        }
    }
    sw_buffer_free(&found);
    closedir(folder);
}
