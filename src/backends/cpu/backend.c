/* The CPU back end. A program is a shared object from the system's C compiler, and a launch runs
 * its tasks on the thread pool before it returns. */
#include "backends/backend.h"
#include "backends/cpu/compiler.h"
#include "backends/cpu/pool.h"

#include <dlfcn.h>
#include <errno.h>
#include <malloc.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

static sw_status enter(sw_session *session) {
    static const sw_limits none;
    session->limits = &none;
    return SW_OK;
}

static void leave(sw_session *session) { (void)session; }

static sw_status identify(sw_session *session, const sw_source *source, sw_buffer *identity) {
    (void)session;
    if (source->linked_count)
        return sw_fail(SW_ERROR_TYPE,
                       "the operator '%s' is LTO-IR, which only a GPU runs, but the call is on the "
                       "CPU. Pass arrays on a GPU, or an operator in C or Python.",
                       source->linked[0]->ltoir->name);
    return sw_cc_identify(identity);
}

static sw_status compile(sw_session *session, const sw_source *source, sw_buffer *binary,
                         size_t *frame_bytes) {
    (void)session;
    return sw_cc_compile(source->text, binary, frame_bytes);
}

/* Loads a shared object from a file descriptor. dlopen() caches libraries by path, and descriptors
 * are reused, so the plain path could give an earlier program. Each load therefore makes its path
 * unique, by encoding a serial number as a sequence of "./" and "/". */
static void *open_descriptor(int descriptor) {
    static _Atomic uint64_t loads;
    char path[192], *end = stpcpy(path, "/proc/self/fd/");
    for (uint64_t bits = ++loads; bits; bits >>= 1) end = stpcpy(end, bits & 1 ? "./" : "/");
    snprintf(end, 16, "%d", descriptor);
    return dlopen(path, RTLD_NOW | RTLD_LOCAL);
}

/* Loads the binary through a memfd, so that it works even where every writable folder is noexec. */
static sw_status load(sw_session *session, const sw_buffer *binary, const char *const *names,
                      sw_module *module) {
    (void)session;
    int descriptor = memfd_create("swath", MFD_CLOEXEC);
    bool written =
        descriptor >= 0 && write(descriptor, binary->data, binary->size) == (ssize_t)binary->size;
    module->handle = written ? open_descriptor(descriptor) : NULL;
    const char *cause = written ? dlerror() : strerror(errno);
    if (descriptor >= 0) close(descriptor);
    if (!module->handle) return sw_fail(SW_ERROR_COMPILE, "cannot load the kernel: %s", cause);
    void (**poll)(void) = dlsym(module->handle, "sw_poll");
    if (poll) *poll = sw_pool_poll;
    for (int i = 0; names[i]; i++)
        if (!(module->kernels[i] = dlsym(module->handle, names[i]))) {
            dlclose(module->handle);
            return sw_fail(SW_ERROR_COMPILE, "the compiled code lacks the kernel %s", names[i]);
        }
    return SW_OK;
}

static void unload(sw_session *session, sw_module *module) {
    (void)session;
    dlclose(module->handle);
}

static sw_status launch(sw_session *session, const sw_module *module, int kernel, int64_t groups,
                        void *argument) {
    sw_task_kernel *tasks = (sw_task_kernel *)module->kernels[kernel];
    return sw_pool_run(tasks, module->frame_bytes, argument, groups, session->queue.should_stop);
}

/* The page faults on fresh scratch can take longer than the sort that uses it. So large blocks get
 * huge pages, and the last one freed is kept for the next call, if it is at most a sixteenth of the
 * machine's memory. With MADV_FREE, the system may reclaim its pages meanwhile. */
enum { HUGE_PAGE = 2 << 20, LARGE_BYTES = 2 * HUGE_PAGE, KEEPS_ONE_IN = 16 };
static void *_Atomic kept;

static sw_status allocate(sw_session *session, size_t bytes, void **data) {
    (void)session;
    if (bytes >= LARGE_BYTES) {
        *data = atomic_exchange(&kept, NULL);
        size_t capacity = malloc_usable_size(*data);
        if (bytes <= capacity && capacity / 2 <= bytes) return SW_OK;
        free(*data);
    }
    if (posix_memalign(data, bytes < LARGE_BYTES ? 64 : HUGE_PAGE, bytes) != 0)
        return sw_fail(SW_ERROR_MEMORY, "out of host memory for %zu bytes", bytes);
    if (bytes >= LARGE_BYTES) madvise(*data, bytes, MADV_HUGEPAGE);
    return SW_OK;
}

static sw_status release(sw_session *session, void *data) {
    (void)session;
    size_t capacity = malloc_usable_size(data);
    bool keeps =
        capacity >= LARGE_BYTES && (uintptr_t)data % HUGE_PAGE == 0 &&
        capacity <= (size_t)(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE) / KEEPS_ONE_IN);
    if (keeps) madvise(data, capacity / HUGE_PAGE * HUGE_PAGE, MADV_FREE);
    free(keeps ? atomic_exchange(&kept, data) : data);
    return SW_OK;
}

static sw_status transfer(sw_session *session, void *to, const void *from, size_t bytes,
                          bool to_host) {
    (void)session, (void)to_host;
    memmove(to, from, bytes);
    return SW_OK;
}

static sw_status synchronize(sw_session *session) {
    (void)session;
    return SW_OK;
}

static sw_status clear(sw_session *session, void *data, size_t bytes) {
    (void)session;
    memset(data, 0, bytes);
    return SW_OK;
}

static bool is_capturing(sw_session *session) {
    (void)session;
    return false;
}

static void report_cpu(sw_buffer *report) {
    sw_buffer identity = {0};
    bool works = sw_cc_identify(&identity) == SW_OK;
    sw_buffer_free(&identity);
    sw_buffer_print(report, "cpu: %d threads; %s%s\n", sw_pool_threads(), works ? "compiler " : "",
                    works ? sw_cc_name() : sw_last_error());
}

const sw_backend sw_cpu_backend = {
    .suffix = ".c",
    .enter = enter,
    .leave = leave,
    .identify = identify,
    .compile = compile,
    .load = load,
    .unload = unload,
    .launch = launch,
    .allocate = allocate,
    .release = release,
    .take_scratch = allocate,
    .give_back_scratch = release,
    .transfer = transfer,
    .clear = clear,
    .synchronize = synchronize,
    .is_capturing = is_capturing,
    .report = report_cpu,
};
