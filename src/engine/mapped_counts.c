/* One page of mapped memory serves all threads, with a bit for each call's part that is in use. */
#include "engine/mapped_counts.h"
#include "backends/backend.h"

#include <pthread.h>
#include <stdatomic.h>

enum { PARTS = 64, PAGE_BYTES = sizeof(int64_t) * PARTS * SW_MAX_RESULTS };

static int64_t *_Atomic page;
static _Atomic uint64_t in_use;

/* A forked child does not have its parent's mapped memory. */
static void forget_page(void) {
    page = NULL;
    in_use = 0;
}

__attribute__((constructor)) static void watch_forks(void) {
    pthread_atfork(NULL, NULL, forget_page);
}

/* Of threads that race here, all but one waste their page. */
static bool map_page(sw_queue queue) {
    sw_session session;
    void *made = NULL;
    if (sw_enter(&session, queue) != SW_OK) return false;
    bool is_made = session.backend->allocate_mapped(PAGE_BYTES, &made) == SW_OK;
    sw_leave(&session);
    if (is_made) atomic_compare_exchange_strong(&page, &(int64_t *){NULL}, made);
    return is_made;
}

int64_t *sw_take_mapped_counts(sw_queue queue) {
    if (queue.device == SW_CPU || (!page && !map_page(queue))) return NULL;
    for (uint64_t used = in_use; ~used;) {
        int64_t part = __builtin_ctzll(~used);
        if (atomic_compare_exchange_weak(&in_use, &used, used | 1ULL << part))
            return page + part * SW_MAX_RESULTS;
    }
    return NULL;
}

void sw_give_back_mapped_counts(const int64_t *counts) {
    in_use &= ~(1ULL << (counts - page) / SW_MAX_RESULTS);
}

bool sw_are_mapped_counts(const void *data) {
    return page && (uintptr_t)data - (uintptr_t)page < PAGE_BYTES;
}
