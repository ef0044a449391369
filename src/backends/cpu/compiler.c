/* Runs the system's C compiler as a child process, in a temporary folder, to turn a program's
 * source into a shared object. */
#include "backends/cpu/compiler.h"
#include "base/numbers.h"
#include "base/process.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

/* The options of every compilation. At -O3, GCC 12 vectorises a sum of records with nine int64
 * fields into wrong code. So kernels use the much better tested -O2, and the loops that gain from
 * vectors ask for them with `omp simd`. */
static const char *const options[] = {
    "-std=c17",
    "-O2",
    "-fopenmp-simd",
    "-fpeel-loops",
    "-fPIC",
    "-pipe",
    "-fwrapv",
    "-ffp-contract=off",
    "-fno-math-errno",
    "-fno-strict-aliasing",
    "-fgnu89-inline",
    "-fvisibility=hidden",
    "-Werror=return-type",
    "-Werror=implicit-function-declaration",
};

/* Options that select this machine's instruction set. The first that the compiler accepts is used.
 * The last is a placeholder that selects nothing. */
static const char *const targets[] = {"-march=native", "-mcpu=native", "-O2"};

enum { MOST_EXTRA_ARGUMENTS = 8 };

const char *sw_cc_name(void) { return sw_setting("SWATH_CC", "cc"); }

/* Runs the compiler, without a shell, on the usual options and `extra`, which ends with NULL.
 * Collects its standard output and error in `output`. */
static sw_status run_compiler(const char *const *extra, sw_buffer *output) {
    const char *arguments[2 + SW_COUNT_OF(options) + MOST_EXTRA_ARGUMENTS] = {sw_cc_name()};
    memcpy(arguments + 1, options, sizeof options);
    for (size_t i = 0; extra[i]; i++) arguments[1 + SW_COUNT_OF(options) + i] = extra[i];

    int ends[2], ending = 0;
    if (pipe2(ends, O_CLOEXEC) != 0)
        return sw_fail(SW_ERROR_COMPILE, "cannot run the C compiler: %s", strerror(errno));
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDERR_FILENO);
    pid_t child;
    int error = posix_spawnp(&child, arguments[0], &actions, NULL, (char **)arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    bool complete = error == 0 && sw_buffer_read(output, ends[0]);
    close(ends[0]);
    if (error)
        return sw_fail(SW_ERROR_COMPILE,
                       "cannot run the C compiler '%s': %s. Install one (build-essential on "
                       "Debian and Ubuntu), or name one in SWATH_CC.",
                       arguments[0], strerror(error));
    while (waitpid(child, &ending, 0) < 0 && errno == EINTR) {
    }
    if (!complete) return sw_fail_for_memory();
    if (ending == 0) return SW_OK;
    return sw_fail(SW_ERROR_COMPILE, "the C compiler '%s' failed:\n%s", arguments[0], output->data);
}

/* Finds the first of `targets` that the compiler accepts, and appends it to `identity` with the
 * compiler's predefined macros. */
static sw_status find_target(const char **target, sw_buffer *identity) {
    sw_status status = SW_ERROR_COMPILE;
    for (size_t i = 0; status == SW_ERROR_COMPILE && i < SW_COUNT_OF(targets); i++) {
        sw_buffer macros = {0};
        *target = targets[i];
        status =
            run_compiler((const char *[]){*target, "-dM", "-E", "-xc", "/dev/null", NULL}, &macros);
        /* A process that ignores SIGCHLD gets no exit status, so the output is checked too. */
        if (status == SW_OK && !(macros.data && strstr(macros.data, "#define")))
            status = sw_fail(SW_ERROR_COMPILE, "the C compiler '%s' made nothing:\n%s",
                             sw_cc_name(), macros.data ? macros.data : "");
        if (status == SW_OK) sw_buffer_print(identity, "%s %s", *target, macros.data);
        sw_buffer_free(&macros);
    }
    return status == SW_OK && identity->failed ? sw_fail_for_memory() : status;
}

/* find_target(), remembered for the most recently used compiler. */
static sw_status identify(const char **target, sw_buffer *identity) {
    static sw_buffer known; /* The compiler's name, a zero byte, then its target and macros. */
    static const char *known_target;
    const char *name = sw_cc_name();
    sw_lock();
    bool is_known = known.data && strcmp(known.data, name) == 0;
    if (is_known) sw_buffer_append(identity, known.data, known.size);
    *target = known_target;
    sw_unlock();
    if (is_known) return SW_OK;

    sw_buffer found = {0};
    sw_buffer_append(&found, name, strlen(name) + 1);
    sw_status status = find_target(target, &found);
    if (status == SW_OK) {
        sw_buffer_append(identity, found.data, found.size);
        sw_lock();
        sw_buffer older = known;
        known = found, known_target = *target;
        found = older;
        sw_unlock();
    }
    sw_buffer_free(&found);
    return status;
}

sw_status sw_cc_identify(sw_buffer *identity) {
    const char *target;
    for (size_t i = 0; i < SW_COUNT_OF(options); i++) sw_buffer_print(identity, "%s ", options[i]);
    return identify(&target, identity);
}

/* Runs the compiler, and reads the file at `path` that it should make. A missing file is a failure,
 * because a process that ignores SIGCHLD gets no exit status. */
static sw_status make_file(const char *const *arguments, const char *path, sw_buffer *contents) {
    sw_buffer log = {0};
    sw_status status = run_compiler(arguments, &log);
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (status == SW_OK && (descriptor < 0 || !sw_buffer_read(contents, descriptor)))
        status = contents->failed
                     ? sw_fail_for_memory()
                     : sw_fail(SW_ERROR_COMPILE, "the C compiler '%s' made nothing:\n%s",
                               sw_cc_name(), log.data);
    sw_buffer_free(&log);
    if (descriptor >= 0) close(descriptor);
    return status;
}

/* Adds up the frame sizes in a -fstack-usage report. Each line has a function's name, its frame's
 * bytes and a remark, between tabs. The remark parses as 0. */
static size_t sum_frames(const char *report) {
    size_t sum = 0;
    while (report && (report = strchr(report, '\t'))) sum += strtoul(++report, NULL, 10);
    return sum;
}

enum { SOURCE, OBJECT, STACK_REPORT, LIBRARY, FILES };

/* Compiles and links in two steps, because only with -c do all compilers put the stack report
 * beside the object file. */
static sw_status compile_files(const char *source, const char *const *paths, sw_buffer *binary,
                               size_t *frame_bytes) {
    FILE *file = fopen(paths[SOURCE], "we");
    bool written = file && fputs(source, file) >= 0;
    if (!file || fclose(file) != 0 || !written)
        return sw_fail(SW_ERROR_COMPILE, "cannot write %s: %s", paths[SOURCE], strerror(errno));
    const char *target;
    sw_buffer identity = {0}, report = {0};
    sw_status status = identify(&target, &identity);
    if (status == SW_OK)
        status = make_file((const char *[]){target, "-fstack-usage", "-c", "-o", paths[OBJECT],
                                            paths[SOURCE], NULL},
                           paths[STACK_REPORT], &report);
    *frame_bytes = sum_frames(report.data);
    sw_buffer_free(&identity);
    sw_buffer_free(&report);
    SW_TRY(status);
    return make_file((const char *[]){"-shared", "-nostartfiles", "-o", paths[LIBRARY],
                                      paths[OBJECT], "-lm", NULL},
                     paths[LIBRARY], binary);
}

static sw_status compile_in_new_folder(sw_arena *arena, const char *source, sw_buffer *binary,
                                       size_t *frame_bytes) {
    static const char *const suffixes[FILES] = {"c", "o", "su", "so"};
    char *folder = (char *)sw_arena_print(arena, "%s/swath-XXXXXX", sw_setting("TMPDIR", "/tmp"));
    if (arena->failed) return sw_fail_for_memory();
    if (!mkdtemp(folder))
        return sw_fail(SW_ERROR_COMPILE,
                       "cannot make %s to compile in: %s. Set TMPDIR to a writable folder.", folder,
                       strerror(errno));
    const char *paths[FILES];
    for (int i = 0; i < FILES; i++)
        paths[i] = sw_arena_print(arena, "%s/kernel.%s", folder, suffixes[i]);
    sw_status status =
        arena->failed ? sw_fail_for_memory() : compile_files(source, paths, binary, frame_bytes);
    for (int i = 0; i < FILES; i++) unlink(paths[i]);
    rmdir(folder);
    return status;
}

sw_status sw_cc_compile(const char *source, sw_buffer *binary, size_t *frame_bytes) {
    sw_arena arena = {0};
    sw_status status = compile_in_new_folder(&arena, source, binary, frame_bytes);
    sw_arena_free(&arena);
    return status;
}
