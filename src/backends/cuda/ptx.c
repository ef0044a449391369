/* A minimal PTX parser. It finds statements by their terminators, and leaves operands as text. */
#include "backends/cuda/ptx.h"

#define SPACES " \t\r\n"

sw_span sw_span_between(const char *start, const char *end) {
    while (start < end && strchr(SPACES, *start)) start++;
    while (start < end && strchr(SPACES, end[-1])) end--;
    return (sw_span){start, (int)(end - start)};
}

sw_span sw_span_take(sw_span *list, const char *separator) {
    const char *start = list->start, *end = sw_span_end(*list);
    const char *found = sw_span_find(*list, separator);
    *list = sw_span_between(found ? found + strlen(separator) : end, end);
    return sw_span_between(start, found ? found : end);
}

void sw_ptx_blank_comments(char *text) {
    while ((text = strchr(text, '/'))) {
        const char *block_end = text[1] == '*' ? strstr(text + 2, "*/") : NULL;
        size_t length = block_end        ? (size_t)(block_end + 2 - text)
                        : text[1] == '/' ? strcspn(text, "\n")
                                         : 0;
        memset(text, ' ', length);
        text++;
    }
}

static sw_span token_at(const char *start) {
    start += strspn(start, SPACES);
    return (sw_span){start, (int)strcspn(start, SPACES ";,({")};
}

/* If the statement starts with .func or .entry, perhaps after a linking directive, returns where
 * that ends. Otherwise NULL. */
static const char *after_function_directive(const char *start) {
    sw_span token = token_at(start);
    if (sw_span_starts(token, ".visible") || sw_span_starts(token, ".weak") ||
        sw_span_starts(token, ".extern"))
        token = token_at(sw_span_end(token));
    return sw_span_starts(token, ".func") || sw_span_starts(token, ".entry") ? sw_span_end(token)
                                                                             : NULL;
}

/* The length of the label at `start`, with its colon, or 0. Two colons belong to an opcode. */
static size_t label_length(const char *start) {
    size_t length = strcspn(start, SPACES ":;");
    length += strspn(start + length, SPACES);
    return start[length] == ':' && start[length + 1] != ':' ? length + 1 : 0;
}

sw_ptx_statement sw_ptx_next(const char **text) {
    const char *start = *text + strspn(*text, SPACES);
    const sw_span none = {start, 0};
    sw_ptx_statement next = {SW_PTX_END, none, none, none, none};
    if (!*start) return next;
    size_t length = *start == '{' || *start == '}' ? 1 : label_length(start);
    if (length) {
        next.kind = SW_PTX_MARK;
        next.whole.length = (int)length;
        *text = start + length;
        return next;
    }
    if (*start == '@') next.guard = token_at(start);
    next.opcode = token_at(sw_span_end(next.guard));
    const char *operands = after_function_directive(start), *end;
    if (operands) {
        next.opcode = sw_span_between(start, operands);
        end = start + strcspn(start, ";{");
        next.kind = *end == '{' ? SW_PTX_DEFINITION : SW_PTX_DECLARATION;
    } else if (sw_span_starts(next.opcode, ".version") || sw_span_starts(next.opcode, ".target") ||
               sw_span_starts(next.opcode, ".address_size")) {
        end = start + strcspn(start, "\n");
        next.kind = SW_PTX_TARGET;
    } else {
        end = start + strcspn(start, ";");
        next.kind = SW_PTX_PLAIN;
    }
    next.whole = sw_span_between(start, end);
    next.operands = sw_span_between(sw_span_end(next.opcode), end);
    *text = end + (*end != 0);
    return next;
}

bool sw_ptx_function(const sw_ptx_statement *statement, sw_span *name, sw_span *parameters) {
    *parameters = statement->operands;
    if (sw_span_starts(*parameters, "(")) sw_span_take(parameters, ")"); /* Skips the results. */
    if (sw_span_starts(*parameters, ",")) sw_span_take(parameters, ",");
    if (!sw_span_find(*parameters, "(")) return false;
    *name = token_at(sw_span_take(parameters, "(").start);
    return true;
}
