/* Tokenizes C source, and decides which names are reserved. */
#include "model/lexer.h"
#include "base/numbers.h"

/* These replace <ctype.h>, whose answers depend on the locale. */
static bool is_digit(char c) { return c >= '0' && c <= '9'; }
static bool is_alphanumeric(char c) { return is_digit(c) || ((c | 32) >= 'a' && (c | 32) <= 'z'); }
static bool continues_name(char c) { return is_alphanumeric(c) || c == '_'; }

static const char *skip_blanks(const char *at, bool *in_directive) {
    for (;;) {
        if (at[0] == '\\' && at[1] == '\n') {
            at += 2;
        } else if (at[0] == '/' && at[1] == '/') {
            at += strcspn(at, "\n");
        } else if (at[0] == '/' && at[1] == '*') {
            const char *end = strstr(at + 2, "*/");
            at = end ? end + 2 : at + strlen(at);
        } else if (*at && strchr(" \t\r\n\f\v", *at)) {
            if (*at++ == '\n') *in_directive = false;
        } else {
            return at;
        }
    }
}

static sw_token next_token(const char *at, bool *in_directive) {
    at = skip_blanks(at, in_directive);
    const char *end = at + (*at != 0);
    sw_token_kind kind = *at ? SW_TOKEN_OTHER : SW_TOKEN_END;
    if (is_digit(*at) || (*at == '.' && is_digit(at[1]))) {
        kind = SW_TOKEN_NUMBER;
        while (continues_name(*end) || *end == '.' ||
               ((*end == '+' || *end == '-') && strchr("eEpP", end[-1])))
            end++;
    } else if (continues_name(*at)) {
        kind = SW_TOKEN_NAME;
        while (continues_name(*end)) end++;
    } else if (*at == '"' || *at == '\'') {
        while (*end && *end != *at) end += *end == '\\' && end[1] ? 2 : 1;
        end += *end != 0;
    } else if (at[0] == '-' && at[1] == '>') {
        end++;
    } else if (*at == '#') {
        *in_directive = true;
    }
    return (sw_token){at, (int)(end - at), kind, *in_directive};
}

const sw_token *sw_tokenize(sw_arena *arena, const char *source) {
    bool in_directive = false;
    size_t count = 0;
    for (sw_token token = {.text = source, .kind = SW_TOKEN_OTHER}; token.kind; count++)
        token = next_token(token.text + token.length, &in_directive);
    sw_token *tokens = sw_arena_take(arena, count * sizeof *tokens);
    in_directive = false;
    for (size_t i = 0; tokens && i < count; i++) {
        tokens[i] = next_token(source, &in_directive);
        source = tokens[i].text + tokens[i].length;
    }
    return tokens;
}

size_t sw_code_bytes(const char *source) {
    bool in_directive = false;
    size_t bytes = 0;
    for (sw_token token; (token = next_token(source, &in_directive)).kind;) {
        bytes += (size_t)token.length;
        source = token.text + token.length;
    }
    return bytes;
}

bool sw_token_among(const sw_token *token, const char *list) {
    for (const char *at = list; token->length && (at = strchr(at, ' ')); at++)
        if (strncmp(at + 1, token->text, (size_t)token->length) == 0 &&
            at[1 + token->length] == ' ')
            return true;
    return false;
}

static bool is_reserved(const char *name) {
    static const char keywords[] =
        " alignas alignof and and_eq asm auto bitand bitor bool break case catch char char16_t"
        " char32_t char8_t class compl concept const const_cast consteval constexpr constinit"
        " continue decltype default delete do double dynamic_cast else enum explicit export extern"
        " false float for friend goto if inline int long mutable namespace new noexcept not not_eq"
        " nullptr operator or or_eq private protected public register reinterpret_cast requires"
        " restrict return short signed sizeof static static_assert static_cast struct switch"
        " template this thread_local throw true try typedef typeid typename typeof union unsigned"
        " using virtual void volatile wchar_t while xor xor_eq int8_t int16_t int32_t int64_t"
        " uint8_t uint16_t uint32_t uint64_t linux unix NULL NAN INFINITY math_errhandling ";
    static const char *const prefixes[] = {"sw_", "SW_",   "__",       "cuda", "CUDA",
                                           "FP_", "MATH_", "HUGE_VAL", "M_"};
    for (size_t i = 0; i < SW_COUNT_OF(prefixes); i++)
        if (strncmp(name, prefixes[i], strlen(prefixes[i])) == 0) return true;
    sw_token token = {.text = name, .length = (int)strlen(name)};
    return (name[0] == '_' && name[1] >= 'A' && name[1] <= 'Z') || sw_token_among(&token, keywords);
}

bool sw_is_plain_name(const char *name) {
    bool plain = *name && !is_digit(*name) && !is_reserved(name);
    for (const char *at = name; *at; at++) plain &= continues_name(*at);
    return plain;
}

void sw_print_member(sw_buffer *text, const char *field_name) {
    if (sw_is_plain_name(field_name)) {
        sw_buffer_print(text, "%s", field_name);
        return;
    }
    sw_buffer_print(text, "sw_field_");
    for (const char *at = field_name; *at; at++)
        sw_buffer_print(text, is_alphanumeric(*at) ? "%c" : "_%02x", (unsigned char)*at);
}
