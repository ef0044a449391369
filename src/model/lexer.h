/* A minimal C lexer, enough to find the names and signature in an operator's source, and the rules
 * for which names generated code may use. */
#pragma once
#include "base/buffer.h"

typedef enum { SW_TOKEN_END, SW_TOKEN_NAME, SW_TOKEN_NUMBER, SW_TOKEN_OTHER } sw_token_kind;

/* A token, which points into the source. Punctuation comes one character at a time, except for
 * ->. */
typedef struct {
    const char *text;
    int length;
    sw_token_kind kind;
    bool in_directive; /* It is part of a preprocessor line. */
} sw_token;

/* Returns the source's tokens, without comments, ending with an SW_TOKEN_END. NULL if memory runs
 * out. */
const sw_token *sw_tokenize(sw_arena *arena, const char *source);
/* The length of the source without its comments and white space. */
size_t sw_code_bytes(const char *source);

static inline bool sw_token_is(const sw_token *token, const char *text) {
    return strncmp(token->text, text, (size_t)token->length) == 0 && !text[token->length];
}

/* Whether the token is in `list`, where each entry has a space on both sides, as in " ( [ ". */
bool sw_token_among(const sw_token *token, const char *list);

/* Appends the C member name for a record's field: the name itself, or an escaped form that starts
 * with sw_field_ if the name is reserved or not an identifier. */
void sw_print_member(sw_buffer *text, const char *field_name);
/* Whether `name` is an identifier that none of C, C++, CUDA and swath reserves. */
bool sw_is_plain_name(const char *name);
