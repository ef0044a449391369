/* Checks a source with the real NVRTC, whose output is discarded. */
#include "compiler.h"
#include "files.h"
#include <dlfcn.h>
#include <glob.h>
#include <limits.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define REAL(function) ((__typeof__(&(function)))dlsym(library, #function))

static void *library;
static char load_error[PATH_MAX];

/* NVRTC opens its built-ins library by name alone, which finds a wheel's copy only if that is
 * already loaded. */
static void load_sibling_builtins(const char *path) {
    const char *slash = strrchr(path, '/');
    if (!slash) return;
    char pattern[PATH_MAX];
    snprintf(pattern, sizeof pattern, "%.*s/libnvrtc-builtins.so.*", (int)(slash - path), path);
    glob_t found = {0};
    if (glob(pattern, 0, NULL, &found) == 0)
        for (size_t i = 0; i < found.gl_pathc; i++) dlopen(found.gl_pathv[i], RTLD_NOW);
    globfree(&found);
}

static void load(void) {
    const char *path = getenv("SWATH_EMULATOR_NVRTC");
    if (!path || !*path) path = "libnvrtc.so.13";
    load_sibling_builtins(path);
    library = dlopen(path, RTLD_NOW);
    if (library && !REAL(nvrtcCompileProgram)) library = NULL;
    if (!library) snprintf(load_error, sizeof load_error, "%s", dlerror());
}

static void copy_log(void *program, FILE *to) {
    size_t bytes = 1;
    REAL(nvrtcGetProgramLogSize)(program, &bytes);
    char *log = calloc(bytes, 1);
    if (log && REAL(nvrtcGetProgramLog)(program, log) == NVRTC_SUCCESS) fputs(log, to);
    free(log);
}

/* Whether the cubin calls into the driver, which then reserves gigabytes of stack for the
 * kernel. */
static bool calls_the_driver(void *program) {
    static const char NAME[] = "__cuda_syscall";
    size_t bytes = 0;
    char *cubin =
        REAL(nvrtcGetCUBINSize)(program, &bytes) == NVRTC_SUCCESS ? malloc(bytes + 1) : NULL;
    bool calls = cubin && REAL(nvrtcGetCUBIN)(program, cubin) == NVRTC_SUCCESS &&
                 memmem(cubin, bytes, NAME, strlen(NAME));
    free(cubin);
    return calls;
}

/* How far a check goes: the front end, machine code without optimising, or all of NVRTC's work. */
typedef enum { SYNTAX, UNOPTIMISED, OPTIMISED } Depth;

static bool compiles_for(const Compilation *compilation, const char *target, Depth depth) {
    const char *options[MOST_OPTIONS + 2] = {target};
    int count = 1;
    if (depth == SYNTAX) options[count++] = "-fdevice-syntax-only";
    if (depth == UNOPTIMISED) options[count++] = "--Ofast-compile=max";
    for (int i = 0; i < compilation->option_count; i++) {
        const char *option = compilation->options[i];
        if (strstr(option, "-arch=") != option && strstr(option, "--gpu-architecture=") != option)
            options[count++] = option;
    }
    void *program = NULL;
    int result =
        REAL(nvrtcCreateProgram)(&program, compilation->source, compilation->name, 0, NULL, NULL);
    if (result == NVRTC_SUCCESS) result = REAL(nvrtcCompileProgram)(program, count, options);
    if (result != NVRTC_SUCCESS) {
        copy_log(program, compilation->log);
        fprintf(compilation->log, "%s with %s\n", REAL(nvrtcGetErrorString)(result), target);
    } else if (depth != SYNTAX && calls_the_driver(program)) {
        fprintf(compilation->log, "The kernel has a __cuda_syscall with %s\n", target);
        result = NVRTC_ERROR_COMPILATION;
    }
    REAL(nvrtcDestroyProgram)(&program);
    return result == NVRTC_SUCCESS;
}

/* Hashes each occurrence of `mark` in the source, with the rest of its line. */
static void hash_lines(uint32_t *hash, const char *source, const char *mark) {
    for (const char *at = source; (at = strstr(at, mark));) {
        char line[128];
        at++;
        snprintf(line, sizeof line, "%.*s", (int)strcspn(at, "\n"), at);
        add_to_hash(hash, line);
    }
}

/* Identifies a program's set of kernels, and whether they may use inline PTX. */
static uint32_t hash_of_kernels(const char *source) {
    uint32_t hash = FIRST_HASH;
    hash_lines(&hash, source, "\nSW_KERNEL(");
    hash_lines(&hash, source, "\nFOLD_KERNEL(");
    hash_lines(&hash, source, "\nSW_TASK(");
    hash_lines(&hash, source, "#define SW_PORTABLE");
    return hash;
}

/* Identifies a program's set of kernel files by their comments, since generated text has none. A
 * streamed input counts too, because it is loaded by PTX of its own. */
static uint32_t hash_of_kernel_files(const char *source) {
    uint32_t hash = hash_of_kernels(source);
    hash_lines(&hash, source, "\n//");
    hash_lines(&hash, source, "\n/*");
    hash_lines(&hash, source, "STREAMING = 1");
    return hash;
}

const char *folder_of_compiled_sets(void) {
    const char *folder = getenv("SWATH_EMULATOR_COMPILED_SETS");
    return folder && *folder ? folder : NULL;
}

/* Optimising and assembling take most of NVRTC's time, and find little except bad inline PTX, which
 * is all in the kernel files. So once one of swath's programs has been assembled, an empty file
 * records that, and later programs of the same set get only the front end. The last architecture is
 * the newest, and has the most PTX. The code of the others is nearly the host compiler's. */
static bool is_accepted_for(const Compilation *compilation, const char *target, bool is_last) {
    const char *notes = folder_of_compiled_sets();
    if (!notes || strcmp(compilation->name, "swath") != 0)
        return compiles_for(compilation, target, OPTIMISED);
    uint32_t set = (is_last ? hash_of_kernel_files : hash_of_kernels)(compilation->source);
    Path folder;
    char name[96];
    snprintf(folder.text, sizeof folder.text, "%s", notes);
    snprintf(name, sizeof name, "%08x%s", set, target);
    bool is_first = access(path_in(&folder, name).text, F_OK) != 0;
    if (!is_first && !is_last) return true;
    if (!compiles_for(compilation, target, is_first ? UNOPTIMISED : SYNTAX)) return false;
    if (is_first && !is_for_linker(compilation)) write_file(&folder, name, "", 0);
    return true;
}

const char *checked_architectures(void) {
    const char *list = getenv("SWATH_EMULATOR_ARCHS");
    return list ? list : "sm_75 sm_90 sm_120";
}

bool check_with_nvrtc(const Compilation *compilation) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    static const char SEPARATORS[] = " ,";
    for (const char *rest = checked_architectures(); *(rest += strspn(rest, SEPARATORS));) {
        pthread_once(&once, load);
        if (!library) {
            fprintf(
                compilation->log,
                "The emulator needs the real NVRTC: %s. Put its path in SWATH_EMULATOR_NVRTC.\n",
                load_error);
            return false;
        }
        int length = (int)strcspn(rest, SEPARATORS);
        char target[64];
        snprintf(target, sizeof target, "-arch=%.*s", length, rest);
        rest += length;
        bool is_last = !rest[strspn(rest, SEPARATORS)];
        if (!is_accepted_for(compilation, target, is_last)) return false;
    }
    return true;
}
