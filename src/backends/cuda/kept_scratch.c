/* Small blocks of scratch that stay with a stream between calls. The pool's allocation and release
 * together take about as long as a launch. A block needs neither: one call holds it while it queues
 * its work, and the stream orders that work before the next holder's. */
#include "backends/cuda/driver.h"
#include "backends/cuda/gpu.h"
#include "base/numbers.h"
#include "base/process.h"

#include <stdatomic.h>

/* The driver does not say when a stream is destroyed, so blocks are never freed. Their sizes are
 * powers of 4, and a GPU's take at most MOST_BYTES, or a quarter of the option `pool_bytes`. */
enum { LEAST_BLOCK = 1 << 20, LARGEST_BLOCK = 16 << 20, MOST_BYTES = 64 << 20, MOST_BLOCKS = 128 };

typedef struct {
    unsigned long long stream_id;
    int device;
    size_t bytes;
    void *memory;
    atomic_bool is_held;
} block;

static block blocks[MOST_BLOCKS];
static atomic_int block_count;

static bool has_space_for(const block *wanted) {
    int64_t pool_bytes = sw_option_value(SW_OPTION_POOL_BYTES);
    int64_t left = pool_bytes ? sw_min(pool_bytes / 4, MOST_BYTES) : MOST_BYTES;
    int count = block_count;
    for (int i = 0; i < count; i++)
        if (blocks[i].device == wanted->device) left -= (int64_t)blocks[i].bytes;
    return count < MOST_BLOCKS && (int64_t)wanted->bytes <= left;
}

/* A block that does not fit among the kept ones is an ordinary allocation. */
static sw_status add_block(sw_session *session, unsigned long long stream_id, size_t bytes,
                           void **data) {
    block added = {stream_id, session->queue.device, LEAST_BLOCK, NULL, true};
    while (added.bytes < bytes) added.bytes *= 4;
    if (!has_space_for(&added) ||
        session->backend->allocate(session, added.bytes, &added.memory) != SW_OK)
        return session->backend->allocate(session, bytes, data);
    sw_lock();
    if (has_space_for(&added)) {
        blocks[block_count] = added;
        block_count++;
    }
    sw_unlock();
    *data = added.memory;
    return SW_OK;
}

/* A graph needs memory of its own, since it may be launched on any stream. Under `small_tiles`,
 * scratch has its exact size, so that tests find an access past its end. */
sw_status sw_cuda_take_scratch(sw_session *session, size_t bytes, void **data) {
    unsigned long long stream_id;
    if (bytes > LARGEST_BLOCK || sw_option_value(SW_OPTION_SMALL_TILES) ||
        sw_cuda_is_capturing(session) ||
        sw_driver.cuStreamGetId(session->queue.stream, &stream_id) != 0)
        return session->backend->allocate(session, bytes, data);
    for (block *each = blocks, *end = blocks + block_count; each < end; each++) {
        if (each->stream_id != stream_id || each->device != session->queue.device ||
            each->bytes < bytes || atomic_exchange(&each->is_held, true))
            continue;
        *data = each->memory;
        return SW_OK;
    }
    return add_block(session, stream_id, bytes, data);
}

sw_status sw_cuda_give_back_scratch(sw_session *session, void *data) {
    for (block *each = blocks, *end = blocks + block_count; each < end; each++) {
        if (each->memory != data) continue;
        each->is_held = false;
        return SW_OK;
    }
    return session->backend->release(session, data);
}
