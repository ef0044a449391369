/* What every params.h starts from. A params.h is the contract between some host code and its
 * kernels, and both include it. The library's build defines SW_HOST, and a composed program
 * SW_COMPOSED. A kernel file that is compiled alone, by the linter, has neither.
 *
 * A contract lists its compile-time values as `X(name, example, ...)`. On the host, a list is a
 * struct with an int64_t for each name. In kernels, each name is the macro SW_<NAME>. The examples
 * are the values that the linter compiles with: first each list's first, then each one's second or
 * else its last, and so on. A kernel file that serves only some values names those in a comment, in
 * the same form. */
#pragma once

#ifdef SW_HOST
#include <stdbool.h>
#include <stdint.h>

#define SW_LIST_MEMBER(name, ...) int64_t name;
#define SW_LIST_NAME(name, ...) #name " "

/* The members of the list's struct, and their names with a space after each. */
#define SW_MEMBERS(LIST) LIST(SW_LIST_MEMBER)
#define SW_NAMES(LIST) "" LIST(SW_LIST_NAME)
#else
#include "device/prelude.h"

/* Declares a type that the composer defines by sw_emit_type(). The linter gets the example. */
#ifdef SW_COMPOSED
#define SW_GENERATED_TYPE(name, example) typedef name name
#else
#define SW_GENERATED_TYPE(name, example) typedef example name
#endif
#endif

/* The arguments of a family that has none. C has no empty struct. */
typedef struct {
    char unused;
} sw_no_args;
