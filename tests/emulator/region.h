/* Memory between two guard pages, for allocations, shared memory and stacks. The part in use has a
 * red zone of poison bytes on each side, to catch overruns that stop short of a guard page. */
#pragma once
#include <stdbool.h>
#include <stddef.h>

enum { POISON = 0xa5 };

typedef struct {
    unsigned char *begin, *end;
    unsigned char *data; /* The part in use, set by region_place(). */
    size_t bytes;
} Region;

/* Maps enough memory for `bytes` at an alignment of up to 128. False if memory runs out. */
bool region_map(Region *region, size_t bytes);
void region_unmap(const Region *region);
/* Places `bytes` of poisoned data as near the upper guard page as `alignment` allows. */
void region_place(Region *region, size_t bytes, size_t alignment);
/* Whether the red zones are intact. It repairs them, so that a fault is reported only once. */
bool region_check(const Region *region);
