/* Writes a program: one self-contained text, which is C for the CPU and CUDA C++ for a GPU.
 *
 * Functions that return an expression first write the declarations that it needs. In expressions,
 * `params` is the launch's words and `i` the item's index. Nothing here fails but for lack of
 * memory, which sw_emitter_finish() tells at the end. */
#pragma once
#include "model/node.h"

typedef struct sw_declaration sw_declaration;

typedef struct {
    /* What the program is for. All of it is in the key. */
    bool for_gpu;
    bool small_tiles;
    const struct sw_limits *limits;
    const sw_node *arrays; /* All that the call has bound. */

    bool checks_indices; /* Something written uses the error word. */
    bool checks_for_nan; /* So does a fold that can fail only on NaN, which nobody waits for. */
    sw_buffer text;
    sw_buffer macros; /* The name and the value of each constant, each followed by a zero byte. */
    sw_buffer linked; /* A `const sw_op *` for each LTO-IR operator that the text calls. */
    sw_arena *arena;
    sw_declaration *declarations;
    int declaration_count;
} sw_emitter;

#define SW_EMIT(e, ...) sw_buffer_print(&(e)->text, __VA_ARGS__)
#define SW_TEXT(e, ...) sw_arena_print((e)->arena, __VA_ARGS__)

/* ---- emitter.c ---- */

/* Writes an embedded file and those that it includes, each once a program. */
void sw_emit_file(sw_emitter *e, const char *name);
/* Defines the macros of a contract's `LIST` from its struct `*values`; see device/contract.h. They
 * go at the top of the program, wherever this is called. */
#define SW_EMIT_CONSTANTS(e, LIST, values) sw_emit_constants(e, SW_NAMES(LIST), values)
void sw_emit_constants(sw_emitter *e, const char *names, const void *values);
/* Appends the program to `program`, and frees all but `linked`. False if memory has run out. */
bool sw_emitter_finish(sw_emitter *e, sw_buffer *program);
void sw_emit_define(sw_emitter *e, const char *name, int64_t value);
/* Sets `name` for the thing identified by the other arguments. True if it is new, and so is still
 * to be declared. Names follow the order of first use, so equal programs have equal text. */
bool sw_declare(sw_emitter *e, const char *stem, const void *a, const void *b, int64_t variant,
                const char **name);

/* ---- values.c ---- */

/* One number within an item. */
typedef struct {
    const sw_type *type;
    const char *path;    /* Such as ".v[i0]". */
    const char *offset;  /* Such as "0 + 8 + i0 * 4". */
    int64_t offset_bits; /* Has every bit of the offset, and of the item's size. */
    const char *lead;    /* NULL, or what goes before the variable's name if the path needs it. */
} sw_place;

/* The place within the C variable `name`. */
static inline const char *sw_in_variable(sw_emitter *e, const char *name, const sw_place *place) {
    return SW_TEXT(e, "%s%s%s", place->lead ? place->lead : "", name, place->path);
}

typedef void sw_number_visitor(sw_emitter *e, const sw_place *a, const sw_place *b,
                               const void *context);
/* Writes statements for the numbers of `a`, in order, each with its counterpart in `b`. */
void sw_each_number(sw_emitter *e, const sw_type *a, const sw_type *b, sw_number_visitor *visit,
                    const void *context);
/* The same for one part of an item. */
void sw_each_number_in(sw_emitter *e, const sw_place *part, sw_number_visitor *visit,
                       const void *context);
/* For a value of more than SW_REGISTER_BYTES, these three go in any order, and their places may
 * have a `lead`. The second visits a part whole if it is best copied as bytes. The
 * third visits a string whole, and not by its characters. */
void sw_each_number_unordered(sw_emitter *e, const sw_type *type, sw_number_visitor *visit,
                              const void *context);
void sw_each_span(sw_emitter *e, const sw_type *type, sw_number_visitor *visit,
                  const void *context);
void sw_each_leaf(sw_emitter *e, const sw_type *a, const sw_type *b, sw_number_visitor *visit,
                  const void *context);
/* sw_each_number_unordered() for a key with the `directions` of an sw_order, which may be NULL. The
 * numbers of a field with a '-' get the context `turned`. */
void sw_each_key_number(sw_emitter *e, const sw_type *key, const char *directions,
                        sw_number_visitor *visit, const void *context, const void *turned);
/* For other walks: a field by number, or a subarray's item by the expression `index`. */
sw_place sw_part_of(sw_emitter *e, const sw_place *whole, int64_t field, const char *index);
/* What goes before the loops over a value of this type. */
const char *sw_loop_pragma(const sw_emitter *e, const sw_type *whole);
void sw_open_loop(sw_emitter *e, const char *pragma, const char *index, int64_t count);
/* The C type in which operators see `type`. */
const char *sw_c_type(sw_emitter *e, const sw_type *type);
/* Defines `name` as that C type, for a contract's SW_GENERATED_TYPE. */
void sw_emit_type(sw_emitter *e, const char *name, const sw_type *type);
/* How many of a GPU's registers a value of a native type takes. */
int64_t sw_registers_for(const sw_type *native);
/* Declares `name` as that type, which may be a subarray: "float name[3]". */
const char *sw_declarator(sw_emitter *e, const sw_type *type, const char *name);
const char *sw_member(sw_emitter *e, const sw_type *record, int64_t field);
/* A number converts to a record by filling every field. */
const char *sw_converted(sw_emitter *e, const char *value, const sw_type *from, const sw_type *to);
/* Its visitor, which assigns a part of `from` to one of `to`. */
sw_number_visitor sw_convert_leaf;
/* A time, or a count of ticks, in a unit that it promotes to. It may take 128 bits. */
const char *sw_wide_ticks(sw_emitter *e, const char *value, const sw_type *from, const sw_type *to);
/* The parts of any number. */
const char *sw_real_of(sw_emitter *e, const char *value, const sw_type *number);
const char *sw_imaginary_of(sw_emitter *e, const char *value, const sw_type *number);

/* ---- tables.c ---- */

/* `loops` is how many loops are open around it. */
typedef void sw_part_visitor(sw_emitter *e, const sw_place *a, const sw_place *b, int loops,
                             const void *context);
/* If `a` is a record of very many fields, visits those that are no records, and returns true. */
bool sw_walk_by_tables(sw_emitter *e, const sw_place *a, const sw_place *b, int loops,
                       sw_part_visitor *visit, const void *context);

/* ---- casts.c ---- */

/* The value after a cast that sw_check_cast() allows. */
const char *sw_cast(sw_emitter *e, const char *value, const sw_type *from, const sw_type *to);

/* ---- layouts.c ---- */

/* The functions `T load(const uint8_t *)` and `void store(uint8_t *, T)` for items whose addresses
 * are multiples of `alignment`. A store zeroes gaps if `whole`, and else leaves them alone. */
const char *sw_loader(sw_emitter *e, const sw_type *type, int64_t alignment);
const char *sw_storer(sw_emitter *e, const sw_type *type, int64_t alignment, bool whole);
/* The value as it would be loaded after a store, which rounds 16-bit floats. */
const char *sw_as_stored(sw_emitter *e, const char *value, const sw_type *type);

/* ---- builtins.c ---- */

/* The function `T (T, T)`. */
const char *sw_builtin_function(sw_emitter *e, sw_op_kind kind, const sw_type *type);
/* Its visitor, which sets a part of `result` from `a` and `b`. The context is the sw_op_kind. */
sw_number_visitor sw_combine_numbers;

/* ---- wide.c ---- */

/* The type in which SW_ADD or SW_MULTIPLY carries a value. NULL if that would be too large. */
const sw_type *sw_wide_type(const sw_type *native, sw_op_kind kind, bool pairs_doubles);
/* Declares narrow_t, widened(), combine() and narrowed(), given `wide` as acc_t. */
void sw_emit_wide_fold(sw_emitter *e, sw_op_kind kind, const sw_type *narrow, const sw_type *wide);

/* ---- fold_check.c ---- */

/* Declares the functions of acc_t that device/fold/check.h calls. */
void sw_emit_fold_check(sw_emitter *e, const sw_type *accumulator, const sw_op *op);

/* ---- comparisons.c ---- */

/* The function `bool (T, T)` that compares field by field. */
const char *sw_equality_function(sw_emitter *e, const sw_type *type);
/* The same for two types that sw_check_comparable() allows. */
const char *sw_comparison_function(sw_emitter *e, const sw_type *a, const sw_type *b);
/* Whether one number sorts before another. NaN and NaT are last, and tie with their like. */
const char *sw_precedes(sw_emitter *e, const sw_type *number, const char *a, const char *b);
/* Whether `a` wins over `b`, as an expression, for two numbers. */
typedef const char *sw_number_order(sw_emitter *e, const sw_type *number, const char *a,
                                    const char *b, const void *context);
/* Statements that return whether the variable `a` wins at the first number where either does. */
void sw_emit_lexicographic(sw_emitter *e, const sw_type *type, const char *a, const char *b,
                           sw_number_order *wins, const void *context);
/* The function `bool (T, T)` that tells what sw_precedes() does, field by field. NaN and NaT are
 * last when descending too. The last two arguments are those of an sw_order. */
const char *sw_order_function(sw_emitter *e, const sw_type *type, bool descending,
                              const char *directions);
/* The functions of SW_SAME_KEY and SW_TIE_NANS. */
const char *sw_same_key_function(sw_emitter *e, const sw_type *key);
const char *sw_tie_nans_function(sw_emitter *e, const sw_type *key);

/* ---- exact_keys.c ---- */

/* A type by which values of `a` and of `b`, which must promote, are ordered exactly. That is their
 * common type, but with two words wherever it would round an integer or overflow a time. */
const sw_type *sw_exact_key_type(const sw_type *a, const sw_type *b);
/* The value, of either type, as such a key. */
const char *sw_exact_key(sw_emitter *e, const char *value, const sw_type *from, const sw_type *key);

/* ---- words.c ---- */

/* The function `sw_words_type(T) (T)`. */
const char *sw_words_function(sw_emitter *e, const sw_type *key, bool descending,
                              const char *directions);
/* The word of a 16-bit float, from its bits in memory. */
const char *sw_word_of_half(sw_emitter *e, const char *bits, const sw_type *half, bool descending);
/* The bits of a key whose word is `word`, if the key is a plain number; else NULL. */
const char *sw_bits_from_word(sw_emitter *e, const sw_type *key, bool descending);

/* ---- operators.c ---- */

typedef struct {
    const char *text;
    const sw_type *type;
} sw_expression;

/* The operator applied to operands of the types that it was typed for. */
const char *sw_applied(sw_emitter *e, const sw_bound_op *op, const sw_expression *operands);

/* ---- linked.c ---- */

/* The same for an LTO-IR operator. */
const char *sw_linked_call(sw_emitter *e, const sw_bound_op *op, const sw_expression *operands);

/* ---- sequences.c ---- */

/* Item `i` of an input, read from where it lies. */
const char *sw_item(sw_emitter *e, const sw_node *node);
/* The address of an array's item `i`. */
const char *sw_address(sw_emitter *e, const sw_node *array);
/* The function `T (params, i)`, which reports an index that is not below params[count_param] and
 * gives zeros.
 */
const char *sw_checked_reader(sw_emitter *e, const sw_node *node, int count_param);
/* Declares `uint8_t *<name>_address(params, i)` for an array or a take from one. It reports a bad
 * index, and gives NULL. */
void sw_emit_address(sw_emitter *e, const char *name, const sw_node *node);
/* Declares `T <name>_at(params, i)`; or if `tiled`, a struct `<name>_tile` for device/tile.cuh. */
void sw_emit_input(sw_emitter *e, const char *name, const sw_node *node, const sw_type *as,
                   bool tiled);
/* Declares `void <name>_put(params, i, T)`, or that struct. */
void sw_emit_output(sw_emitter *e, const char *name, const sw_node *node, const sw_type *from,
                    bool tiled);
