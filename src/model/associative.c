#include "model/associative.h"

#include <math.h>
#include <stdlib.h>

/* Evaluates + - * / over the two operands and literals. Anything else gives NaN. */
typedef struct {
    const sw_signature *signature;
    const sw_token *at;
    double operands[2];
    int depth;
} evaluation;

static double sum(evaluation *e);

static double factor(evaluation *e) {
    const sw_token *token = e->at;
    if (!token->kind || ++e->depth > 200) return NAN;
    e->at++;
    if (sw_token_is(token, "(")) {
        double value = sum(e);
        return sw_token_is(e->at, ")") ? (e->at++, value) : NAN;
    }
    if (sw_token_is(token, "-")) return -factor(e);
    if (token->kind == SW_TOKEN_NUMBER) return strtod(token->text, NULL);
    for (int i = 0; i < 2; i++) {
        const sw_token *name = e->signature->parameter_names[i];
        if (token->length == name->length &&
            !strncmp(token->text, name->text, (size_t)name->length))
            return e->operands[i];
    }
    return NAN;
}

static double product(evaluation *e) {
    double value = factor(e);
    while (sw_token_among(e->at, " * / "))
        value = sw_token_is(e->at++, "*") ? value * factor(e) : value / factor(e);
    return value;
}

static double sum(evaluation *e) {
    double value = product(e);
    while (sw_token_among(e->at, " + - "))
        value = sw_token_is(e->at++, "+") ? value + product(e) : value - product(e);
    return value;
}

static double apply(const sw_signature *signature, double a, double b) {
    if (!sw_token_is(signature->body + 1, "return")) return NAN;
    evaluation e = {signature, signature->body + 2, {a, b}, 0};
    double value = sum(&e);
    return sw_token_is(e.at, ";") ? value : NAN;
}

sw_status sw_check_associative(const sw_signature *signature) {
    double left = apply(signature, apply(signature, 0.37, 1.91), 0.59);
    double right = apply(signature, 0.37, apply(signature, 1.91, 0.59));
    if (!(fabs(left - right) > 1e-9 * (fabs(left) + fabs(right)))) return SW_OK;
    return sw_fail(SW_ERROR_VALUE,
                   "the operator '%.*s' is not associative, so a parallel fold would give another "
                   "result than a loop. For a recurrence h = a*h + b, fold affine records (a, b) "
                   "with (f.a * g.a, f.b * g.a + g.b).",
                   signature->name->length, signature->name->text);
}
