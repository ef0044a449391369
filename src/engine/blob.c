#include "engine/blob.h"
#include "base/hash.h"
#include "emit/embedded.h"
#include "engine/program.h"

#include <inttypes.h>

#define MAGIC "swathaot"

/* A blob is this, the label with its zero byte, and the programs. Every version of swath must keep
 * the first four fields, so that it can tell damage from another version. */
typedef struct {
    char magic[8];
    uint64_t size;
    uint64_t checksum; /* Of all that follows it. */
    char version[32];
    uint64_t kernels; /* The hash of their sources, which tells builds of one version apart. */
} header;

enum { CHECKED_FROM = offsetof(header, version) };

/* A program is this, its source, and its binary. */
typedef struct {
    int32_t architecture, shared_per_block, shared_per_multiprocessor, l2_bytes;
    uint64_t source_size, binary_size;
} program_header;

typedef struct {
    program_header head;
    const char *source, *binary;
} program;

/* Takes the first program off `rest`, if a whole one is there. */
static bool take_program(sw_code *rest, program *taken) {
    if (rest->size < sizeof taken->head) return false;
    memcpy(&taken->head, rest->data, sizeof taken->head);
    size_t left = rest->size - sizeof taken->head;
    size_t source_size = taken->head.source_size, binary_size = taken->head.binary_size;
    if (source_size > left || binary_size > left - source_size) return false;
    taken->source = (const char *)rest->data + sizeof taken->head;
    taken->binary = taken->source + source_size;
    *rest = (sw_code){taken->binary + binary_size, left - source_size - binary_size};
    return true;
}

/* With no `source`, any program for the architecture. */
static bool find_program(sw_code programs, int architecture, const sw_buffer *source,
                         program *found) {
    while (take_program(&programs, found))
        if (found->head.architecture == architecture &&
            (!source || (found->head.source_size == source->size &&
                         memcmp(found->source, source->data, source->size) == 0)))
            return true;
    return false;
}

static uint64_t hash_of_kernels(void) {
    uint64_t hash = 0;
    for (const sw_embedded_file *file = sw_embedded_files; file->name; file++)
        hash = sw_hash(file->text, strlen(file->text), hash);
    return hash;
}

/* ---- Writing ---- */

bool sw_has_program(const sw_buffer *programs, int architecture, const sw_buffer *source) {
    program found;
    return find_program((sw_code){programs->data, programs->size}, architecture, source, &found);
}

void sw_add_program(sw_buffer *programs, int architecture, const sw_limits *limits,
                    const sw_buffer *source, const sw_buffer *binary) {
    program_header head = {architecture,
                           limits->shared_per_block,
                           limits->shared_per_multiprocessor,
                           limits->l2_bytes,
                           source->size,
                           binary->size};
    sw_buffer_append(programs, &head, sizeof head);
    sw_buffer_append(programs, source->data, source->size);
    sw_buffer_append(programs, binary->data, binary->size);
}

void sw_seal_blob(const sw_buffer *programs, const char *label, sw_buffer *blob) {
    header head = {.version = SW_VERSION, .kernels = hash_of_kernels()};
    memcpy(head.magic, MAGIC, sizeof head.magic);
    sw_buffer_append(blob, &head, sizeof head);
    sw_buffer_append(blob, label, strlen(label) + 1);
    sw_buffer_append(blob, programs->data, programs->size);
    if (blob->failed) return;
    head.size = blob->size;
    head.checksum = sw_hash(blob->data + CHECKED_FROM, blob->size - CHECKED_FROM, 0);
    memcpy(blob->data, &head, sizeof head);
}

/* ---- Reading ---- */

static sw_status check_header(const char *data, size_t size, header *head) {
    if (!data || size < sizeof head->magic || memcmp(data, MAGIC, sizeof head->magic) != 0)
        return sw_fail(SW_ERROR_VALUE, "these %zu bytes are not a blob that swath serialized",
                       size);
    if (size < sizeof *head)
        return sw_fail(SW_ERROR_VALUE, "the blob is damaged: it ends after %zu bytes", size);
    memcpy(head, data, sizeof *head);
    if (head->size != size)
        return sw_fail(SW_ERROR_VALUE,
                       "the blob is damaged: it should have %" PRIu64 " bytes, but has %zu",
                       head->size, size);
    if (head->checksum != sw_hash(data + CHECKED_FROM, size - CHECKED_FROM, 0))
        return sw_fail(SW_ERROR_VALUE, "the blob is damaged: its checksum does not match");
    if (strncmp(head->version, SW_VERSION, sizeof head->version) != 0)
        return sw_fail(SW_ERROR_VALUE,
                       "the blob is from swath %.32s, and this is %s. Build it again.",
                       head->version, SW_VERSION);
    if (head->kernels != hash_of_kernels())
        return sw_fail(SW_ERROR_VALUE,
                       "the blob is from a build of swath %s with other kernels. Build it again.",
                       SW_VERSION);
    return SW_OK;
}

/* The programs of one architecture are adjacent. */
static bool describe(const char *label, size_t size, sw_blob *blob) {
    size_t label_size = strnlen(label, size) + 1;
    if (label_size > size) return false;
    blob->label = label;
    sw_code rest = blob->programs = (sw_code){label + label_size, size - label_size};
    int latest = 0;
    for (program each; take_program(&rest, &each); latest = each.head.architecture) {
        if (each.head.architecture == latest) continue;
        if (blob->architecture_count == SW_MAX_ARCHITECTURES) return false;
        blob->architectures[blob->architecture_count++] = each.head.architecture;
    }
    return rest.size == 0;
}

sw_status sw_deserialize(const void *data, size_t size, sw_blob *blob) {
    if (!blob) return sw_fail(SW_ERROR_VALUE, "deserialize: argument 'blob' is NULL");
    *blob = (sw_blob){0};
    header head = {0};
    sw_status status = check_header(data, size, &head);
    if (status != SW_OK) return sw_fail(status, "deserialize: %s", sw_last_error());
    sw_blob described = {.checksum = head.checksum};
    if (!describe((const char *)data + sizeof head, size - sizeof head, &described))
        return sw_fail(SW_ERROR_VALUE, "deserialize: the blob is damaged: its parts do not add up");
    *blob = described;
    return SW_OK;
}

static sw_status refuse_architecture(const sw_blob *blob, int architecture) {
    sw_set_message("the blob was built for%s", blob->architecture_count ? "" : " no GPU");
    for (int i = 0; i < blob->architecture_count; i++)
        sw_set_message("%s%s sm_%d", sw_last_error(), i ? "," : "", blob->architectures[i]);
    return sw_fail(SW_ERROR_DEVICE,
                   "%s, but this GPU is sm_%d. Build it for compute capability %d.%d too.",
                   sw_last_error(), architecture, architecture / 10, architecture % 10);
}

sw_status sw_blob_limits(const sw_blob *blob, int architecture, sw_limits *limits) {
    program any;
    if (!find_program(blob->programs, architecture, NULL, &any))
        return refuse_architecture(blob, architecture);
    if (any.head.shared_per_block > limits->shared_per_block ||
        any.head.shared_per_multiprocessor > limits->shared_per_multiprocessor)
        return sw_fail(SW_ERROR_DEVICE,
                       "the blob was built for %d bytes of shared memory, but this GPU has %d",
                       any.head.shared_per_multiprocessor, limits->shared_per_multiprocessor);
    /* Only planners use the number of multiprocessors, so that stays the device's. */
    limits->shared_per_block = any.head.shared_per_block;
    limits->shared_per_multiprocessor = any.head.shared_per_multiprocessor;
    limits->l2_bytes = any.head.l2_bytes;
    return SW_OK;
}

sw_status sw_blob_binary(const sw_blob *blob, int architecture, const sw_source *source,
                         sw_buffer *binary) {
    sw_buffer whole = {0};
    program found;
    sw_append_source(&whole, source);
    bool failed = whole.failed;
    bool is_there = !failed && find_program(blob->programs, architecture, &whole, &found);
    sw_buffer_free(&whole);
    if (is_there) sw_buffer_append(binary, found.binary, found.head.binary_size);
    if (failed || binary->failed) return sw_fail_for_memory();
    if (is_there) return SW_OK;
    return sw_fail(
        SW_ERROR_VALUE,
        "the blob has no kernel for this call. The types, the operators' code and the nesting of "
        "the sequences must be those that it was built with, and so must the arrays' strides and "
        "alignment.");
}
