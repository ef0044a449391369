/* Runs a grid's threads as fibers, in a seeded random order.
 *
 * Each turn takes a random warp of a random resident block, and runs its lanes in random order
 * until all wait at a block barrier or one yields. Warps thus drift as far apart as the barriers
 * allow, which exposes a missing one. Blocks have random speeds, so later ones overtake earlier. */
#include "emulator.h"
#include "fiber.h"
#include "traps.h"
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_BLOCKS = MULTIPROCESSORS * BLOCKS_PER_MULTIPROCESSOR,
    MOST_WARPS = MULTIPROCESSORS * THREADS_PER_MULTIPROCESSOR / WARP_SIZE,
    SHARED_ALIGNMENT = 128,
    SHARED_KEPT_BY_SYSTEM = SHARED_PER_MULTIPROCESSOR - SHARED_PER_BLOCK,
    SLOWEST_PACE = 16,
    SWITCHES_PER_TURN = 4096,
    /* This many yields, with no thread ending and no block making progress, count as a deadlock. */
    MOST_IDLE_YIELDS = 1 << 20,
};

typedef struct {
    Fiber fiber;
    sw_warp_operation operation;
    unsigned mask, source;
    unsigned long long value, result;
} Lane;

/* Masks of the lanes that have not exited, that can run, and that wait in a warp operation. Any
 * other live lane waits at a block barrier. */
typedef struct {
    unsigned live, ready, meeting;
    Lane lanes[WARP_SIZE];
} Warp;

typedef struct {
    unsigned index;
    unsigned pace; /* The block takes one in this many of the turns that it is offered. */
    unsigned live_threads, arrived_threads;
    int barrier_line;
    bool vote, agreed_vote;
    bool yielded; /* Some thread has yielded since the last barrier. */
    Warp *warps;
    Region shared;
} Block;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Block blocks[MOST_BLOCKS];
static Warp warps[MOST_WARPS];
static Fiber scheduler;
static sw_emulator_machine machine;
static _Alignas(128) unsigned char parameter_copy[PARAMETER_BYTES];

static struct {
    const sw_emulator_kernel *kernel;
    unsigned warps_per_block, shared_bytes, next_block, idle_yields;
    uint64_t random;
    CUresult error;
    /* The block, warp and lane that are running. */
    Block *block;
    Warp *warp;
    unsigned lane, switches_left;
} grid;

static unsigned random_below(unsigned limit) {
    grid.random = grid.random * 6364136223846793005ULL + 1442695040888963407ULL;
    return (unsigned)((grid.random >> 32) * limit >> 32);
}

static unsigned lowest_bit(unsigned mask) { return (unsigned)__builtin_ctz(mask); }

static unsigned random_bit(unsigned mask) {
    unsigned onward = mask & ~0U << random_below(WARP_SIZE);
    return lowest_bit(onward ? onward : mask);
}

/* ---- On a GPU thread's fiber ---- */

static void suspend(void) { fiber_switch(&grid.warp->lanes[grid.lane].fiber, &scheduler); }

/* Fails the launch from within a thread. It never returns, since no fiber of the launch runs
 * again. */
static void abandon_launch(CUresult error, const char *what) {
    grid.error = fail(error, "%s in thread %u of block %u", what, machine.thread_index.x,
                      machine.block_index.x);
    suspend();
}

static void release_block_if_complete(Block *block) {
    if (block->arrived_threads < block->live_threads) return;
    for (unsigned i = 0; i < grid.warps_per_block; i++)
        block->warps[i].ready = block->warps[i].live;
    if (!block->yielded) grid.idle_yields = 0;
    block->agreed_vote = block->vote;
    block->arrived_threads = 0;
    block->vote = block->yielded = false;
}

static int meet_block(int line, int vote) {
    Block *block = grid.block;
    if (block->arrived_threads++ && block->barrier_line != line) {
        grid.error = fail(CUDA_ERROR_LAUNCH_FAILED, "divergent barriers on lines %d and %d",
                          block->barrier_line, line);
        suspend();
    }
    block->barrier_line = line;
    block->vote |= vote != 0;
    grid.warp->ready &= ~(1U << grid.lane);
    release_block_if_complete(block);
    suspend();
    return block->agreed_vote;
}

static unsigned lanes_holding(const Warp *warp, unsigned members, unsigned long long value) {
    unsigned lanes = 0;
    for (unsigned rest = members; rest; rest &= rest - 1)
        lanes |= (unsigned)(warp->lanes[lowest_bit(rest)].value == value) << lowest_bit(rest);
    return lanes;
}

/* Completes the warp operation that `leader` waits in, if every live lane of its mask waits in the
 * same one. */
static void release_lanes_if_complete(Warp *warp, const Lane *leader) {
    unsigned members = leader->mask & warp->live, ballot = 0;
    if (members & ~warp->meeting) return;
    for (unsigned rest = members; rest; rest &= rest - 1) {
        const Lane *lane = &warp->lanes[lowest_bit(rest)];
        if (lane->mask != leader->mask || lane->operation != leader->operation) return;
        ballot |= (unsigned)(lane->value & 1) << lowest_bit(rest);
    }
    for (unsigned rest = members; rest; rest &= rest - 1) {
        Lane *lane = &warp->lanes[lowest_bit(rest)];
        lane->result = lane->operation == SW_WARP_BALLOT ? ballot
                       : lane->operation == SW_WARP_MATCH
                           ? lanes_holding(warp, members, lane->value)
                       : members >> lane->source & 1 ? warp->lanes[lane->source].value
                                                     : POISON * 0x0101010101010101ULL;
    }
    warp->meeting &= ~members;
    warp->ready |= members;
}

static unsigned long long meet_warp(sw_warp_operation operation, unsigned mask,
                                    unsigned long long value, unsigned source) {
    Warp *warp = grid.warp;
    Lane *lane = &warp->lanes[grid.lane];
    unsigned bit = 1U << grid.lane;
    if (!(mask & bit)) abandon_launch(CUDA_ERROR_LAUNCH_FAILED, "a mask without the calling lane");
    lane->operation = operation;
    lane->mask = mask;
    lane->value = value;
    lane->source = source;
    warp->ready &= ~bit;
    warp->meeting |= bit;
    release_lanes_if_complete(warp, lane);
    suspend();
    return lane->result;
}

static void yield(void) {
    if (++grid.idle_yields > MOST_IDLE_YIELDS)
        abandon_launch(CUDA_ERROR_LAUNCH_FAILED, "deadlock: an endless wait");
    grid.block->yielded = true;
    grid.switches_left = 0;
    suspend();
}

static void run_thread(void) {
    grid.kernel->run(&machine, parameter_copy);
    Warp *warp = grid.warp;
    warp->live &= ~(1U << grid.lane);
    warp->ready &= warp->live;
    for (unsigned rest = warp->meeting; rest; rest &= rest - 1)
        release_lanes_if_complete(warp, &warp->lanes[lowest_bit(rest)]);
    grid.block->live_threads--;
    release_block_if_complete(grid.block);
    grid.idle_yields = 0;
    suspend();
}

/* ---- On the caller's stack ---- */

static CUresult start_next_block(Block *block) {
    if (!block->shared.begin && !region_map(&block->shared, SHARED_PER_BLOCK))
        return fail(CUDA_ERROR_OUT_OF_MEMORY, "out of memory for a block");
    region_place(&block->shared, grid.shared_bytes, SHARED_ALIGNMENT);
    *block = (Block){.index = grid.next_block++,
                     .pace = 1 + random_below(SLOWEST_PACE),
                     .live_threads = machine.block_size.x,
                     .warps = &warps[(block - blocks) * grid.warps_per_block],
                     .shared = block->shared};
    for (unsigned thread = 0; thread < block->live_threads; thread++) {
        Warp *warp = &block->warps[thread / WARP_SIZE];
        unsigned lane = thread % WARP_SIZE;
        if (!fiber_start(&warp->lanes[lane].fiber, run_thread))
            return fail(CUDA_ERROR_OUT_OF_MEMORY, "out of memory for a thread");
        warp->live = warp->ready = (2U << lane) - 1;
        warp->meeting = 0;
    }
    return CUDA_SUCCESS;
}

static CUresult run_turn(Block *block) {
    unsigned ready_warps = 0;
    for (unsigned i = 0; i < grid.warps_per_block; i++)
        if (block->warps[i].ready) ready_warps |= 1U << i;
    if (!ready_warps)
        return fail(CUDA_ERROR_LAUNCH_FAILED,
                    "deadlock: the threads of block %u wait in different barriers or shuffles",
                    block->index);
    for (unsigned skip = random_below((unsigned)__builtin_popcount(ready_warps)); skip; skip--)
        ready_warps &= ready_warps - 1;
    unsigned warp_index = lowest_bit(ready_warps);
    grid.block = block;
    grid.warp = &block->warps[warp_index];
    machine.block_index.x = block->index;
    machine.shared = block->shared.data;
    for (grid.switches_left = SWITCHES_PER_TURN; grid.switches_left-- && grid.warp->ready;) {
        grid.lane = random_bit(grid.warp->ready);
        machine.thread_index.x = warp_index * WARP_SIZE + grid.lane;
        fiber_switch(&scheduler, &grid.warp->lanes[grid.lane].fiber);
        TRY(grid.error);
    }
    return CUDA_SUCCESS;
}

static unsigned smaller(unsigned a, unsigned b) { return a < b ? a : b; }

static unsigned most_resident_blocks(void) {
    unsigned by_threads = THREADS_PER_MULTIPROCESSOR / WARP_SIZE / grid.warps_per_block;
    unsigned by_shared = SHARED_PER_MULTIPROCESSOR / (grid.shared_bytes + SHARED_KEPT_BY_SYSTEM);
    return MULTIPROCESSORS * smaller(BLOCKS_PER_MULTIPROCESSOR, smaller(by_threads, by_shared));
}

static CUresult run_blocks(void) {
    Block *resident[MOST_BLOCKS] = {0};
    unsigned count = smaller(machine.grid_size.x, most_resident_blocks());
    for (unsigned i = 0; i < count; i++) TRY(start_next_block(resident[i] = &blocks[i]));
    while (count) {
        unsigned slot = random_below(count);
        Block *block = resident[slot];
        if (random_below(block->pace)) continue;
        TRY(run_turn(block));
        if (block->live_threads) continue;
        if (!region_check(&block->shared))
            return fail(CUDA_ERROR_ILLEGAL_ADDRESS,
                        "a write outside the %u bytes of shared memory of block %u",
                        grid.shared_bytes, block->index);
        if (grid.next_block < machine.grid_size.x)
            TRY(start_next_block(block));
        else
            resident[slot] = resident[--count];
    }
    return CUDA_SUCCESS;
}

/* The generator is seeded only once, so a repeated launch gets another order. */
static void seed_once(void) {
    static bool seeded;
    const char *seed = seeded ? NULL : getenv("SWATH_EMULATOR_SEED");
    if (seed) grid.random = strtoull(seed, NULL, 0);
    seeded = true;
}

static void check_access(const void *at, unsigned long bytes) {
    if (reaches_red_zone(at, bytes)) raise(SIGSEGV);
}

CUresult run_grid(const sw_emulator_kernel *kernel, const void *parameter, unsigned block_count,
                  unsigned threads, unsigned shared_bytes) {
    pthread_mutex_lock(&lock);
    seed_once();
    memcpy(parameter_copy, parameter, kernel->parameter_bytes);
    machine = (sw_emulator_machine){.block_size = {threads, 1, 1},
                                    .grid_size = {block_count, 1, 1},
                                    .meet_block = meet_block,
                                    .meet_warp = meet_warp,
                                    .yield = yield,
                                    .check_access = check_access};
    grid.kernel = kernel;
    grid.warps_per_block = (threads + WARP_SIZE - 1) / WARP_SIZE;
    grid.shared_bytes = shared_bytes;
    grid.next_block = grid.idle_yields = 0;
    grid.error = CUDA_SUCCESS;
    traps_catch(abandon_launch);
    CUresult result = run_blocks();
    traps_release();
    CUresult zones = check_red_zones();
    pthread_mutex_unlock(&lock);
    return zones != CUDA_SUCCESS ? zones : result;
}
