/* The emitter's core: unique names, a program's macros, and the inlining of embedded files. */
#include "emit/emitter.h"
#include "emit/embedded.h"

#include <inttypes.h>

struct sw_declaration {
    const char *stem, *name;
    const void *a, *b;
    int64_t variant;
    sw_declaration *next;
};

bool sw_declare(sw_emitter *e, const char *stem, const void *a, const void *b, int64_t variant,
                const char **name) {
    sw_declaration *entry = e->declarations;
    for (; entry; entry = entry->next)
        if (entry->a == a && entry->b == b && entry->variant == variant &&
            strcmp(entry->stem, stem) == 0) {
            *name = entry->name;
            return false;
        }
    *name = SW_TEXT(e, "sw_%s%d", stem, e->declaration_count++);
    if (!(entry = sw_arena_take(e->arena, sizeof *entry))) return false;
    *entry = (sw_declaration){stem, *name, a, b, variant, e->declarations};
    e->declarations = entry;
    return true;
}

/* toupper() would follow the application's locale. */
static int upper(char c) { return c >= 'a' && c <= 'z' ? c - 'a' + 'A' : c; }

void sw_emit_constants(sw_emitter *e, const char *names, const void *values) {
    for (const int64_t *value = values; *names; names++, value++) {
        sw_buffer_print(&e->macros, "SW_");
        for (; *names != ' '; names++) sw_buffer_print(&e->macros, "%c", upper(*names));
        sw_buffer_print(&e->macros, "%c%" PRId64 "%c", 0, *value, 0);
    }
}

/* A macro that the text does not name is left out. Calls that differ only in what their planners
 * read then have equal source, and share a binary on disk. */
bool sw_emitter_finish(sw_emitter *e, sw_buffer *program) {
    bool failed = e->text.failed || e->macros.failed || e->linked.failed || e->arena->failed;
    for (size_t at = 0; !failed && at < e->macros.size;) {
        const char *name = e->macros.data + at, *value = name + strlen(name) + 1;
        if (memmem(e->text.data, e->text.size, name, strlen(name)))
            sw_buffer_print(program, "#define %s %s\n", name, value);
        at += strlen(name) + strlen(value) + 2;
    }
    if (!failed) sw_buffer_append(program, e->text.data, e->text.size);
    sw_buffer_free(&e->text);
    sw_buffer_free(&e->macros);
    return !failed && !program->failed;
}

static const sw_embedded_file *find_file(const char *path) {
    const sw_embedded_file *file = sw_embedded_files;
    while (file->name && strcmp(file->name, path) != 0) file++;
    return file;
}

static bool starts_with(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

/* The embedded name of an included file. `quoted` points just past the opening quote of an #include
 * in the file `includer`. A name with no folder is relative to that file's folder. */
static const char *included_name(sw_emitter *e, const char *includer, const char *quoted) {
    size_t length = strcspn(quoted, "\"");
    int folder = memchr(quoted, '/', length) ? 0 : (int)(strrchr(includer, '/') + 1 - includer);
    return SW_TEXT(e, "%.*s%.*s", folder, includer, (int)length, quoted);
}

void sw_emit_file(sw_emitter *e, const char *name) {
    static const char include[] = "#include \"";
    const sw_embedded_file *file = find_file(name);
    const char *unused;
    if (!file->name) SW_EMIT(e, "#error %s is not embedded\n", name);
    if (!file->name || !sw_declare(e, "file", file, NULL, 0, &unused)) return;
    for (const char *line = file->text; *line;) {
        size_t length = strcspn(line, "\n");
        if (starts_with(line, include)) {
            const char *path = line + strlen(include);
            sw_emit_file(e, included_name(e, name, path));
        } else if (!starts_with(line, "#pragma once")) {
            sw_buffer_append(&e->text, line, length);
            sw_buffer_append(&e->text, "\n", 1);
        }
        line += length + (line[length] != 0);
    }
}
