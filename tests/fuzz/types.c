/* The bytes as the descriptions of two types, which are then declared, cast and promoted. */
#include <stdlib.h>
#include <string.h>
#include <swath/swath.h>

enum { MOST_FIELDS = 4, NAME_CAPACITY = 6 };

typedef struct {
    const uint8_t *next, *end;
} reader;

static uint8_t byte(reader *from) { return from->next < from->end ? *from->next++ : 0; }

/* Mostly small, and sometimes near any power of two. */
static size_t number(reader *from) {
    uint8_t first = byte(from);
    return first < 192 ? first : ((size_t)2 << (first - 192)) - byte(from);
}

static const char *name(reader *from, char text[NAME_CAPACITY]) {
    int length = byte(from) % NAME_CAPACITY;
    for (int i = 0; i < length; i++) text[i] = (char)byte(from);
    text[length] = 0;
    return text;
}

static const sw_type *type(reader *from) {
    char names[MOST_FIELDS][NAME_CAPACITY];
    uint8_t choice = byte(from);
    if (choice < 32) return sw_scalar((sw_kind)choice);
    size_t size = number(from);
    switch (choice % 12) {
    case 0: return sw_bytes(size);
    case 1: return sw_text(size);
    case 2: return sw_opaque(size);
    case 3: return sw_datetime(name(from, names[0]));
    case 4: return sw_timedelta(name(from, names[0]));
    case 5: return sw_swapped(type(from));
    case 6: return sw_subarray(type(from), size);
    case 7: return sw_with_alignment(type(from), size);
    case 8: return sw_cuda_aligned(type(from), size);
    default: break;
    }
    sw_field fields[MOST_FIELDS];
    const char *titles[MOST_FIELDS];
    size_t count = byte(from) % (MOST_FIELDS + 1);
    for (size_t i = 0; i < count; i++) {
        fields[i].name = name(from, names[i]);
        fields[i].offset = number(from);
        fields[i].type = type(from);
        titles[i] = i % 2 ? NULL : "title";
    }
    const sw_type *record = sw_record(size, fields, count);
    return choice % 12 == 9 ? sw_with_titles(record, titles) : record;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    reader from = {data, data + size};
    const sw_type *a = type(&from), *b = type(&from);
    if (!a || !b) return 0;
    if (!sw_can_cast(a, a, SW_CAST_NO)) abort();
    if (sw_can_cast(a, b, SW_CAST_SAFE) && !sw_can_cast(a, b, SW_CAST_UNSAFE)) abort();
    free(sw_c_declaration(a, "A"));
    sw_promote(a, b);
    sw_fold_type(a, sw_builtin(SW_ADD), b);
    return 0;
}
