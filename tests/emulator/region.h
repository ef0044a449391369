/* Memory between two guard pages, for allocations, shared memory and stacks. */
#pragma once
#include <stdbool.h>
#include <stddef.h>

enum { POISON = 0xa5 };

typedef struct {
    unsigned char *begin, *end;
    unsigned char *data; /* The part in use, set by region_place(). */
    size_t bytes;
} Region;

/* Makes room for `bytes` at an alignment of up to 128. False if the system has no memory. */
bool region_map(Region *region, size_t bytes);
void region_unmap(const Region *region);
/* Puts `bytes` of poison as near the upper guard page as `alignment` allows, between red zones. */
void region_place(Region *region, size_t bytes, size_t alignment);
/* Whether the red zones are as they were. Repairs them, so that a fault is reported once. */
bool region_check(const Region *region);
