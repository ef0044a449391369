/* The emulator's stand-ins for binaries. Its cubin is an ImageHeader, and then a shared object. */
#pragma once
#include <stdint.h>
#include <string.h>

#define IMAGE_MAGIC "swathemu"

typedef struct {
    char magic[8];
    uint64_t object_bytes;
} ImageHeader;

static inline void write_image(char *image, const char *object, size_t object_bytes) {
    ImageHeader header = {.object_bytes = object_bytes};
    memcpy(header.magic, IMAGE_MAGIC, sizeof header.magic);
    memcpy(image, &header, sizeof header);
    memcpy(image + sizeof header, object, object_bytes);
}

/* The emulator's LTO-IR is this line, and then the source with its zero byte. */
#define LTOIR_MAGIC "// swath's emulated LTO-IR\n"
