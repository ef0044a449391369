/* The bytes as an operator's C source, in all that reads it before a compiler does. */
#include "model/signature.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char *source = strndup((const char *)data, size);
    sw_arena arena = {0};
    sw_signature signature;
    sw_parse_signature(&arena, source, &signature);
    sw_result_type(sw_c_op(source), (const sw_type *[]){SW_INT32, SW_FLOAT64}, 2);
    sw_arena_free(&arena);
    free(source);
    return 0;
}
