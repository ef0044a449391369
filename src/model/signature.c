/* Parses the top level of an operator's source, and maps C's type names to number types. */
#include "model/signature.h"
#include "base/numbers.h"

/* C's names for the number types. The first entries are in the order of sw_kind. */
static const struct {
    const char *spelling;
    sw_kind kind;
} spellings[] = {
    {"bool", SW_KIND_BOOL},
    {"int8_t", SW_KIND_INT8},
    {"int16_t", SW_KIND_INT16},
    {"int32_t", SW_KIND_INT32},
    {"int64_t", SW_KIND_INT64},
    {"uint8_t", SW_KIND_UINT8},
    {"uint16_t", SW_KIND_UINT16},
    {"uint32_t", SW_KIND_UINT32},
    {"uint64_t", SW_KIND_UINT64},
    {"sw_float16", SW_KIND_FLOAT16},
    {"sw_bfloat16", SW_KIND_BFLOAT16},
    {"float", SW_KIND_FLOAT32},
    {"double", SW_KIND_FLOAT64},
    {"sw_complex64", SW_KIND_COMPLEX64},
    {"sw_complex128", SW_KIND_COMPLEX128},
    {"signed char", SW_KIND_INT8},
    {"short", SW_KIND_INT16},
    {"int", SW_KIND_INT32},
    {"long", SW_KIND_INT64},
    {"long long", SW_KIND_INT64},
    {"unsigned char", SW_KIND_UINT8},
    {"unsigned short", SW_KIND_UINT16},
    {"unsigned", SW_KIND_UINT32},
    {"unsigned int", SW_KIND_UINT32},
    {"unsigned long", SW_KIND_UINT64},
    {"unsigned long long", SW_KIND_UINT64},
    {"size_t", SW_KIND_UINT64},
};

const sw_type *sw_number_named(const char *spelling) {
    for (size_t i = 0; i < SW_COUNT_OF(spellings); i++)
        if (strcmp(spellings[i].spelling, spelling) == 0) return sw_scalar(spellings[i].kind);
    return NULL;
}

const char *sw_spelling_of(const sw_type *number) {
    return spellings[sw_is_time(number) ? SW_KIND_INT64 : number->native->kind].spelling;
}

/* Joins the tokens in [first, end) into a type name, without qualifiers. Fails unless that is a
 * number type or a single identifier. */
static sw_status read_type_name(sw_arena *arena, const sw_token *first, const sw_token *end,
                                const char **spelling) {
    *spelling = "";
    bool is_one_name = true;
    for (const sw_token *token = first; token < end; token++) {
        if (token->in_directive || sw_token_among(token, " const static inline ")) continue;
        is_one_name &= token->kind == SW_TOKEN_NAME && !**spelling &&
                       !sw_token_among(token, " void char signed ");
        *spelling = sw_arena_print(arena, "%s%s%.*s", *spelling, **spelling ? " " : "",
                                   token->length, token->text);
    }
    if (sw_number_named(*spelling) || (is_one_name && **spelling)) return SW_OK;
    return sw_fail(SW_ERROR_COMPILE,
                   "the operator's signature has '%.*s'. It must take named parameters and return "
                   "its result by value, with types such as int32_t, float or Pixel.",
                   (int)(end->text + end->length - first->text), first->text);
}

/* Scans the source's top level. Records its global names and the last function's body, and sets
 * `*start` to that function's first token. */
static sw_status scan_top_level(sw_signature *signature, const sw_token **start) {
    int braces = 0, parentheses = 0;
    bool in_initializer = false, in_enum = false;
    const sw_token *declaration = signature->tokens, *previous = declaration;
    for (const sw_token *token = signature->tokens; token->kind; token++) {
        if (token->in_directive) {
            if (sw_token_is(token, "#") && sw_token_is(token + 1, "include"))
                return sw_fail(SW_ERROR_COMPILE, "an operator cannot use #include. Fixed-width "
                                                 "integers, bool and math need none.");
            continue;
        }
        bool outside = braces == 0 && parentheses == 0;
        if (token->kind == SW_TOKEN_NAME &&
            !sw_token_among(token, " __attribute__ enum struct union ")) {
            bool declared =
                outside && !in_initializer && sw_token_among(token + 1, " ( [ = ; , { ");
            if (declared || (in_enum && braces == 1 && sw_token_among(previous, " { , ")))
                signature->globals[signature->global_count++] = token;
        }
        if (outside && sw_token_is(token, "{") && sw_token_is(previous, ")")) {
            signature->body = token;
            *start = declaration;
        }
        if (outside && sw_token_among(token, " = , ")) in_initializer = sw_token_is(token, "=");
        in_enum |= outside && sw_token_is(token, "enum");
        braces += sw_token_is(token, "{") - sw_token_is(token, "}");
        parentheses += sw_token_among(token, " ( [ ") - sw_token_among(token, " ) ] ");
        if (braces == 0 && parentheses == 0 && sw_token_among(token, " ; } ")) {
            declaration = token + 1;
            in_initializer = in_enum = false;
        }
        previous = token;
    }
    if (signature->body && braces == 0 && parentheses == 0) return SW_OK;
    return sw_fail(SW_ERROR_COMPILE, "the operator's source must end in a whole C function, such "
                                     "as 'float add(float a, float b) { return a + b; }'.");
}

sw_status sw_parse_signature(sw_arena *arena, const char *source, sw_signature *signature) {
    *signature = (sw_signature){.tokens = sw_tokenize(arena, source)};
    if (!signature->tokens) return sw_fail_for_memory();
    size_t bytes = sizeof(void *);
    for (const sw_token *token = signature->tokens; token->kind; token++) bytes += sizeof(void *);
    signature->globals = sw_arena_take(arena, bytes);
    signature->parameters = sw_arena_take(arena, bytes);
    signature->parameter_names = sw_arena_take(arena, bytes);
    if (arena->failed) return sw_fail_for_memory();

    const sw_token *start = signature->tokens;
    SW_TRY(scan_top_level(signature, &start));
    const sw_token *open = start;
    while (open < signature->body && (open->in_directive || !sw_token_is(open, "("))) open++;
    signature->name = open - (open > start);
    if (signature->name == start || !sw_token_is(signature->name - 1, "void"))
        SW_TRY(read_type_name(arena, start, signature->name, &signature->result));

    const sw_token *first = open + 1;
    for (const sw_token *token = first; token < signature->body; token++) {
        if (!sw_token_among(token, " , ) ")) continue;
        int index = signature->parameter_count++;
        signature->parameter_names[index] = token - (token > first);
        SW_TRY(
            read_type_name(arena, first, token - (token > first), &signature->parameters[index]));
        first = token + 1;
    }
    int last = signature->parameter_count - 1;
    signature->takes_bounds = last >= 0 && strcmp(signature->parameters[last], "sw_bounds") == 0;
    signature->parameter_count -= signature->takes_bounds;
    return SW_OK;
}
