/* The option self_check catches the mistakes of a family's author. This family has no kernel, and
 * makes them on purpose. */
#include "engine/call.h"
#include "harness.h"

#define OPTIONS(X) X(tests_unknown_macro, 0)

typedef struct {
    SW_MEMBERS(OPTIONS)
} options;

/* Nothing binds these, so they are not in the key. */
typedef struct {
    int in_source, in_recipe;
    bool is_refused;
} unbound;

static sw_status compose(const void *chosen, void *operands, sw_emitter *e, sw_recipe *recipe) {
    const unbound *read = operands;
    if (read->is_refused) return sw_fail(SW_ERROR_TYPE, "refused");
    if (((const options *)chosen)->tests_unknown_macro) SW_EMIT(e, "#if SW_UNKNOWN\n#endif\n");
    SW_EMIT(e, "enum { VALUE = %d };\n", read->in_source);
    recipe->kernels = &sw_no_kernels;
    recipe->group_items = read->in_recipe;
    return SW_OK;
}

static sw_status run(options chosen, unbound operands) {
    static const sw_family family = {compose, sizeof(sw_no_args), SW_NAMES(OPTIONS), sizeof chosen};
    sw_call call;
    sw_call_begin(&call, "faulty", sw_cpu());
    return sw_call_end(&call, sw_call_run(&call, &family, &chosen, &operands, NULL));
}

int main(void) {
    const options plain = {0}, with_unknown_macro = {.tests_unknown_macro = true};
    const unbound first = {0},
                  others[] = {{.in_source = 1}, {.in_recipe = 1}, {.is_refused = true}};
    for (int checks = 0; checks < 2; checks++) {
        CHECK_OK(sw_set_option(SW_OPTION_SELF_CHECK, checks));
        CHECK_OK(run(plain, first));
        CHECK_OK(run(plain, first));
        for (int i = 0; i < 3; i++) {
            if (checks)
                CHECK_ERROR(run(plain, others[i]), SW_ERROR_COMPILE, "two calls with one key");
            else
                CHECK_OK(run(plain, others[i]));
        }
        if (checks)
            CHECK_ERROR(run(with_unknown_macro, first), SW_ERROR_COMPILE, "SW_UNKNOWN");
        else
            CHECK_OK(run(with_unknown_macro, first));
    }
    return 0;
}
