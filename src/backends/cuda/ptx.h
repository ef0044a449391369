/* Splits PTX, as NVIDIA's compilers write it, into statements. */
#pragma once
#include "base/buffer.h"

/* A slice of text, with no zero byte at its end. */
typedef struct {
    const char *start;
    int length;
} sw_span;

/* Expands a span into the arguments of a "%.*s". */
#define SW_SPAN(span) (span).length, (span).start

typedef enum {
    SW_PTX_END,
    SW_PTX_TARGET,      /* A line of the module's head: its version, target or address size. */
    SW_PTX_MARK,        /* A label, or a brace. */
    SW_PTX_DECLARATION, /* The prototype of a function or kernel. */
    SW_PTX_DEFINITION,  /* The head of one, up to its body's opening brace. */
    SW_PTX_PLAIN,       /* An instruction, or any other directive. */
} sw_ptx_kind;

/* A statement and its parts, without the semicolon or brace that ends it. `guard` is its predicate,
 * such as "@%p1", or empty. */
typedef struct {
    sw_ptx_kind kind;
    sw_span whole, guard, opcode, operands;
} sw_ptx_statement;

/* Replaces the comments in `text` by spaces. */
void sw_ptx_blank_comments(char *text);
/* Returns the first statement of `*text`, which must have no comments, and advances past it. */
sw_ptx_statement sw_ptx_next(const char **text);
/* Finds the function name in a declaration, definition or call, and the text after the parenthesis
 * that opens its parameters. False if there is no parameter list. */
bool sw_ptx_function(const sw_ptx_statement *statement, sw_span *name, sw_span *parameters);

/* The text in [start, end), without white space at either end. */
sw_span sw_span_between(const char *start, const char *end);
static inline const char *sw_span_end(sw_span span) { return span.start + span.length; }
static inline const char *sw_span_find(sw_span span, const char *text) {
    return memmem(span.start, (size_t)span.length, text, strlen(text));
}
static inline bool sw_span_starts(sw_span span, const char *text) {
    return strlen(text) <= (size_t)span.length && memcmp(span.start, text, strlen(text)) == 0;
}
/* Returns the part of `*list` before the first `separator`, or all of it, and advances `*list` past
 * that. */
sw_span sw_span_take(sw_span *list, const char *separator);
