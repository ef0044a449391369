/* Searches for a toolkit library. If its environment variable is not set, it tries each major
 * version beside a sibling library and on the loader's path, and then the paths from
 * sw_set_toolkit_locator(). */
#include "backends/cuda/toolkit.h"
#include "base/process.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>

static const char *(*locator)(const char *name, int index);

void sw_set_toolkit_locator(const char *(*locate)(const char *name, int index)) {
    locator = locate;
}

static void add_reason(sw_buffer *reasons, const char *path, const char *reason) {
    sw_buffer_print(reasons, "%s%s%s%s", reasons->size ? "; " : "", path, *path ? ": " : "",
                    reason);
}

/* Opens the library at `path`, and returns whether it suits. One that does not is closed again, so
 * that other code in the process does not pick it up. */
static bool try_path(const sw_toolkit_search *search, const char *path, bool must_exist,
                     sw_buffer *reasons) {
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!library) {
        if (must_exist) add_reason(reasons, "", dlerror());
        return false;
    }
    if (search->suits(library, search->context)) return true;
    add_reason(reasons, path, sw_last_error());
    dlclose(library);
    return false;
}

static bool try_beside_sibling(const sw_toolkit_search *search, const char *file,
                               sw_buffer *reasons) {
    Dl_info other;
    const char *slash =
        search->sibling && dladdr(search->sibling, &other) ? strrchr(other.dli_fname, '/') : NULL;
    if (!slash) return false;
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%.*s/%s", (int)(slash - other.dli_fname), other.dli_fname, file);
    return try_path(search, path, false, reasons);
}

static bool try_each(const sw_toolkit_search *search, sw_buffer *reasons) {
    const char *path = sw_setting(search->variable, NULL);
    if (path) return try_path(search, path, true, reasons);
    for (int major = search->newest; major >= search->oldest; major--) {
        char file[64];
        snprintf(file, sizeof file, "lib%s.so.%d", search->name, major);
        if (try_beside_sibling(search, file, reasons) || try_path(search, file, false, reasons))
            return true;
    }
    for (int index = 0; locator && (path = locator(search->name, index)); index++)
        if (try_path(search, path, true, reasons)) return true;
    return false;
}

bool sw_find_toolkit_library(const sw_toolkit_search *search) {
    sw_buffer reasons = {0};
    bool is_found = try_each(search, &reasons);
    if (!is_found && reasons.size)
        sw_set_message("%s", reasons.data);
    else if (!is_found)
        sw_set_message("no lib%s.so up to version %d is on the library path", search->name,
                       search->newest);
    sw_buffer_free(&reasons);
    return is_found;
}

bool sw_fetch_output(void *handle, int (*get_size)(void *, size_t *), int (*get)(void *, char *),
                     sw_buffer *into) {
    size_t size = 0;
    char *added = get_size(handle, &size) == 0 ? sw_buffer_extend(into, size) : NULL;
    return added && (size == 0 || get(handle, added) == 0);
}
