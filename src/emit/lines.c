/* Emits what device/lines.h needs to go through strided sequences a line at a time. Within a line,
 * each terminal's position is linear in the index, so a loop needs no division and can vectorise.
 *
 * Entering a line copies the terminals' positions there into a second set of parameters. The
 * sequences' usual readers and writers, emitted while the terminals are marked, work on those. */
#include "emit/emitter.h"

static bool has_positions(const sw_node *node) { return node->lengths != NULL; }

/* A written take ranks its items by their index, which a line does not keep. */
static bool has_written_take(const sw_node *node) {
    bool found = node->kind == SW_ITER_TAKE && node->use & SW_WRITTEN;
    for (int i = 0; i < node->part_count && !found; i++) found = has_written_take(node->parts[i]);
    return found;
}

static bool is_strided(const sw_node *node) {
    bool found = node->ndim > 1 || node->inner_stride == SW_STILL;
    for (int i = 0; i < node->part_count && !found; i++) found = is_strided(node->parts[i]);
    return found;
}

bool sw_gains_by_lines(const sw_node *x, const sw_node *out) {
    return out ? !has_written_take(out) && (is_strided(x) || is_strided(out)) : is_strided(x);
}

void sw_mark_lines(sw_node *node) {
    node->goes_by_lines = true;
    for (int i = 0; i < node->part_count; i++) sw_mark_lines(node->parts[i]);
}

/* The statements of line_length() and enter_line(). */
typedef struct {
    const char *length, *entry;
} line_text;

static void add_terminals(sw_emitter *e, const sw_node *node, line_text *text) {
    for (int i = 0; i < node->part_count; i++) add_terminals(e, node->parts[i], text);
    if (!has_positions(node)) return;
    int param = node->param, inner = param + SW_INNER_PARAMS;
    text->entry = SW_TEXT(e, "%s    line[%d] = %s;\n", text->entry, param + SW_ORIGIN_PARAM,
                          sw_position(e, node));
    if (node->ndim < 2) return;
    text->entry = SW_TEXT(e, "%s    line[%d] = params[%d];\n", text->entry, param + SW_STRIDE_PARAM,
                          inner + 3);
    text->length = SW_TEXT(e, "%s    if (params[%d] < length) length = params[%d];\n", text->length,
                           inner, inner);
}

void sw_emit_lines(sw_emitter *e, sw_node *x, sw_node *out) {
    line_text text = {"", ""};
    add_terminals(e, x, &text);
    if (out) add_terminals(e, out, &text);
    SW_EMIT(e,
            "#define SW_HAS_LINES\n"
            "SW_FUNCTION int64_t line_length(const int64_t *params) {\n"
            "    int64_t length = 0x7fffffffffffffff;\n%s    return length;\n}\n"
            "SW_FUNCTION void enter_line(const int64_t *params, int64_t *line, int64_t i) {\n%s}\n",
            text.length, text.entry);
    sw_mark_lines(x);
    if (out) sw_mark_lines(out);
}
