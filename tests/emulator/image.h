/* What the emulator has in place of a cubin: this header, then a shared object's bytes. */
#pragma once
#include <stdint.h>

#define IMAGE_MAGIC "swathemu"

typedef struct {
    char magic[8];
    uint64_t object_bytes;
} ImageHeader;
