#include "engine/program.h"
#include "base/hash.h"
#include "base/numbers.h"
#include "base/process.h"
#include "engine/blob.h"
#include "engine/compose.h"
#include "engine/disk_cache.h"
#include "model/ltoir.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

/* Unloading waits for the GPU, so a full cache drops many programs at once. */
enum { MOST_PROGRAMS = 1024, PROGRAMS_DROPPED = 256 };

static sw_program *buckets[2048];
static int64_t loaded;
static uint64_t uses;
static _Atomic int64_t compiles, disk_hits;

static sw_program *find_locked(const sw_buffer *key, uint64_t hash) {
    sw_program *program = buckets[hash % SW_COUNT_OF(buckets)];
    while (program && (program->hash != hash || program->key_size != key->size ||
                       memcmp(program->key, key->data, key->size) != 0))
        program = program->next_in_bucket;
    if (program) {
        program->users++;
        program->last_use = ++uses;
    }
    return program;
}

sw_program *sw_find_program(const sw_buffer *key) {
    uint64_t hash = sw_hash(key->data, key->size, 0);
    sw_lock();
    sw_program *program = find_locked(key, hash);
    sw_unlock();
    return program;
}

void sw_release_program(sw_program *program) {
    if (--program->users) return;
    sw_session session;
    if (sw_enter(&session, (sw_queue){.device = program->device}) == SW_OK) {
        session.backend->unload(&session, &program->module);
        sw_leave(&session);
    }
    free(program);
}

/* Takes the least recently used program out of the table. */
static sw_program *take_oldest(void) {
    sw_program **oldest = NULL;
    sw_lock();
    for (size_t i = 0; i < SW_COUNT_OF(buckets); i++)
        for (sw_program **link = &buckets[i]; *link; link = &(*link)->next_in_bucket)
            if (!(*link)->pinned && (!oldest || (*link)->last_use < (*oldest)->last_use))
                oldest = link;
    sw_program *program = oldest ? *oldest : NULL;
    if (program) {
        *oldest = program->next_in_bucket;
        loaded--;
    }
    sw_unlock();
    return program;
}

static void drop_programs(int64_t count) {
    for (sw_program *program; count-- && (program = take_oldest());) sw_release_program(program);
}

static void dump_source(const sw_session *session, const char *text) {
    const char *folder = sw_setting("SWATH_DUMP_DIR", NULL);
    if (!folder) return;
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%016" PRIx64 "%s", folder, sw_hash(text, strlen(text), 0),
             session->backend->suffix);
    FILE *file = fopen(path, "we");
    if (!file) return;
    fputs(text, file);
    fclose(file);
}

void sw_append_source(sw_buffer *to, const sw_source *source) {
    sw_buffer_append(to, source->text, strlen(source->text) + 1);
    for (int i = 0; i < source->linked_count; i++) sw_append_modules(source->linked[i]->ltoir, to);
}

/* A binary is the back end's code, and then its frames' size as a word. */
static sw_status compile_binary(sw_session *session, const sw_source *source, sw_buffer *binary) {
    size_t frame_bytes = 0;
    SW_TRY(session->backend->compile(session, source, binary, &frame_bytes));
    sw_buffer_word(binary, frame_bytes);
    return binary->failed ? sw_fail_for_memory() : SW_OK;
}

/* Without a program there is nothing to load the binary into. */
static sw_status load_binary(sw_session *session, const sw_buffer *binary, sw_program *program) {
    if (!program) return SW_OK;
    size_t *frame_bytes = &program->module.frame_bytes;
    if (binary->size < sizeof *frame_bytes) return sw_fail(SW_ERROR_VALUE, "a kernel is damaged");
    memcpy(frame_bytes, binary->data + binary->size - sizeof *frame_bytes, sizeof *frame_bytes);
    return session->backend->load(session, binary, program->recipe.kernels->names,
                                  &program->module);
}

static sw_status fetch_or_compile(sw_session *session, const sw_source *source, sw_buffer *binary,
                                  sw_program *program) {
    sw_buffer identity = {0};
    sw_status status = session->backend->identify(session, source, &identity);
    sw_buffer_print(&identity, " with frame size ");
    sw_append_source(&identity, source);
    if (status == SW_OK && identity.failed) status = sw_fail_for_memory();
    if (status == SW_OK && sw_disk_fetch(&identity, binary) &&
        load_binary(session, binary, program) == SW_OK) {
        disk_hits++;
    } else if (status == SW_OK) {
        sw_buffer_free(binary);
        compiles++;
        status = compile_binary(session, source, binary);
        if (status == SW_OK) status = load_binary(session, binary, program);
        if (status == SW_OK) sw_disk_store(&identity, binary);
    }
    sw_buffer_free(&identity);
    return status;
}

sw_status sw_make_binary(sw_session *session, const sw_source *source, sw_buffer *binary) {
    return fetch_or_compile(session, source, binary, NULL);
}

static sw_status load_from_blob(sw_session *session, const sw_source *source, sw_buffer *binary,
                                sw_program *program) {
    SW_TRY(sw_blob_binary(session->queue.blob, session->architecture, source, binary));
    sw_status status = load_binary(session, binary, program);
    if (status != SW_ERROR_DEVICE) return status;
    return sw_fail(
        status,
        "%s. A blob needs a driver for the major version of CUDA that built it, or a later one.",
        sw_last_error());
}

static sw_status load_module(sw_session *session, const sw_source *source, sw_program *program) {
    sw_buffer binary = {0};
    sw_status status = (sw_blob_of(session) ? load_from_blob : fetch_or_compile)(session, source,
                                                                                 &binary, program);
    sw_buffer_free(&binary);
    return status;
}

sw_status sw_build_program(sw_session *session, const sw_buffer *key,
                           const sw_composition *composition, sw_program **result) {
    const sw_recipe *recipe = &composition->recipe;
    const sw_source *source = &composition->source;
    sw_program *program = calloc(1, sizeof *program + key->size);
    if (!program) return sw_fail_for_memory();
    program->recipe = *recipe;
    program->module = (sw_module){.threads = recipe->threads, .shared_bytes = recipe->shared_bytes};
    program->device = session->queue.device;
    program->faults = composition->faults;
    program->fingerprint = sw_fingerprint(composition);
    program->hash = sw_hash(key->data, key->size, 0);
    program->key_size = key->size;
    memcpy(program->key, key->data, key->size);
    dump_source(session, source->text);
    sw_status status = load_module(session, source, program);
    if (status != SW_OK) {
        free(program);
        return status;
    }

    /* If another thread built the same program meanwhile, this one hides it until it is dropped. */
    sw_program **bucket = &buckets[program->hash % SW_COUNT_OF(buckets)];
    sw_lock();
    program->users = 2; /* The table and the caller. */
    program->last_use = ++uses;
    program->next_in_bucket = *bucket;
    *bucket = *result = program;
    bool is_full = ++loaded > MOST_PROGRAMS;
    sw_unlock();
    if (is_full && !session->backend->is_capturing(session)) drop_programs(PROGRAMS_DROPPED);
    return SW_OK;
}

sw_cache_stats sw_cache_info(void) {
    sw_cache_stats stats = {.compiles = compiles, .disk_hits = disk_hits};
    sw_lock();
    stats.loaded = loaded;
    sw_unlock();
    stats.directory = sw_disk_folder();
    sw_disk_trim(INT64_MAX, &stats.disk_entries, &stats.disk_bytes);
    return stats;
}

void sw_clear_cache(void) {
    int64_t entries, bytes;
    drop_programs(INT64_MAX);
    sw_disk_trim(0, &entries, &bytes);
}
