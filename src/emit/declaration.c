/* sw_c_declaration(): writes a C declaration with a type's exact memory layout, for users' own C,
 * C++ and CUDA. */
#include "base/numbers.h"
#include "emit/emitter.h"

#include <inttypes.h>
#include <stdlib.h>

typedef struct {
    sw_emitter e;
    const char *name; /* The user's name for `whole`, and the prefix of any helper types. */
    const sw_type *whole;
} declaring;

/* C's types for the numbers, in the order of sw_kind. None needs a header. A 16-bit float is its
 * bits, and a complex number is listed by its parts. */
static const char *const builtin_names[] = {
    "SW_DECLARED_BOOL",
    "signed char",
    "short",
    "int",
    "long long",
    "unsigned char",
    "unsigned short",
    "unsigned int",
    "unsigned long long",
    "unsigned short",
    "unsigned short",
    "float",
    "double",
    "float",
    "double",
};

static const char preamble[] = "#ifndef SW_DECLARED_BOOL\n"
                               "#ifdef __cplusplus\n#define SW_DECLARED_BOOL bool\n"
                               "#else\n#define SW_DECLARED_BOOL _Bool\n#endif\n#endif\n";

static const char *qualifiers(sw_emitter *e) {
    const char *unused;
    if (sw_declare(e, "qualifiers", NULL, NULL, 0, &unused))
        SW_EMIT(e, "#ifndef SW_DECLARED_FUNCTION\n#ifdef __CUDACC__\n"
                   "#define SW_DECLARED_FUNCTION inline __host__ __device__\n"
                   "#else\n#define SW_DECLARED_FUNCTION inline\n#endif\n#endif\n");
    return "SW_DECLARED_FUNCTION";
}

/* Declares a struct for a byte-swapped number, with _get() and _from() accessors, since a plain
 * member would be read wrongly. */
static const char *swapped_type(declaring *d, const sw_type *real, const char *plain) {
    sw_emitter *e = &d->e;
    const char *unused, *name = SW_TEXT(e, "%s_swapped_%s", d->name, SW_NAME_OF(real));
    if (!sw_declare(e, "swapped", real, NULL, 0, &unused)) return name;
    const char *function = qualifiers(e);
    const char *loop = SW_TEXT(e, "for (int i = 0; i < %" PRId64 "; i++)", real->size);
    const char *own = SW_TEXT(e, "((unsigned char *)&value)[%" PRId64 " - i]", real->size - 1);
    SW_EMIT(e, "typedef struct {\n    unsigned char bytes[%" PRId64 "];\n} %s;\n", real->size,
            name);
    SW_EMIT(e, "static %s %s %s_get(%s stored) {\n    %s value;\n    %s %s = stored.bytes[i];\n",
            function, plain, name, name, plain, loop, own);
    SW_EMIT(e, "    return value;\n}\n");
    SW_EMIT(e, "static %s %s %s_from(%s value) {\n    %s stored;\n    %s stored.bytes[i] = %s;\n",
            function, name, name, plain, name, loop, own);
    SW_EMIT(e, "    return stored;\n}\n");
    return name;
}

static const char *number_type(declaring *d, const sw_type *number) {
    sw_emitter *e = &d->e;
    const char *unused;
    sw_kind kind = sw_is_time(number) ? SW_KIND_INT64 : number->kind;
    if (kind == SW_KIND_BOOL && sw_declare(e, "bool", NULL, NULL, 0, &unused))
        SW_EMIT(e, "%s", preamble);
    bool is_complex = number->category == SW_COMPLEX;
    const sw_type *real = is_complex           ? number->size == 8 ? SW_FLOAT32 : SW_FLOAT64
                          : number->has_halves ? SW_UINT16
                                               : sw_scalar(kind);
    const char *part = builtin_names[kind];
    if (number->swapped) part = swapped_type(d, real, part);
    if (!is_complex && !number->has_halves) return part;
    const char *name = SW_TEXT(e, "%s_%s%s", d->name, number->swapped ? "swapped_" : "",
                               SW_NAME_OF(sw_scalar(kind)));
    if (sw_declare(e, "number", NULL, NULL, 2 * kind + number->swapped, &unused))
        SW_EMIT(e, "typedef struct {\n    %s %s;\n} %s;\n", part,
                is_complex ? "real, imag" : "bits", name);
    return name;
}

/* The alignment that a compiler gives the declared type. 0 for a record that must be packed to get
 * its offsets. */
static int64_t natural_alignment(const sw_type *type) {
    type = sw_innermost(type);
    if (type->swapped) return 1;
    if (!sw_is_record(type)) return type->alignment;
    if (type->has_overlaps) return 0;
    int64_t widest = 1;
    for (int64_t i = 0; i < type->count; i++) {
        const sw_type *field = sw_innermost(type->fields[i].type);
        int64_t own = field->size ? sw_max(1, natural_alignment(field)) : 1;
        if (sw_is_record(field)) own = sw_max(own, sw_usable_alignment(field));
        if ((type->fields[i].offset | (size_t)type->size) % (size_t)own) return 0;
        widest = sw_max(widest, own);
    }
    return widest;
}

static const char *record_type(declaring *d, const sw_type *record);

/* Declares `name` as this type, such as "float v[2][3]". */
static const char *declarator(declaring *d, const sw_type *type, const char *name) {
    if (type->item)
        return declarator(d, type->item, SW_TEXT(&d->e, "%s[%" PRId64 "]", name, type->count));
    if (type->kind == SW_KIND_BYTES)
        return SW_TEXT(&d->e, "char %s[%" PRId64 "]", name, type->size);
    if (sw_is_string(type)) return declarator(d, sw_part(type, 0), name);
    return SW_TEXT(&d->e, "%s %s", sw_is_record(type) ? record_type(d, type) : number_type(d, type),
                   name);
}

static void emit_gap(sw_emitter *e, const char *indent, int64_t index, int64_t bytes) {
    if (bytes)
        SW_EMIT(e, "%sunsigned char sw_gap%" PRId64 "[%" PRId64 "];\n", indent, index, bytes);
}

typedef struct {
    int64_t start, end, position;
    const char *text;
} member;

static int by_start(const void *a, const void *b) {
    const member *x = a, *y = b;
    return (int)(x->start != y->start ? x->start - y->start : x->position - y->position);
}

/* Emits a struct's members, sorted by offset, with explicit padding. Members that overlap go in a
 * union, where each is wrapped in a struct with its own leading padding. */
static void emit_members(sw_emitter *e, const member *members, int64_t count, int64_t size) {
    int64_t end = 0;
    for (int64_t first = 0, next = 0; first < count; first = next) {
        emit_gap(e, "    ", first, members[first].start - end);
        for (end = members[next++].end; next < count && members[next].start < end; next++)
            end = sw_max(end, members[next].end);
        if (next == first + 1) {
            SW_EMIT(e, "    %s;\n", members[first].text);
            continue;
        }
        SW_EMIT(e, "    union {\n");
        for (int64_t i = first; i < next; i++) {
            SW_EMIT(e, "        struct {\n");
            emit_gap(e, "            ", i, members[i].start - members[first].start);
            SW_EMIT(e, "            %s;\n        };\n", members[i].text);
        }
        SW_EMIT(e, "    };\n");
    }
    emit_gap(e, "    ", count, size - end);
}

static const char *record_type(declaring *d, const sw_type *record) {
    sw_emitter *e = &d->e;
    const char *name;
    bool is_new = sw_declare(e, "record", record, NULL, 0, &name);
    name = record == d->whole ? d->name : SW_TEXT(e, "%s_%s", d->name, name + strlen("sw_"));
    member *members = sw_arena_take(e->arena, (size_t)(record->count + 1) * sizeof *members);
    if (!is_new || !members) return name;
    int64_t count = 0;
    for (int64_t i = 0; i < record->count; i++) {
        int64_t start = (int64_t)record->fields[i].offset, size = sw_part(record, i)->size;
        if (size)
            members[count++] = (member){start, start + size, i,
                                        declarator(d, sw_part(record, i), sw_member(e, record, i))};
    }
    qsort(members, (size_t)count, sizeof *members, by_start);

    bool is_packed = !natural_alignment(record);
    SW_EMIT(e, "%stypedef struct ", is_packed ? "#pragma pack(push, 1)\n" : "");
    if (sw_usable_alignment(record))
        SW_EMIT(e, "__attribute__((aligned(%" PRId64 "))) ", sw_usable_alignment(record));
    SW_EMIT(e, "%s {\n", name);
    emit_members(e, members, count, record->size);
    SW_EMIT(e, "} %s;\n%s", name, is_packed ? "#pragma pack(pop)\n" : "");
    return name;
}

char *sw_c_declaration(const sw_type *type, const char *name) {
    if (!type) return NULL;
    if (!name || !sw_is_plain_name(name))
        return sw_fail(SW_ERROR_VALUE, "c_declaration: '%s' is not a name that a C type may have",
                       name ? name : "(null)"),
               NULL;
    if (type->size == 0)
        return sw_fail(SW_ERROR_TYPE, "c_declaration: %s has no bytes, and C has no such type",
                       SW_NAME_OF(type)),
               NULL;
    sw_arena arena = {0};
    declaring d = {{.arena = &arena}, name, type};
    if (sw_is_record(type))
        record_type(&d, type);
    else
        SW_EMIT(&d.e, "typedef %s;\n", declarator(&d, type, name));
    char *text = d.e.text.failed || arena.failed ? NULL : strdup(d.e.text.data);
    sw_buffer_free(&d.e.text);
    sw_arena_free(&arena);
    if (!text) sw_fail_for_memory();
    return text;
}
