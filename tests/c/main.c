/* Tests of the C API, through the public header alone. Each GPU kernel takes the emulator seconds
 * to compile, so tests that are not about types share int64 sums. */
#include "harness.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

static bool choose_queue(const char *name) {
    if (strcmp(name, "emulator") == 0) {
        setenv("SWATH_CUDA_DRIVER", EMULATOR_PATH, 1);
        setenv("SWATH_NVRTC", EMULATOR_PATH, 1);
        setenv("SWATH_NVJITLINK", EMULATOR_PATH, 1);
    } else if (strcmp(name, "cuda") == 0) {
        unsetenv("SWATH_CUDA_DRIVER");
    } else {
        queue = sw_cpu();
        return strcmp(name, "cpu") == 0;
    }
    CHECK(sw_gpu_count() > 0);
    queue = sw_cuda(0, NULL);
    return true;
}

bool on_emulator(void) { return on_gpu() && getenv("SWATH_CUDA_DRIVER"); }

void *driver_function(const char *name) {
    void *library = dlopen(on_emulator() ? EMULATOR_PATH : "libcuda.so.1", RTLD_NOW);
    void *function = library ? dlsym(library, name) : NULL;
    CHECK(function);
    return function;
}

int main(int argc, char **argv) {
    setenv("SWATH_CACHE_DIR", CACHE_PATH, 0);
    CHECK_OK(sw_set_option(SW_OPTION_SELF_CHECK, 1));
    if (argc != 2 || !choose_queue(argv[1])) {
        fprintf(stderr, "Usage: test_api cpu|emulator|cuda\n");
        return EXIT_FAILURE;
    }
    test_records();
    test_captures();
    test_folds();
    test_generate();
    test_overlap();
    test_errors();
    test_scratch();
    test_sequences();
    test_buckets();
    test_sort();
    test_order_statistics();
    test_ltoir();
    test_rows();
    test_rules();
    test_bindings();
    if (on_gpu()) test_ahead();
    if (on_gpu()) test_contexts();
}
