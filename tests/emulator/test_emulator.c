/* The emulator runs right kernels right, and catches each kind of fault that it claims to. */
#include "compiler.h"
#include "emulator.h"
#include "files.h"
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#define EXPECT(condition) expect((condition), #condition, __LINE__)
#define OK(call) EXPECT((call) == CUDA_SUCCESS)

enum { WORDS = 255 };

static void *contexts[DEVICES], *pool, *module;
static char compile_log[1 << 16];

static void expect(bool holds, const char *condition, int line) {
    if (holds) return;
    fprintf(stderr, "%s:%d: failed: %s\n%s", __FILE__, line, condition, compile_log);
    exit(EXIT_FAILURE);
}

static bool fails_with(CUresult result, const char *phrase) {
    const char *text;
    cuGetErrorString(result, &text);
    return result != CUDA_SUCCESS && strstr(text, phrase);
}

/* An image to be freed, or NULL with the reason in compile_log. */
static char *compile(const char *source) {
    const char *options[] = {"-arch=sm_90", "-std=c++17", "-default-device", "--fmad=false"};
    void *program;
    size_t bytes;
    char *image = NULL;
    OK(nvrtcCreateProgram(&program, source, "swath", 0, NULL, NULL));
    if (nvrtcCompileProgram(program, 4, options) == NVRTC_SUCCESS) {
        OK(nvrtcGetCUBINSize(program, &bytes));
        OK(nvrtcGetCUBIN(program, image = malloc(bytes)));
    }
    OK(nvrtcGetProgramLogSize(program, &bytes));
    EXPECT(bytes <= sizeof compile_log);
    OK(nvrtcGetProgramLog(program, compile_log));
    OK(nvrtcDestroyProgram(&program));
    return image;
}

static void *kernel(const char *name) {
    void *function;
    OK(cuModuleGetFunction(&function, module, name));
    return function;
}

static CUresult launch(void *function, unsigned blocks, unsigned threads, unsigned shared_bytes,
                       void *data, unsigned argument) {
    struct {
        void *data;
        unsigned argument;
    } parameter = {data, argument};
    return cuLaunchKernel(function, blocks, 1, 1, threads, 1, 1, shared_bytes, NULL,
                          (void *[]){&parameter}, NULL);
}

static unsigned *allocate_words(void) {
    void *data;
    OK(cuMemAllocFromPoolAsync(&data, WORDS * sizeof(unsigned), pool, NULL));
    return data;
}

static bool mirrors(unsigned *data, bool with_barrier) {
    OK(launch(kernel("mirror"), 1, 100, 400, data, with_barrier));
    for (unsigned i = 0; i < 100; i++)
        if (data[i] != 99 - i) return false;
    return true;
}

static void test_right_kernels(unsigned *data) {
    EXPECT(mirrors(data, true));
    OK(launch(kernel("builtins"), 1, 128, 0, data, 0));
    for (unsigned i = 0; i < 128; i++) EXPECT(data[i] == 0);
    OK(cuMemsetD8Async(data, 0, WORDS * sizeof *data, NULL));
    OK(launch(kernel("chain"), WORDS - 1, 64, 0, data, 0));
    EXPECT(data[0] > 0 && data[WORDS - 1] == WORDS - 1);
}

static void test_faults(unsigned *data) {
    EXPECT(!mirrors(data, false));
    data[0] = 0;
    EXPECT(fails_with(launch(kernel("wait_forever"), 3, 64, 0, data, 0), "endless wait"));
    EXPECT(fails_with(launch(kernel("divergent_barriers"), 1, 64, 0, data, 0), "divergent"));
    EXPECT(fails_with(launch(kernel("divergent_shuffle"), 1, 64, 0, data, 0), "deadlock"));

    void *global = kernel("store_global"), *shared = kernel("store_shared");
    OK(launch(global, 1, 1, 0, data, WORDS - 1));
    EXPECT(fails_with(launch(global, 1, 1, 0, data, WORDS), "outside an allocation"));
    EXPECT(fails_with(launch(global, 1, 1, 0, data, -1U), "outside an allocation"));
    EXPECT(fails_with(launch(global, 1, 1, 0, data, WORDS + 1), "illegal memory access"));
    EXPECT(fails_with(launch(global, 1, 2, 0, data, 0), "bound to 1"));
    OK(launch(shared, 1, 1, 40, data, 9));
    EXPECT(fails_with(launch(shared, 1, 1, 40, data, 10), "shared memory"));
    EXPECT(fails_with(launch(shared, 1, 1, 40, data, 32), "illegal memory access"));
    EXPECT(fails_with(launch(shared, 1, 1, SHARED_WITHOUT_OPT_IN + 1, data, 0), "opt-in"));
    OK(cuFuncSetAttribute(shared, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                          SHARED_PER_BLOCK));
    OK(launch(kernel("store_shared"), 5, 1, SHARED_PER_BLOCK, data, 0));
    OK(launch(kernel("copy_vector"), 1, 1, 0, data, 4));
    EXPECT(fails_with(launch(kernel("copy_vector"), 1, 1, 0, data, 6), "misaligned"));
}

static void test_memory(void) {
    unsigned *data = allocate_words(), host[WORDS + 1];
    OK(cuMemcpyDtoHAsync_v2(host, data, WORDS * sizeof *data, NULL));
    EXPECT(host[0] != 0);
    EXPECT(fails_with(cuMemcpyDtoHAsync_v2(host, data, sizeof host, NULL), "overrun"));
    int type, attribute = CU_POINTER_ATTRIBUTE_MEMORY_TYPE;
    OK(cuPointerGetAttributes(1, &attribute, (void *[]){&type}, data + 7));
    EXPECT(type == CU_MEMORYTYPE_DEVICE);
    OK(cuPointerGetAttributes(1, &attribute, (void *[]){&type}, host));
    EXPECT(type == 0);
    OK(cuMemFreeAsync(data, NULL));
    EXPECT(fails_with(cuMemFreeAsync(data, NULL), "not device memory"));
    void *huge;
    EXPECT(cuMemAllocFromPoolAsync(&huge, (size_t)9 << 30, pool, NULL) == CUDA_ERROR_OUT_OF_MEMORY);
}

static void *test_on_new_thread(void *function) {
    EXPECT(fails_with(launch(function, 1, 1, 0, NULL, 0), "no current context"));
    OK(cuCtxPushCurrent_v2(contexts[1]));
    EXPECT(fails_with(launch(function, 1, 1, 0, NULL, 0), "device 1 is current"));
    OK(cuCtxPushCurrent_v2(contexts[0]));
    unsigned *data = allocate_words();
    test_right_kernels(data);
    OK(cuMemFreeAsync(data, NULL));
    return NULL;
}

static void test_threads(void) {
    pthread_t threads[4];
    for (int i = 0; i < 4; i++)
        OK(pthread_create(&threads[i], NULL, test_on_new_thread, kernel("mirror")));
    for (int i = 0; i < 4; i++) OK(pthread_join(threads[i], NULL));
}

static void test_compile_errors(void) {
    EXPECT(!compile("#ifdef SW_EMULATOR\n#error only here\n#endif\n"));
    EXPECT(strstr(compile_log, "only here") != NULL);
    OK(unsetenv("SWATH_EMULATOR_ARCHS"));
    EXPECT(!compile("#if __CUDA_ARCH__ == 1200\n#error too new\n#endif\n"));
    EXPECT(strstr(compile_log, "too new") && strstr(compile_log, "sm_120"));
}

#define KERNEL_WITH(statement)                                                                     \
    "#ifndef SW_EMULATOR\n__global__ void kernel() { " statement "; }\n#endif\n"

static void test_each_set_of_files_compiles_in_full_once(void) {
    Path folder;
    EXPECT(make_folder(&folder));
    OK(setenv("SWATH_EMULATOR_COMPILED_SETS", folder.text, 1));
    for (int attempt = 0; attempt < 2; attempt++)
        EXPECT(!compile("\n// One file.\n" KERNEL_WITH("asm volatile(\"no_such_ptx;\")")));
    char *image = compile("\n// One file.\n" KERNEL_WITH(""));
    EXPECT(image != NULL);
    free(image);
    image = compile("\n// One file.\n" KERNEL_WITH("asm volatile(\"no_such_ptx;\")"));
    EXPECT(image != NULL);
    free(image);
    EXPECT(!compile("\n// One file.\n" KERNEL_WITH("no_such_function()")));
    EXPECT(!compile("\n// Another.\n" KERNEL_WITH("asm volatile(\"no_such_ptx;\")")));
    remove_folder(&folder);
}

int main(void) {
    OK(unsetenv("SWATH_EMULATOR_COMPILED_SETS"));
    OK(cuInit(0));
    for (int i = 0; i < DEVICES; i++) OK(cuDevicePrimaryCtxRetain(&contexts[i], i));
    OK(cuCtxPushCurrent_v2(contexts[0]));
    OK(cuMemPoolCreate(&pool, &(CUmemPoolProps){.allocation_type = CU_MEM_ALLOCATION_TYPE_PINNED,
                                                .location_type = CU_MEM_LOCATION_TYPE_DEVICE}));
    size_t bytes;
    char *source = read_file(&(Path){EMULATOR_SOURCE_DIR}, "test_kernels.cu", &bytes);
    char *image = compile(source);
    EXPECT(image != NULL);
    OK(cuModuleLoadData(&module, image));
    free(source);
    free(image);

    unsigned *data = allocate_words();
    test_faults(data);
    test_right_kernels(data);
    test_memory();
    test_threads();
    test_compile_errors();
    test_each_set_of_files_compiles_in_full_once();
    OK(cuModuleUnload(module));
    return EXIT_SUCCESS;
}
