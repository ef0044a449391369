/* Compiles a kernel's source into a shared object for the host, with device.cuh included first. */
#include "compiler.h"
#include "files.h"
#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define EMBED(symbol, file)                                                                        \
    __asm__(".pushsection .rodata\n" #symbol ": .incbin \"" EMULATOR_SOURCE_DIR "/" file "\"\n"    \
            ".byte 0\n.popsection");                                                               \
    __attribute__((visibility("hidden"))) extern const char(symbol)[]

EMBED(abi_header, "abi.h");
EMBED(device_header, "device.cuh");

/* Most test kernels run briefly, so compiling is the main cost, and -Og takes a third less time
 * than -O1. */
static const char *const COMMAND[] = {
    "c++", "-std=c++17", "-Og", "-Werror=undef", "-pipe", "-shared", "-fPIC", "-fvisibility=hidden",
    /* The same arithmetic and aliasing rules as on the GPU. */
    "-ffp-contract=off", "-fno-strict-aliasing", "-fno-math-errno", "-Wno-narrowing",
    /* Faults that a GPU would have, or a stack overflow, raise signals. */
    "-fsanitize=alignment", "-fsanitize-undefined-trap-on-error", "-fstack-clash-protection",
    /* Leaving the C++ runtime out makes linking quick. */
    "-fno-exceptions", "-fno-rtti", "-fno-threadsafe-statics", "-nodefaultlibs",
    /* Files. */
    "-include", "device.cuh", "kernels.cpp", "-o", "kernels.so", "-lm", "-lc", "-lgcc"};
enum { COMMAND_LENGTH = sizeof COMMAND / sizeof *COMMAND };

static const char *exactness(void) {
    return getenv("SWATH_EMULATOR_EXACT") ? "-fsanitize=kernel-address" : "-fno-sanitize=address";
}

void visit_host_settings(void (*visit)(void *context, const char *text), void *context) {
    visit(context, abi_header);
    visit(context, device_header);
    visit(context, exactness());
    for (int i = 0; i < COMMAND_LENGTH; i++) visit(context, COMMAND[i]);
}

static bool write_text(const Path *folder, const char *name, const char *text) {
    return write_file(folder, name, text, strlen(text));
}

static bool run_compiler(const Compilation *compilation, const Path *folder) {
    const char *arguments[COMMAND_LENGTH + MOST_OPTIONS + MOST_LINKED + 3] = {0};
    char linked[MOST_LINKED][32];
    int count = COMMAND_LENGTH;
    memcpy(arguments, COMMAND, sizeof COMMAND);
    arguments[count++] = exactness();
    if (compilation->linked_count) arguments[count++] = "-Wl,--no-undefined";
    for (int i = 0; i < compilation->linked_count; i++) {
        snprintf(linked[i], sizeof linked[i], "linked%d.cpp", i);
        if (!write_text(folder, linked[i], compilation->linked[i])) return false;
        arguments[count++] = linked[i];
    }
    for (int i = 0; i < compilation->option_count; i++)
        if (strncmp(compilation->options[i], "-D", 2) == 0 ||
            strncmp(compilation->options[i], "-I", 2) == 0)
            arguments[count++] = compilation->options[i];

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addchdir_np(&actions, folder->text);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "log", O_WRONLY | O_CREAT, 0600);
    pid_t child;
    int error =
        posix_spawnp(&child, arguments[0], &actions, NULL, (char *const *)arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    if (error) {
        fprintf(compilation->log, "The emulator cannot run %s: %s\n", arguments[0],
                strerror(error));
        return false;
    }
    int status = -1;
    while (waitpid(child, &status, 0) < 0 && errno == EINTR) continue;
    if (status == 0) return true;
    size_t bytes;
    char *log = read_file(folder, "log", &bytes);
    fprintf(compilation->log, "%sThe emulator's host compiler failed.\n", log ? log : "");
    free(log);
    return false;
}

char *compile_for_host(const Compilation *compilation, size_t *bytes) {
    Path folder;
    char *object = NULL;
    bool made = make_folder(&folder);
    if (!made || !write_text(&folder, "abi.h", abi_header) ||
        !write_text(&folder, "device.cuh", device_header) ||
        !write_text(&folder, "kernels.cpp", compilation->source))
        fprintf(compilation->log, "The emulator cannot write in %s: %m\n", folder.text);
    else if (run_compiler(compilation, &folder))
        object = read_file(&folder, "kernels.so", bytes);
    if (made) remove_folder(&folder);
    return object;
}
