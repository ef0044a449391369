#include "engine/builder.h"
#include "base/numbers.h"
#include "engine/blob.h"
#include "engine/call.h"

typedef struct sw_builder {
    int architecture;
    sw_limits limits;
    sw_buffer programs;
    int64_t additions; /* For this architecture, new or not. */
    sw_buffer lengths; /* The int64_t lengths to try, which grow as calls name their thresholds. */
} sw_builder;

static int64_t *lengths_of(const sw_builder *builder) { return (int64_t *)builder->lengths.data; }
static size_t length_count(const sw_builder *builder) {
    return builder->lengths.size / sizeof(int64_t);
}

static void add_length(sw_builder *builder, int64_t length) {
    for (size_t i = 0; i < length_count(builder); i++)
        if (lengths_of(builder)[i] == length) return;
    sw_buffer_word(&builder->lengths, (uint64_t)length);
}

bool sw_reaches(const sw_queue *queue, int64_t length, int64_t threshold) {
    if (queue->builder) add_length(queue->builder, threshold);
    return length >= threshold;
}

/* Proxies lie from here up to twice this, where no memory does, nor a composite's arrays. */
#define SW_FIRST_PROXY ((uintptr_t)1 << 59)

bool sw_is_proxy(const void *address) {
    return (uintptr_t)address - SW_FIRST_PROXY < SW_FIRST_PROXY;
}

sw_iter sw_proxy(const sw_type *type, int64_t count) {
    /* Proxies take turns at places that hold the longest array, so that those of a call are apart.
     */
    enum { PLACE_BITS = 50, PLACES = SW_FIRST_PROXY >> PLACE_BITS };
    static atomic_uint made;
    uintptr_t place = made++ % PLACES;
    return sw_array((void *)(SW_FIRST_PROXY + (place << PLACE_BITS)), type, count);
}

sw_session sw_building_session(sw_queue queue) {
    return (sw_session){.backend = &sw_gpu_backend,
                        .queue = queue,
                        .limits = &queue.builder->limits,
                        .architecture = queue.builder->architecture};
}

sw_status sw_builder_add(sw_session *session, const sw_source *source) {
    sw_builder *builder = session->queue.builder;
    sw_buffer whole = {0}, binary = {0};
    sw_append_source(&whole, source);
    sw_status status = whole.failed ? sw_fail_for_memory() : SW_OK;
    if (status == SW_OK && !sw_has_program(&builder->programs, builder->architecture, &whole)) {
        status = sw_make_binary(session, source, &binary);
        if (status == SW_OK)
            sw_add_program(&builder->programs, builder->architecture, &builder->limits, &whole,
                           &binary);
    }
    builder->additions += status == SW_OK;
    sw_buffer_free(&whole);
    sw_buffer_free(&binary);
    return builder->programs.failed ? sw_fail_for_memory() : status;
}

/* Makes the calls with each pair of lengths. Only the first pair must suit them: a length of 0,
 * say, may be an error that the blob's user will meet as well. */
static sw_status build_every_length(const sw_build *build, sw_builder *builder) {
    enum { USUAL_LENGTH = 100 };
    const sw_queue queue = {.builder = builder};
    add_length(builder, USUAL_LENGTH), add_length(builder, 0), add_length(builder, 1);
    SW_TRY(build->calls(queue, USUAL_LENGTH, USUAL_LENGTH, build->context));
    if (!builder->additions)
        return sw_fail(SW_ERROR_VALUE, "serialize: no algorithm was called on the build's queue");
    for (size_t i = 1; i < length_count(builder); i++)
        for (size_t k = 0; k <= 2 * i; k++) {
            int64_t pair[] = {lengths_of(builder)[i], lengths_of(builder)[k / 2]};
            sw_status status = build->calls(queue, pair[k % 2], pair[1 - k % 2], build->context);
            if (status != SW_ERROR_TYPE && status != SW_ERROR_VALUE) SW_TRY(status);
        }
    return builder->lengths.failed ? sw_fail_for_memory() : SW_OK;
}

static sw_status check_build(const sw_build *build) {
    if (!build->architectures || build->architecture_count < 1 ||
        build->architecture_count > SW_MAX_ARCHITECTURES)
        return sw_fail(SW_ERROR_VALUE, "serialize: expected 1 to %d architectures, got %d",
                       SW_MAX_ARCHITECTURES, build->architectures ? build->architecture_count : 0);
    for (int i = 0; i < build->architecture_count; i++)
        if (build->architectures[i] < SW_OLDEST_ARCHITECTURE)
            return sw_fail(SW_ERROR_VALUE, "serialize: swath needs sm_%d or later, got sm_%d",
                           SW_OLDEST_ARCHITECTURE, build->architectures[i]);
    return SW_OK;
}

sw_status sw_serialize(const sw_build *build, void **data, size_t *size) {
    if (!build || !build->calls || !data || !size)
        return sw_fail(SW_ERROR_VALUE, "serialize: the build, its calls, 'data' or 'size' is NULL");
    *data = NULL, *size = 0;
    sw_status status = check_build(build);
    sw_builder builder = {0};
    for (int i = 0; status == SW_OK && i < build->architecture_count; i++) {
        builder.architecture = build->architectures[i];
        builder.limits = sw_gpu_backend.limits_of(builder.architecture);
        builder.additions = 0;
        status = build_every_length(build, &builder);
    }
    sw_buffer blob = {0};
    if (status == SW_OK) sw_seal_blob(&builder.programs, build->label ? build->label : "", &blob);
    if (blob.failed || builder.programs.failed) status = sw_fail_for_memory();
    sw_buffer_free(&builder.programs);
    sw_buffer_free(&builder.lengths);
    if (status == SW_OK)
        *data = blob.data, *size = blob.size;
    else
        sw_buffer_free(&blob);
    return status;
}
