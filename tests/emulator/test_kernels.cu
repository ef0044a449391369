// Correct and faulty kernels for test_emulator.c.
struct sw_launch {
    unsigned *data;
    unsigned argument;
};

#ifdef SW_EMULATOR
#define SHARED_WORDS auto *shared = reinterpret_cast<unsigned *>(sw_emulator_shared())
#else
#define SW_KERNEL(name, threads)                                                                   \
    extern "C" __global__ void __launch_bounds__(threads)                                          \
        name(const __grid_constant__ sw_launch launch)
#define SHARED_WORDS extern __shared__ unsigned shared[]
static __device__ void sw_emulator_yield() {}
#endif

// Reverses the threads' indices through shared memory. It omits the barrier if the argument is 0.
SW_KERNEL(mirror, 128) {
    SHARED_WORDS;
    shared[threadIdx.x] = threadIdx.x;
    if (launch.argument) __syncthreads();
    launch.data[threadIdx.x] = shared[blockDim.x - 1 - threadIdx.x];
}

// Each thread stores a bit for each built-in that gave a wrong answer.
SW_KERNEL(builtins, 128) {
    unsigned me = threadIdx.x, lane = me % 32, half = lane < 16 ? 0xffff : 0xffff0000;
    bool right[] = {
        __shfl_sync(~0U, me, 35) == me - lane + 3,
        __shfl_sync(half, me * 0.5, 1, 16) == (me - me % 16 + 1) * 0.5,
        __shfl_up_sync(~0U, me, 2) == (lane < 2 ? me : me - 2),
        __shfl_down_sync(~0U, me, 3, 8) == (me % 8 > 4 ? me : me + 3),
        __shfl_xor_sync(~0U, me, 5) == (me ^ 5),
        __ballot_sync(~0U, lane % 2) == 0xaaaaaaaa,
        __any_sync(half, lane == 3) == (lane < 16),
        __all_sync(half, lane != 3) == (lane >= 16),
        __syncthreads_or(me == 77) != 0,
        __syncthreads_or(0) == 0,
        __syncthreads_and(me != 77) == 0 && __syncthreads_and(1) != 0,
        __match_any_sync(~0U, lane / 8) == 0xffU << lane / 8 * 8,
        __byte_perm(0x33221100, 0x77665544, 0x1742) == 0x11774422,
        __funnelshift_r(0x33221100, 0x77665544, 40) == 0x44332211,
        __clz(0) == 32 && __ffs(8) == 4 && __popc(7) == 3,
        sqrtf(static_cast<float>(me * me)) == static_cast<float>(me),
        isnan(__int_as_float(0x7fc00000)),
    };
    launch.data[me] = 0;
    for (unsigned i = 0; i < sizeof right; i++) launch.data[me] |= !right[i] << i;
    if (lane >= 5) return;
    if (__ballot_sync(~0U, 1) != 31) launch.data[me] = ~0U;
    __syncthreads();
}

// Block i stores i + 1 in data[i + 1] once block i - 1 has stored. data[0] counts the waits.
SW_KERNEL(chain, 64) {
    volatile unsigned *data = launch.data;
    if (threadIdx.x != 0) return;
    while (blockIdx.x != 0 && data[blockIdx.x] == 0) {
        atomicAdd(launch.data, 1);
        sw_emulator_yield();
    }
    data[blockIdx.x + 1] = blockIdx.x + 1;
}

SW_KERNEL(wait_forever, 64) {
    while (!__syncthreads_or(*static_cast<volatile unsigned *>(launch.data) == 1))
        sw_emulator_yield();
}

SW_KERNEL(divergent_barriers, 64) {
    if (threadIdx.x < 32) __syncthreads();
    if (threadIdx.x >= 32) __syncthreads();
}

SW_KERNEL(divergent_shuffle, 64) {
    if (threadIdx.x != 0) launch.data[0] = __shfl_sync(~0U, 1, 0);
    __syncthreads();
}

SW_KERNEL(store_global, 1) { launch.data[static_cast<int>(launch.argument)] = 1; }

SW_KERNEL(store_shared, 1) {
    SHARED_WORDS;
    shared[launch.argument] = 1;
}

SW_KERNEL(copy_vector, 1) {
    struct alignas(16) Vector {
        unsigned word[4];
    };
    *reinterpret_cast<Vector *>(launch.data) =
        *reinterpret_cast<const Vector *>(launch.data + launch.argument);
}
