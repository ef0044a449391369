/* What a kernel compiled for the host shares with the emulator that runs it. Both C and C++. */
#pragma once

typedef enum { SW_WARP_SYNC, SW_WARP_SHUFFLE, SW_WARP_BALLOT, SW_WARP_MATCH } sw_warp_operation;

typedef struct {
    unsigned x, y, z;
} sw_emulator_dim;

/* The view of whichever GPU thread is running. */
typedef struct {
    sw_emulator_dim thread_index, block_index, block_size, grid_size;
    unsigned char *shared;
    /* Waits for the block, which must wait on the same source line. Whether any `vote` was set. */
    int (*meet_block)(int line, int vote);
    /* Waits for the lanes of `mask`. A shuffle gives the `value` of lane `source`. */
    unsigned long long (*meet_warp)(sw_warp_operation operation, unsigned mask,
                                    unsigned long long value, unsigned source);
    void (*yield)(void);
    /* Ends the launch if the access reaches outside an allocation. */
    void (*check_access)(const void *at, unsigned long bytes);
} sw_emulator_machine;

/* A module exports one for each kernel, as sw_emulator_kernel_NAME. */
typedef struct {
    void (*run)(const sw_emulator_machine *machine, const void *parameter);
    unsigned parameter_bytes, most_threads;
} sw_emulator_kernel;
