/* The driver's modules and functions, and the checks on a launch's configuration. */
#include "emulator.h"
#include "files.h"
#include "image.h"
#include "queues.h"
#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct Function {
    struct Function *next;
    const sw_emulator_kernel *kernel;
    int device;
    atomic_uint most_shared_bytes;
} Function;

typedef struct {
    void *library;
    int device;
    Function *functions;
} Module;

static pthread_mutex_t functions_lock = PTHREAD_MUTEX_INITIALIZER;

static CUresult open_library(void **library, const void *object, size_t bytes) {
    Path folder;
    if (!make_folder(&folder)) return fail(CUDA_ERROR_INVALID_IMAGE, "no temporary folder: %m");
    CUresult result = CUDA_SUCCESS;
    Path path = path_in(&folder, "kernels.so");
    if (!write_file(&folder, "kernels.so", object, bytes))
        result = fail(CUDA_ERROR_INVALID_IMAGE, "cannot write %s: %m", path.text);
    else if (!(*library = dlopen(path.text, RTLD_NOW | RTLD_LOCAL)))
        result = fail(CUDA_ERROR_INVALID_IMAGE, "%s", dlerror());
    remove_folder(&folder);
    return result;
}

CUresult cuModuleLoadData(void **module, const void *image) {
    Module loaded = {0};
    TRY(current_device(&loaded.device));
    ImageHeader header;
    memcpy(&header, image, sizeof header);
    if (memcmp(header.magic, IMAGE_MAGIC, sizeof header.magic) != 0)
        return fail(CUDA_ERROR_INVALID_IMAGE, "the emulator did not compile this image");
    TRY(open_library(&loaded.library, (const char *)image + sizeof header, header.object_bytes));
    *module = malloc(sizeof loaded);
    if (!*module) {
        dlclose(loaded.library);
        return fail(CUDA_ERROR_OUT_OF_MEMORY, "out of memory");
    }
    *(Module *)*module = loaded;
    return CUDA_SUCCESS;
}

CUresult cuModuleUnload(void *module) {
    Module *loaded = module;
    TRY(require_context_of(loaded->device, "module"));
    while (loaded->functions) {
        Function *first = loaded->functions;
        loaded->functions = first->next;
        free(first);
    }
    dlclose(loaded->library);
    free(loaded);
    return CUDA_SUCCESS;
}

CUresult cuModuleGetFunction(void **function, void *module, const char *name) {
    Module *loaded = module;
    TRY(require_context_of(loaded->device, "module"));
    char symbol[256];
    snprintf(symbol, sizeof symbol, "sw_emulator_kernel_%s", name);
    const sw_emulator_kernel *kernel = dlsym(loaded->library, symbol);
    if (!kernel) return fail(CUDA_ERROR_NOT_FOUND, "no SW_KERNEL is named '%s'", name);

    pthread_mutex_lock(&functions_lock);
    Function *found = loaded->functions;
    while (found && found->kernel != kernel) found = found->next;
    if (!found && (found = malloc(sizeof *found))) {
        *found = (Function){loaded->functions, kernel, loaded->device, SHARED_WITHOUT_OPT_IN};
        loaded->functions = found;
    }
    pthread_mutex_unlock(&functions_lock);
    *function = found;
    return found ? CUDA_SUCCESS : fail(CUDA_ERROR_OUT_OF_MEMORY, "out of memory");
}

CUresult cuFuncSetAttribute(void *function, int attribute, int value) {
    Function *target = function;
    TRY(require_context_of(target->device, "kernel"));
    if (attribute != CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES)
        return fail(CUDA_ERROR_INVALID_VALUE, "function attribute %d is not emulated", attribute);
    if (value < 0 || value > SHARED_PER_BLOCK)
        return fail(CUDA_ERROR_INVALID_VALUE, "no block can have %d bytes of shared memory", value);
    target->most_shared_bytes = (unsigned)value;
    return CUDA_SUCCESS;
}

CUresult cuLaunchKernel(void *function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                        unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                        void *stream, void **parameters, void **extra) {
    const Function *target = function;
    const sw_emulator_kernel *kernel = target->kernel;
    TRY(require_context_of(target->device, "kernel"));
    if (grid_y != 1 || grid_z != 1 || block_y != 1 || block_z != 1 || !parameters || extra ||
        kernel->parameter_bytes > PARAMETER_BYTES)
        return fail(CUDA_ERROR_INVALID_VALUE,
                    "only one dimension and one parameter of up to 32 KB are emulated");
    if (grid_x == 0 || grid_x > INT_MAX)
        return fail(CUDA_ERROR_INVALID_VALUE, "a grid of %u blocks", grid_x);
    if (block_x == 0 || block_x > THREADS_PER_BLOCK || block_x > kernel->most_threads)
        return fail(CUDA_ERROR_INVALID_VALUE, "a block of %u threads, for a kernel bound to %u",
                    block_x, kernel->most_threads);
    if (shared_bytes > target->most_shared_bytes)
        return fail(CUDA_ERROR_INVALID_VALUE, "%u bytes of shared memory, with an opt-in for %u",
                    shared_bytes, target->most_shared_bytes);
    return submit_launch(stream, kernel, parameters[0], grid_x, block_x, shared_bytes);
}
