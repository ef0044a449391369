/* Parses an operator's C source for the signature of its last function, and for its global
 * names. */
#pragma once
#include "model/lexer.h"
#include "model/type.h"

typedef struct {
    const sw_token *tokens; /* The whole source. */
    const sw_token *name;
    const sw_token *body;    /* The operator's opening brace. */
    const char *result;      /* The return type as written, without qualifiers. NULL for void. */
    const char **parameters; /* The types as written, without qualifiers. */
    const sw_token **parameter_names;
    int parameter_count;
    /* There is a last parameter of type sw_bounds, which the count leaves out. */
    bool takes_bounds;
    /* The names declared at file scope. They get a prefix, so that two operators cannot collide. */
    const sw_token **globals;
    int global_count;
} sw_signature;

/* Fills in `signature`, which points into `source` and the arena. Fails if the source does not end
 * in a function that an operator can be. */
sw_status sw_parse_signature(sw_arena *arena, const char *source, sw_signature *signature);

/* The number type with this C name, such as "unsigned int", or NULL. */
const sw_type *sw_number_named(const char *spelling);
/* The C type in which operators see a number type, such as "float" for float16. */
const char *sw_spelling_of(const sw_type *number);
