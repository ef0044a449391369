/* Maps memory between guard pages, and fills and checks its red zones. */
#include "region.h"
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { RED_ZONE = 128 };

static size_t page_size(void) { return (size_t)sysconf(_SC_PAGESIZE); }

static size_t round_up(size_t n, size_t step) { return (n + step - 1) / step * step; }

bool region_map(Region *region, size_t bytes) {
    size_t page = page_size(), usable = round_up(bytes + RED_ZONE, page);
    unsigned char *base = mmap(NULL, usable + 2 * page, PROT_NONE,
                               MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (base == MAP_FAILED) return false;
    Region mapped = {.begin = base + page, .end = base + page + usable};
    if (mprotect(mapped.begin, usable, PROT_READ | PROT_WRITE) != 0) {
        region_unmap(&mapped);
        return false;
    }
    *region = mapped;
    return true;
}

void region_unmap(const Region *region) {
    munmap(region->begin - page_size(), (size_t)(region->end - region->begin) + 2 * page_size());
}

void region_place(Region *region, size_t bytes, size_t alignment) {
    size_t padded = round_up(bytes, alignment);
    region->data = region->end - padded;
    region->bytes = bytes;
    memset(region->data - RED_ZONE, POISON, RED_ZONE + padded);
}

static bool check_zone(unsigned char *begin, const unsigned char *end) {
    unsigned char changed = 0;
    for (const unsigned char *at = begin; at < end; at++) changed |= *at ^ POISON;
    if (changed) memset(begin, POISON, (size_t)(end - begin));
    return !changed;
}

bool region_check(const Region *region) {
    bool below = check_zone(region->data - RED_ZONE, region->data);
    bool above = check_zone(region->data + region->bytes, region->end);
    return below && above;
}
