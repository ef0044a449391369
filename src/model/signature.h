/* What an operator's C source declares. */
#pragma once
#include "model/lexer.h"
#include "model/type.h"

typedef struct {
    const sw_token *tokens;
    const sw_token *name;
    const sw_token *body; /* The operator's opening brace. */
    const char *result;   /* Types are spelt as written, without qualifiers. NULL for void. */
    const char **parameters;
    const sw_token **parameter_names;
    int parameter_count;
    bool takes_bounds; /* A last sw_bounds parameter, which is not counted above. */
    /* Names declared outside all functions, which must not collide with another operator's. */
    const sw_token **globals;
    int global_count;
} sw_signature;

sw_status sw_parse_signature(sw_arena *arena, const char *source, sw_signature *signature);

/* The number type that C spells so, or NULL. */
const sw_type *sw_number_spelt(const char *spelling);
/* How C spells the value of a number type. */
const char *sw_spelling_of(const sw_type *number);
