/* Tells a predicate from a three-way comparison, by classifying the expression in each return
 * statement of the operator's source. */
#include "model/relation.h"

/* What an expression evidently gives. Of several alternatives, the latest in this list counts. */
typedef enum { A_TRUTH, UNKNOWN, A_DIFFERENCE } verdict;

/* Classes of C's operators, from the lowest precedence to the highest. */
typedef enum { CHOICE, LOGICAL, BITWISE, COMPARISON, MINUS, NO_OPERATOR } operator_class;

static verdict worse(verdict a, verdict b) { return a > b ? a : b; }

static int depth_change(const sw_token *token) {
    return sw_token_among(token, " ( [ { ") - sw_token_among(token, " ) ] } ");
}

/* Whether the token is half of an operator such as && or <<, which the lexer splits in two. */
static bool is_doubled(const sw_token *token) {
    return token->text[1] == token->text[0] || token->text[-1] == token->text[0];
}

static operator_class class_of(const sw_token *token) {
    if (sw_token_is(token, "?")) return CHOICE;
    if (sw_token_among(token, " & | ^ ")) return is_doubled(token) ? LOGICAL : BITWISE;
    if (sw_token_among(token, " < > ")) return is_doubled(token) ? NO_OPERATOR : COMPARISON;
    if (sw_token_among(token, " = ! ") && token->text[1] == '=') return COMPARISON;
    return sw_token_is(token, "-") && !is_doubled(token) ? MINUS : NO_OPERATOR;
}

static const sw_token *colon_after(const sw_token *question, const sw_token *end) {
    const sw_token *token = question;
    for (int open = 1; open && ++token < end;)
        open += sw_token_is(token, "?") - sw_token_is(token, ":");
    return token;
}

/* Classifies the expression in [first, end) by its operator of lowest precedence. */
static verdict judge(const sw_token *first, const sw_token *end) {
    if (first >= end) return UNKNOWN;
    const sw_token *loosest = NULL;
    int depth = 0, terms = 0; /* A term is a token, or a pair of brackets with all between. */
    for (const sw_token *token = first; token < end; depth += depth_change(token++)) {
        terms += depth == 0;
        if (depth == 0 && class_of(token) < (loosest ? class_of(loosest) : NO_OPERATOR))
            loosest = token;
    }
    switch (loosest ? class_of(loosest) : NO_OPERATOR) {
    case CHOICE:
        return worse(judge(loosest + 1, colon_after(loosest, end)),
                     judge(colon_after(loosest, end) + 1, end));
    case BITWISE:
        return worse(judge(first, loosest), judge(loosest + 1, end)) == A_TRUTH ? A_TRUTH : UNKNOWN;
    case LOGICAL:
    case COMPARISON: return A_TRUTH;
    case MINUS: return A_DIFFERENCE;
    case NO_OPERATOR: break;
    }
    if (terms == 1 && sw_token_is(first, "(")) return judge(first + 1, end - 1);
    if (sw_token_is(first, "sw_string_compare")) return A_DIFFERENCE;
    if (sw_token_is(first, "!") && terms <= 3) return A_TRUTH;
    return terms == 1 && sw_token_among(first, " 0 1 false true ") ? A_TRUTH : UNKNOWN;
}

static verdict judge_returns(const sw_token *body) {
    verdict worst = A_TRUTH;
    bool returns = false;
    for (const sw_token *token = body; token->kind; token++) {
        if (!sw_token_is(token, "return")) continue;
        const sw_token *end = token;
        while (end->kind && !sw_token_is(end, ";")) end++;
        worst = worse(worst, judge(token + 1, end));
        returns = true;
    }
    return returns ? worst : UNKNOWN;
}

sw_status sw_check_relation(const char *argument, const sw_typed_op *typed) {
    const sw_type *result = typed->result;
    verdict found = typed->signature.body ? judge_returns(typed->signature.body) : UNKNOWN;
    if (found == A_DIFFERENCE)
        return sw_fail(SW_ERROR_TYPE,
                       "argument '%s' must return true or false, and not a difference or a sign. "
                       "Return a comparison, such as a < b or a == b.",
                       argument);
    if (result->kind == SW_KIND_BOOL || (result->category == SW_INTEGER && found == A_TRUTH))
        return SW_OK;
    return sw_fail(SW_ERROR_TYPE,
                   "argument '%s' must return true or false, got %s. Return a comparison, as bool.",
                   argument, SW_NAME_OF(result));
}
