/* Splits PTX, as NVIDIA's compilers write it, into statements. */
#pragma once
#include "base/buffer.h"

typedef struct {
    const char *start;
    int length;
} sw_span;

/* The arguments for a "%.*s". */
#define SW_SPAN(span) (span).length, (span).start

typedef enum {
    SW_PTX_END,
    SW_PTX_TARGET,      /* A line of the module's head: its version, target or address size. */
    SW_PTX_MARK,        /* A label, or a brace. */
    SW_PTX_DECLARATION, /* Of a function or a kernel, without its body. */
    SW_PTX_DEFINITION,  /* The same, up to the brace that opens its body. */
    SW_PTX_PLAIN,       /* An instruction, or any other directive. */
} sw_ptx_kind;

/* No part includes the semicolon or brace that ends it. `guard` is a predicate, or empty. */
typedef struct {
    sw_ptx_kind kind;
    sw_span whole, guard, opcode, operands;
} sw_ptx_statement;

/* Turns comments into spaces. */
void sw_ptx_blank_comments(char *text);
/* Takes the first statement off `*text`, which has no comments. */
sw_ptx_statement sw_ptx_next(const char **text);
/* The function that a declaration, a definition or a call names, and what follows the parenthesis
 * that opens its parameters. False if it has no such list. */
bool sw_ptx_function(const sw_ptx_statement *statement, sw_span *name, sw_span *parameters);

/* Without the white space at either end. */
sw_span sw_span_between(const char *start, const char *end);
static inline const char *sw_span_end(sw_span span) { return span.start + span.length; }
static inline const char *sw_span_find(sw_span span, const char *text) {
    return memmem(span.start, (size_t)span.length, text, strlen(text));
}
static inline bool sw_span_starts(sw_span span, const char *text) {
    return strlen(text) <= (size_t)span.length && memcmp(span.start, text, strlen(text)) == 0;
}
/* Takes what comes before the first `separator` off `*list`, or else all of it. */
sw_span sw_span_take(sw_span *list, const char *separator);
