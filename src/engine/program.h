/* Compiled programs, and the cache of them in memory. */
#pragma once
#include "engine/family.h"

#include <stdatomic.h>

/* What a program's kernels may report in the error word. sw_check_indices() waits for the kernels
 * of a call only if its faults are awaited. */
typedef enum { SW_NO_FAULTS, SW_UNAWAITED_FAULTS, SW_AWAITED_FAULTS } sw_fault_kind;

typedef struct sw_program {
    sw_recipe recipe;
    sw_fault_kind faults;
    uint64_t fingerprint; /* Of the composition that it was built from. */
    sw_module module;
    int device;
    atomic_bool pinned; /* A CUDA graph may launch it at any time. */

    atomic_int users;
    uint64_t hash, last_use;
    struct sw_program *next_in_bucket;
    size_t key_size;
    char key[];
} sw_program;

/* The cached program for the key, or NULL. It stays loaded until sw_release_program(). */
sw_program *sw_find_program(const sw_buffer *key);
/* Compiles, loads and caches a program, which then stays loaded until sw_release_program(). */
struct sw_composition;
sw_status sw_build_program(sw_session *session, const sw_buffer *key,
                           const struct sw_composition *composition, sw_program **result);
void sw_release_program(sw_program *program);

/* Appends all of the source: its text, and the modules that are linked to it. */
void sw_append_source(sw_buffer *to, const sw_source *source);
/* From the disk cache or the compiler. The session need not have been entered. */
sw_status sw_make_binary(sw_session *session, const sw_source *source, sw_buffer *binary);
