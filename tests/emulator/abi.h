/* The interface between the emulator and a kernel that is compiled for the host. It is both C and
 * C++. */
#pragma once

typedef enum { SW_WARP_SYNC, SW_WARP_SHUFFLE, SW_WARP_BALLOT, SW_WARP_MATCH } sw_warp_operation;

typedef struct {
    unsigned x, y, z;
} sw_emulator_dim;

/* The emulator's services, and the CUDA built-in variables of whichever GPU thread is running. */
typedef struct {
    sw_emulator_dim thread_index, block_index, block_size, grid_size;
    unsigned char *shared;
    /* A block barrier. All threads must reach it on the same source line. Returns whether any of
     * them set `vote`. */
    int (*meet_block)(int line, int vote);
    /* A warp operation, which waits for the lanes of `mask`. A shuffle returns the `value` of the
     * lane `source`, and a ballot or match returns a mask. */
    unsigned long long (*meet_warp)(sw_warp_operation operation, unsigned mask,
                                    unsigned long long value, unsigned source);
    /* Lets other warps and blocks run. */
    void (*yield)(void);
    /* Ends the launch if the access reaches outside an allocation. */
    void (*check_access)(const void *at, unsigned long bytes);
} sw_emulator_machine;

/* A kernel's entry point and limits. A module exports one as sw_emulator_kernel_NAME. */
typedef struct {
    void (*run)(const sw_emulator_machine *machine, const void *parameter);
    unsigned parameter_bytes, most_threads;
} sw_emulator_kernel;
