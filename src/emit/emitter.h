/* The emitter, which generates a program's source: one self-contained text, in C for the CPU or
 * CUDA C++ for a GPU.
 *
 * A function here that returns text, such as an expression or a generated function's name, first
 * emits the declarations that the text needs. So call it before starting the function that will use
 * it. In generated expressions, `params` is the launch's parameters and `i` the item's index.
 * Nothing fails except for lack of memory, which sw_emitter_finish() reports at the end. */
#pragma once
#include "model/node.h"

typedef struct sw_declaration sw_declaration;

typedef struct {
    /* What the program is for. All of it is in the key. */
    bool for_gpu;
    bool small_tiles;
    const struct sw_limits *limits;
    const sw_node *arrays; /* A list of all the arrays that the call has bound. */

    bool reports_faults; /* Some emitted code may report a fault in the error word. */
    /* A fold's check may report a fault, but only for a NaN, so no caller waits for it. */
    bool reports_nan_faults;
    sw_buffer text;
    sw_buffer macros; /* The name and the value of each constant, each followed by a zero byte. */
    sw_buffer linked; /* A `const sw_op *` for each LTO-IR operator that the text calls. */
    sw_arena *arena;
    sw_declaration *declarations;
    int declaration_count;
} sw_emitter;

/* SW_EMIT appends formatted text to the program. SW_TEXT returns it as a string in the arena. */
#define SW_EMIT(e, ...) sw_buffer_print(&(e)->text, __VA_ARGS__)
#define SW_TEXT(e, ...) sw_arena_print((e)->arena, __VA_ARGS__)

/* ---- emitter.c ---- */

/* Emits an embedded file, with the files that it includes inlined. Each appears once in a
 * program. */
void sw_emit_file(sw_emitter *e, const char *name);
/* Defines the macros of a contract's `LIST` from its struct `*values`; see device/contract.h. They
 * go at the top of the program, wherever this is called. */
#define SW_EMIT_CONSTANTS(e, LIST, values) sw_emit_constants(e, SW_NAMES(LIST), values)
void sw_emit_constants(sw_emitter *e, const char *names, const void *values);
/* Appends the program to `program`, and frees all but `linked`. False if memory has run out. */
bool sw_emitter_finish(sw_emitter *e, sw_buffer *program);
/* Sets `name` to a unique identifier for the thing that the other arguments identify. Returns true
 * the first time, when the caller must emit its declaration. Names are numbered in order of first
 * use, so equal programs have equal text. */
bool sw_declare(sw_emitter *e, const char *stem, const void *a, const void *b, int64_t variant,
                const char **name);

/* ---- walks.c ---- */

/* A part of an item, such as one number, as a walk through the item's type finds it. */
typedef struct {
    const sw_type *type;
    const char *path;   /* Its access path from a variable, such as ".v[i0]". */
    const char *offset; /* Its byte offset in memory, such as "0 + 8 + i0 * 4". */
    /* The bitwise or of the offset's terms and the item's size, which bounds its alignment. */
    int64_t offset_bits;
    const char *lead; /* NULL, or text that goes before the variable's name, in a walk by tables. */
} sw_place;

/* An lvalue expression for the place within the C variable `name`. */
static inline const char *sw_in_variable(sw_emitter *e, const char *name, const sw_place *place) {
    return SW_TEXT(e, "%s%s%s", place->lead ? place->lead : "", name, place->path);
}

/* Emits the statements for one number, or leaf, and its counterpart in a second type. */
typedef void sw_number_visitor(sw_emitter *e, const sw_place *a, const sw_place *b,
                               const void *context);
/* Visits the numbers of `a` in order, each with its counterpart in `b`. */
void sw_each_number(sw_emitter *e, const sw_type *a, const sw_type *b, sw_number_visitor *visit,
                    const void *context);
/* Visits the numbers within one part of an item, in order. */
void sw_each_number_in(sw_emitter *e, const sw_place *part, sw_number_visitor *visit,
                       const void *context);
/* Visits the numbers of a type. In a value of more than SW_REGISTER_BYTES they may come in any
 * order, and their places may have a `lead`. */
void sw_each_number_unordered(sw_emitter *e, const sw_type *type, sw_number_visitor *visit,
                              const void *context);
/* sw_each_number_unordered(), except that it visits a *span* whole: a part that is best copied as
 * bytes. */
void sw_each_span(sw_emitter *e, const sw_type *type, sw_number_visitor *visit,
                  const void *context);
/* sw_each_number_unordered() for two types, except that it visits a string whole, and not character
 * by character. */
void sw_each_leaf(sw_emitter *e, const sw_type *a, const sw_type *b, sw_number_visitor *visit,
                  const void *context);
/* Visits the numbers of a sort key, as sw_each_number_unordered() does. `directions` is that of an
 * sw_order, or NULL. The numbers of a field marked '-' get `reversed` as their context. */
void sw_each_key_number(sw_emitter *e, const sw_type *key, const char *directions,
                        sw_number_visitor *visit, const void *context, const void *reversed);
/* One step of a custom walk: a record's field by number, or a subarray's item by the expression
 * `index`. */
sw_place sw_part_of(sw_emitter *e, const sw_place *whole, int64_t field, const char *index);
/* The unrolling pragma for loops over a value of this type, or "". */
const char *sw_loop_pragma(const sw_emitter *e, const sw_type *whole);
/* Emits the head of a loop of `index` from 0 to `count`. The caller closes its brace. */
void sw_open_loop(sw_emitter *e, const char *pragma, const char *index, int64_t count);

/* ---- values.c ---- */

/* The C type in which operators see `type`. */
const char *sw_c_type(sw_emitter *e, const sw_type *type);
/* Defines `name` as that C type, for a contract's SW_GENERATED_TYPE. */
void sw_emit_type(sw_emitter *e, const char *name, const sw_type *type);
/* How many GPU registers a value of a native type takes. */
int64_t sw_registers_for(const sw_type *native);
/* A declarator of `name` with the C type of `type`, which may be a subarray: "float name[3]". */
const char *sw_declarator(sw_emitter *e, const sw_type *type, const char *name);
/* The C member name of a record's field. */
const char *sw_member(sw_emitter *e, const sw_type *record, int64_t field);

/* ---- conversions.c ---- */

/* An expression for `value` converted implicitly to the type `to`. A number converts to a record by
 * filling every field. */
const char *sw_converted(sw_emitter *e, const char *value, const sw_type *from, const sw_type *to);
/* The visitor behind sw_converted(), which assigns a leaf of the variable `from` to one of `to`. */
sw_number_visitor sw_convert_leaf;
/* An expression for a time, or a count of ticks, in the unit of `to`, to which it promotes. It is
 * exact, and so may have 128 bits. */
const char *sw_wide_ticks(sw_emitter *e, const char *value, const sw_type *from, const sw_type *to);
/* An expression for the real part of any number. */
const char *sw_real_of(sw_emitter *e, const char *value, const sw_type *number);
/* An expression for the imaginary part of any number, which is "0" unless it is complex. */
const char *sw_imaginary_of(sw_emitter *e, const char *value, const sw_type *number);

/* ---- tables.c ---- */

/* Emits the statements for two corresponding parts, around which `loops` loops are open. */
typedef void sw_part_visitor(sw_emitter *e, const sw_place *a, const sw_place *b, int loops,
                             const void *context);
/* If `a` is a record of very many fields, visits its parts that are not records, in loops over
 * tables, and returns true. Otherwise it emits nothing. */
bool sw_walk_by_tables(sw_emitter *e, const sw_place *a, const sw_place *b, int loops,
                       sw_part_visitor *visit, const void *context);

/* ---- casts.c ---- */

/* An expression for `value` after a cast that sw_check_cast() allows. */
const char *sw_cast(sw_emitter *e, const char *value, const sw_type *from, const sw_type *to);

/* ---- layouts.c ---- */

/* The name of a function `T load(const uint8_t *)`, for items whose addresses are multiples of
 * `alignment`. */
const char *sw_loader(sw_emitter *e, const sw_type *type, int64_t alignment);
/* The name of a function `void store(uint8_t *, T)`, for items whose addresses are multiples of
 * `alignment`. It zeroes the gaps between fields if `whole`, and otherwise leaves them alone. */
const char *sw_storer(sw_emitter *e, const sw_type *type, int64_t alignment, bool whole);
/* An expression for `value` as it would be after a store and a load, which rounds 16-bit floats. */
const char *sw_as_stored(sw_emitter *e, const char *value, const sw_type *type);

/* ---- builtins.c ---- */

/* The name of a function `T (T, T)` that applies a built-in operator. */
const char *sw_builtin_function(sw_emitter *e, sw_op_kind kind, const sw_type *type);
/* The visitor behind sw_builtin_function(), which sets a leaf of the variable `result` from those
 * of `a` and `b`. Its context points to the sw_op_kind. */
sw_number_visitor sw_combine_numbers;

/* ---- wide.c ---- */

/* The wide accumulator type of a fold by SW_ADD or SW_MULTIPLY. With `pairs_doubles`, a sum of
 * doubles is carried in double-doubles. NULL if the type would be too large. */
const sw_type *sw_wide_type(const sw_type *native, sw_op_kind kind, bool pairs_doubles);
/* Emits narrow_t, widened(), combine() and narrowed() for a fold whose acc_t is the type `wide`. */
void sw_emit_wide_fold(sw_emitter *e, sw_op_kind kind, const sw_type *narrow, const sw_type *wide);

/* ---- fold_check.c ---- */

/* Emits the functions on acc_t that device/fold/check.h calls. */
void sw_emit_fold_check(sw_emitter *e, const sw_type *accumulator, const sw_op *op);

/* ---- comparisons.c ---- */

/* The name of a function `bool (T, T)` that tests for equality, field by field. */
const char *sw_equality_function(sw_emitter *e, const sw_type *type);
/* The name of a function `bool (A, B)` that tests for equality between two types that
 * sw_check_comparable() allows. */
const char *sw_comparison_function(sw_emitter *e, const sw_type *a, const sw_type *b);
/* An expression for whether the number `a` sorts before `b`. NaNs and NaTs come last, and tie. */
const char *sw_precedes(sw_emitter *e, const sw_type *number, const char *a, const char *b);
/* Gives an expression for whether the number `a` strictly wins over `b` in some order. */
typedef const char *sw_number_order(sw_emitter *e, const sw_type *number, const char *a,
                                    const char *b, const void *context);
/* Emits statements that return whether the variable `a` wins over `b` at the first number where
 * either wins. */
void sw_emit_lexicographic(sw_emitter *e, const sw_type *type, const char *a, const char *b,
                           sw_number_order *wins, const void *context);
/* The name of a function `bool (T, T)` that extends sw_precedes() lexicographically to any type.
 * NaN and NaT are last in descending order too. `descending` and `directions` are those of an
 * sw_order. */
const char *sw_order_function(sw_emitter *e, const sw_type *type, bool descending,
                              const char *directions);
/* The name of the function for the operator SW_SAME_KEY. */
const char *sw_same_key_function(sw_emitter *e, const sw_type *key);
/* The name of the function for the operator SW_TIE_NANS. */
const char *sw_tie_nans_function(sw_emitter *e, const sw_type *key);

/* ---- exact_keys.c ---- */

/* A type in which values of `a` and `b`, which must have a common type, compare exactly. It is that
 * common type, but with two words for each leaf where it would round an integer or overflow a
 * time. */
const sw_type *sw_exact_key_type(const sw_type *a, const sw_type *b);
/* An expression for `value` as a key of the type that sw_exact_key_type() gave. */
const char *sw_exact_key(sw_emitter *e, const char *value, const sw_type *from, const sw_type *key);

/* ---- words.c ---- */

/* The name of a function that maps a key to its radix words, of the type sw_words_type(key). */
const char *sw_words_function(sw_emitter *e, const sw_type *key, bool descending,
                              const char *directions);
/* An expression for the radix word of a 16-bit float, given its bits in memory. */
const char *sw_word_of_half(sw_emitter *e, const char *bits, const sw_type *half, bool descending);
/* An expression that turns the variable `word` back into a key's bits, if the key is a plain
 * number. Otherwise NULL. */
const char *sw_bits_from_word(sw_emitter *e, const sw_type *key, bool descending);

/* ---- operators.c ---- */

/* The text of an expression, and the type of its value. */
typedef struct {
    const char *text;
    const sw_type *type;
} sw_expression;

/* An expression that applies an operator to operands of the types that it was typed for. It reads
 * captures from `params`, so the function around it must take those. Its type is
 * `op->typed.result`, but a 16-bit float is not rounded until sw_as_stored(). */
const char *sw_applied(sw_emitter *e, const sw_bound_op *op, const sw_expression *operands);

/* ---- linked.c ---- */

/* An expression that calls an LTO-IR operator on operands of the types that it was typed for. */
const char *sw_linked_call(sw_emitter *e, const sw_bound_op *op, const sw_expression *operands);

/* ---- lines.c ---- */

/* Whether a CPU kernel should go through the sequences by device/lines.h. `out` may be NULL. */
bool sw_gains_by_lines(const sw_node *x, const sw_node *out);
/* Emits that file's functions. Readers and writers of the sequences that are emitted later take a
 * line's parameters, and an index within it. */
void sw_emit_lines(sw_emitter *e, sw_node *x, sw_node *out);
/* Notes that a GPU kernel's strips of the sequence each lie within a line. */
void sw_mark_lines(sw_node *node);

/* ---- sequences.c ---- */

/* An expression for item `i` of an input, read directly and not through a tile. */
const char *sw_item(sw_emitter *e, const sw_node *node);
/* An expression for the position of a terminal's item `i`: an array's address, a counter's value,
 * or how far a generator's state advances. */
const char *sw_position(sw_emitter *e, const sw_node *terminal);
/* An expression for the address of an array's item `i`. */
const char *sw_address(sw_emitter *e, const sw_node *array);
/* The name of a function `T (params, i)` that reads an input with a bounds check. For an index
 * outside [0, params[count_param]) it reports a fault and returns zeros. A negative `count_param`
 * omits the check. */
const char *sw_checked_reader(sw_emitter *e, const sw_node *node, int count_param);
/* Emits `uint8_t *<name>_address(params, i)` for an array, or a take from one. For a bad index that
 * function reports a fault and returns NULL. */
void sw_emit_address(sw_emitter *e, const char *name, const sw_node *node);
/* Emits the reader of an input, whose items it converts to the type `as`: a function
 * `T <name>_at(params, i)`, or if `tiled` a struct `<name>_tile` for device/tile.cuh. */
void sw_emit_input(sw_emitter *e, const char *name, const sw_node *node, const sw_type *as,
                   bool tiled);
/* Emits the writer of an output, for values of the type `from`: a function
 * `void <name>_put(params, i, T)`, or if `tiled` a struct `<name>_tile` for device/tile.cuh. */
void sw_emit_output(sw_emitter *e, const char *name, const sw_node *node, const sw_type *from,
                    bool tiled);
