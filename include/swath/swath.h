/** @file
 * swath: parallel primitives over any record type with any operator, on NVIDIA GPUs and CPUs.
 *
 * Arguments are plain values that describe memory, and nothing here needs to be destroyed. What a
 * description points to (shapes, captures, source text, host values) is read during the call only.
 * Every function may be called from any thread. The library never prints or exits. */
#ifndef SWATH_H
#define SWATH_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
#include <initializer_list>
extern "C" {
#endif

/** The version of this header. Before version 1, each minor version has an ABI of its own. */
#define SW_VERSION "0.1.0"
/** Marks the functions that the shared library exports. */
#define SW_API __attribute__((visibility("default")))

/** @defgroup errors Errors
 * A function reports failure by its status, or by a NULL result, and leaves a message for the
 * calling thread.
 * @{ */

/** The outcome of a call. */
typedef enum sw_status {
    SW_OK,            /**< Success, which is 0. */
    SW_ERROR_TYPE,    /**< An argument's type does not fit. */
    SW_ERROR_VALUE,   /**< A length, address or option does not fit. */
    SW_ERROR_OVERLAP, /**< An output overlaps an input; copy the input first. */
    SW_ERROR_BOUNDS,  /**< A kernel met an index that is out of range. */
    SW_ERROR_MEMORY,  /**< The host, the GPU or the caller's scratch has too little memory. */
    SW_ERROR_COMPILE, /**< An operator does not compile, or there is no compiler. */
    SW_ERROR_DEVICE,  /**< There is no such GPU, or its driver reported a failure. */
    SW_ERROR_STOPPED, /**< The queue's `should_stop` said so. */
} sw_status;

/** Explains the calling thread's latest failure. The text is valid until its next one. */
SW_API const char *sw_last_error(void);
/** The status of the calling thread's latest failure, for functions that only return NULL. A call
 * that succeeds does not reset it. */
SW_API sw_status sw_last_status(void);

/** @} */

/** @defgroup types Types
 * A type is a layout in memory. Equal types are the same pointer, and live as long as the process.
 * A function that makes a type returns NULL on failure, or if it is given NULL, so that nested
 * calls need one check.
 * @{ */

/** The layout of an item. sw_type_info_of() takes one apart. */
typedef struct sw_type sw_type;

/** What a type is at its outermost level. The kinds before SW_KIND_SUBARRAY are the numbers. */
typedef enum sw_kind {
    SW_KIND_BOOL,
    SW_KIND_INT8,
    SW_KIND_INT16,
    SW_KIND_INT32,
    SW_KIND_INT64,
    SW_KIND_UINT8,
    SW_KIND_UINT16,
    SW_KIND_UINT32,
    SW_KIND_UINT64,
    SW_KIND_FLOAT16,
    SW_KIND_BFLOAT16,
    SW_KIND_FLOAT32,
    SW_KIND_FLOAT64,
    SW_KIND_COMPLEX64,
    SW_KIND_COMPLEX128,
    SW_KIND_SUBARRAY,
    SW_KIND_RECORD,
    SW_KIND_BYTES,
    SW_KIND_TEXT,
    SW_KIND_OPAQUE,
    SW_KIND_DATETIME,
    SW_KIND_TIMEDELTA,
} sw_kind;

enum {
    SW_MAX_TYPE_BYTES = 1 << 16, /**< The greatest size of a type. */
    SW_MAX_TYPE_DEPTH = 32,      /**< How deep records and subarrays may nest. */
};

/** One field of a record. */
typedef struct sw_field {
    const char *name;    /**< Any text that no other field of the record has. */
    const sw_type *type; /**< Any type, a subarray included. */
    size_t offset;       /**< In bytes from the record's start, at any alignment. */
} sw_field;

/** The number of this kind, in the machine's byte order. NULL if the kind is no number. */
SW_API const sw_type *sw_scalar(sw_kind kind);
/** NumPy's `S`: a string of at most `length` bytes, padded with zeros. */
SW_API const sw_type *sw_bytes(size_t length);
/** NumPy's `U`: a string of at most `length` UTF-32 characters, padded with zeros. */
SW_API const sw_type *sw_text(size_t length);
/** NumPy's `V`: exactly `length` raw bytes. */
SW_API const sw_type *sw_opaque(size_t length);
/** NumPy's `M8`: an int64 count of a unit since 1970. The unit is text such as "D", "ns" or "10ms",
 * or "" for none. */
SW_API const sw_type *sw_datetime(const char *unit);
/** NumPy's `m8`: a duration, as an int64 count of a unit. The unit is text such as "D", "ns" or
 * "10ms", or "" for none. */
SW_API const sw_type *sw_timedelta(const char *unit);
/** A number, time or text in the other byte order. For a record, swap its fields. */
SW_API const sw_type *sw_swapped(const sw_type *scalar);
/** The type of a field such as `float v[3]`. Nest it for more dimensions. A subarray can only be a
 * field, and not the item of a sequence. */
SW_API const sw_type *sw_subarray(const sw_type *item, size_t count);
/** A record of `size` bytes with `count` fields, which are copied. They may be packed, out of
 * order, far apart or none. Where they overlap, the last one's store wins. */
SW_API const sw_type *sw_record(size_t size, const sw_field *fields, size_t count);
/** The record with NumPy's titles: one text, or NULL, for each field. Casts and comparisons take
 * note of titles. */
SW_API const sw_type *sw_with_titles(const sw_type *record, const char *const *titles);
/** The type with a declared alignment, as `__cuda_alignment__` gives one: a power of two, or 0 for
 * none. No field moves. */
SW_API const sw_type *sw_with_alignment(const sw_type *type, size_t alignment);
/** The record with its fields, which must be in order, moved to where CUDA would put them. A field
 * with a declared alignment keeps its layout. `alignment` is the one to declare for the whole: a
 * power of two, or 0 for what its fields need. */
SW_API const sw_type *sw_cuda_aligned(const sw_type *record, size_t alignment);
/** The bytes of one item, padding included. 0 for NULL. */
SW_API size_t sw_size_of(const sw_type *type);

/** The parts of a type. Its pointers stay valid as long as the process. */
typedef struct sw_type_info {
    sw_kind kind;              /**< What it is at its outermost level. */
    size_t size;               /**< In bytes. */
    size_t count;              /**< A record's fields, a subarray's items or a string's length. */
    const sw_field *fields;    /**< A record's, or else NULL. */
    const char *const *titles; /**< A record's: one text or NULL for each field. */
    const sw_type *item;       /**< A subarray's, or else NULL. */
    char unit[16];             /**< A time's, as sw_datetime() takes it. */
    size_t alignment;          /**< What sw_with_alignment() declared, or 0. */
    bool is_swapped;           /**< A number, time or text in the other byte order. */
    bool has_halves;           /**< It holds a float16 or bfloat16, at any depth. */
    /** What operators see: C layout, the machine's byte order, and float32 for 16-bit floats. */
    const sw_type *native;
} sw_type_info;

/** Takes a type apart, such as one that sw_fold_type() chose. All zero for NULL. */
SW_API sw_type_info sw_type_info_of(const sw_type *type);
/** The type that holds the values of both, as NumPy's `result_type`, field by field. NULL if there
 * is none. */
SW_API const sw_type *sw_promote(const sw_type *a, const sw_type *b);
/** Source that declares `name` with the type's size and offsets, in C, C++ or CUDA, and needs no
 * header. The caller frees it with free(). NULL on failure. */
SW_API char *sw_c_declaration(const sw_type *type, const char *name);

/** NumPy's rules for casts, each of which allows more than the one before. */
typedef enum sw_casting {
    SW_CAST_NO,        /**< The types are the same. */
    SW_CAST_EQUIV,     /**< Only byte order and layout change. */
    SW_CAST_SAFE,      /**< Every value is kept. */
    SW_CAST_SAME_KIND, /**< Values may narrow within their kind, as from float64 to float32. */
    SW_CAST_UNSAFE,    /**< Any cast that NumPy has. */
} sw_casting;

/** Whether sw_assign() takes items of `from` to `to` under the rule. */
SW_API bool sw_can_cast(const sw_type *from, const sw_type *to, sw_casting casting);
/** SW_OK if sw_assign() takes items of `from` to `to` under the rule. Otherwise SW_ERROR_TYPE, with
 * a message that says which rule or field is at fault. */
SW_API sw_status sw_check_cast(const sw_type *from, const sw_type *to, sw_casting casting);
/** Whether a cast from `from` to `to` drops the imaginary part of some number, at any depth. NumPy
 * warns of such a cast. */
SW_API bool sw_drops_imaginary(const sw_type *from, const sw_type *to);

/** How a time changes its unit, in up to three steps. */
typedef struct sw_time_scale {
    int64_t months_in;  /**< If not 0, a tick is so many months, and first becomes days. */
    int64_t multiplier; /**< The count is multiplied by this, */
    int64_t divisor;    /**< and divided by this, rounding down. */
    int64_t months_out; /**< If not 0, the days then become ticks of so many months. */
} sw_time_scale;

/** Finds how a time of the type `from` converts to `to`. False if either is no time, if only `to`
 * lacks a unit, or if the factor between the units does not fit an int64. */
SW_API bool sw_scale_between(const sw_type *from, const sw_type *to, sw_time_scale *scale);

/** @name Number types
 * @{ */
/** Short for sw_scalar() of the kind with this name. */
#define SW_BOOL sw_scalar(SW_KIND_BOOL)
#define SW_INT8 sw_scalar(SW_KIND_INT8)
#define SW_INT16 sw_scalar(SW_KIND_INT16)
#define SW_INT32 sw_scalar(SW_KIND_INT32)
#define SW_INT64 sw_scalar(SW_KIND_INT64)
#define SW_UINT8 sw_scalar(SW_KIND_UINT8)
#define SW_UINT16 sw_scalar(SW_KIND_UINT16)
#define SW_UINT32 sw_scalar(SW_KIND_UINT32)
#define SW_UINT64 sw_scalar(SW_KIND_UINT64)
#define SW_FLOAT16 sw_scalar(SW_KIND_FLOAT16)
#define SW_BFLOAT16 sw_scalar(SW_KIND_BFLOAT16)
#define SW_FLOAT32 sw_scalar(SW_KIND_FLOAT32)
#define SW_FLOAT64 sw_scalar(SW_KIND_FLOAT64)
#define SW_COMPLEX64 sw_scalar(SW_KIND_COMPLEX64)
#define SW_COMPLEX128 sw_scalar(SW_KIND_COMPLEX128)
/** @} */

/** The sw_field for a member of a C struct, as an argument of SW_RECORD. */
#define SW_FIELD(Struct, member, type)                                                             \
    { #member, (type), offsetof(Struct, member) }
#ifdef __cplusplus
inline const sw_type *sw_record_from(size_t size, std::initializer_list<sw_field> fields) {
    return sw_record(size, fields.begin(), fields.size());
}
#define SW_RECORD(Struct, ...) sw_record_from(sizeof(Struct), {__VA_ARGS__})
#else
/** The type of a C struct, as in
 * `SW_RECORD(Point, SW_FIELD(Point, x, SW_FLOAT32), SW_FIELD(Point, y, SW_FLOAT32))`. */
#define SW_RECORD(Struct, ...)                                                                     \
    sw_record(sizeof(Struct), (const sw_field[]){__VA_ARGS__},                                     \
              sizeof((const sw_field[]){__VA_ARGS__}) / sizeof(sw_field))
#endif

/** @} */

/** @defgroup sequences Sequences
 * A sequence is an array, or a lazy description that fuses into the algorithm's kernel. They nest
 * freely, and serve as any argument. A lazy one points to its parts, which must outlive the call.
 * The functions that make sequences only describe; the call that gets one checks it.
 * @{ */

typedef struct sw_op sw_op;

/** Which function made a sequence. */
typedef enum sw_iter_kind {
    SW_ITER_NONE,       /**< A zeroed sequence, which means "not given". */
    SW_ITER_ARRAY,      /**< sw_array() or sw_strided(). */
    SW_ITER_VALUE,      /**< sw_value() or sw_repeat(). */
    SW_ITER_COUNTING,   /**< sw_counting(). */
    SW_ITER_SHUFFLED,   /**< sw_shuffled(). */
    SW_ITER_DISCARD,    /**< sw_discard(). */
    SW_ITER_MAP,        /**< sw_map(). */
    SW_ITER_ZIP,        /**< sw_zip(). */
    SW_ITER_TAKE,       /**< sw_take(). */
    SW_ITER_REVERSE,    /**< sw_reverse(). */
    SW_ITER_MAP_OUTPUT, /**< sw_map_output(). */
    SW_ITER_GENERATE,   /**< sw_generate(). */
    SW_ITER_ROWS,       /**< sw_rows(). */
} sw_iter_kind;

/** The flags of an array or a take. */
enum {
    SW_READ_ONLY = 1,    /**< Refuse it as an output. */
    SW_OWNS_PADDING = 2, /**< Bytes between fields may be written, which makes stores faster. */
    SW_ON_QUEUE = 4,     /**< It is known to be on the queue's device: skip that check. */
    SW_STREAMING = 8,    /**< A hint that it is read once, and need not stay in caches. */
    SW_UPDATED = 16,     /**< A capture that the operator changes with sw_atomic_add or sw_set. */
    SW_IN_RANGE = 32,    /**< A take's indices are from 0 to the last: skip that check. */
    SW_SHARED = 64,      /**< It may overlap outputs that have this flag: no item goes to both. */
    SW_DISTINCT = 128,   /**< A written take's indices name each item at most once. */
};

enum { SW_MAX_DIMS = 32 /**< The most dimensions of a sequence. */ };

/** A sequence. Make one with the functions of this group, and then add flags. A zeroed one means
 * "not given". */
typedef struct sw_iter {
    sw_iter_kind kind;      /**< Which of the other members count. */
    unsigned flags;         /**< SW_READ_ONLY and its kin. */
    const sw_type *type;    /**< The items' of an array, a value or a counter. */
    void *data;             /**< An array's first item, or a value. */
    int ndim;               /**< The number of dimensions. */
    int64_t count;          /**< The length, where `shape` is NULL. */
    const int64_t *shape;   /**< `ndim` lengths, or NULL for one dimension. */
    const int64_t *strides; /**< In bytes or a counter's units; or NULL for C order. */
    int64_t start;          /**< A counter's first value. */
    int64_t step;           /**< What a counter adds for each item, where `strides` is NULL. */
    int64_t limit;          /**< A shuffle permutes the counter's values, which are below this. */
    uint64_t seed;          /**< A shuffle's. */
    const struct sw_iter *parts;          /**< A map's or zip's inputs, or a take's indices. */
    int part_count;                       /**< The number of `parts`. */
    const struct sw_iter *source;         /**< What a take indexes. */
    const char *const *names;             /**< A zip's fields, or NULL. */
    const sw_op *op;                      /**< A map's. */
    const struct sw_generator *generator; /**< What sw_generate() was given. */
    int64_t skipped; /**< Items that sw_iter_advance() has taken off the front. */
} sw_iter;

/** A sequence that an algorithm writes. The name only tells outputs from inputs, for readers and
 * for bindings that are generated from this header. */
typedef sw_iter sw_output;

/** `count` adjacent items, at any alignment, in the memory of the call's device. */
SW_API sw_iter sw_array(const void *data, const sw_type *type, int64_t count);
/** An array of `ndim` dimensions, taken in C order. `data` is the address of its first item. The
 * strides count bytes, and may be negative or zero; NULL means adjacent items. */
SW_API sw_iter sw_strided(const void *data, const sw_type *type, int ndim, const int64_t *shape,
                          const int64_t *strides);
/** One value in host memory, whatever the call's device. It is read during the call, and
 * broadcasts to any shape. */
SW_API sw_iter sw_value(const void *value, const sw_type *type);

/** An input that gives one value in host memory `count` times. */
SW_API sw_iter sw_repeat(const void *value, const sw_type *type, int64_t count);
/** An input of the `count` numbers start, start + step, ... in an integer type, wrapping. */
SW_API sw_iter sw_counting(const sw_type *type, int64_t start, int64_t step, int64_t count);
/** An input of the int64 numbers from 0 to count - 1, in an order that only `count` and `seed`
 * decide, on every device. */
SW_API sw_iter sw_shuffled(int64_t count, uint64_t seed);
/** The input `op(xs[0][i], xs[1][i], ...)`, with the `count` inputs broadcast together. An item is
 * computed as often as it is needed: not at all for a discard, and twice by some algorithms. */
SW_API sw_iter sw_map(const sw_op *op, const sw_iter *xs, int count);

/** An input or output of records, with a field for each of the `count` sequences, which broadcast
 * together. `names` may be NULL for f0, f1, ... */
SW_API sw_iter sw_zip(const sw_iter *xs, int count, const char *const *names);
/** The input or output `x[indices[i]]`, with `x` taken flat. A negative index counts from the end.
 * One that is out of range reads zeros or writes nothing, and is a fault that sw_synchronize()
 * reports. Of an output's items for one index, the last stays; the flag SW_DISTINCT saves the time
 * and scratch for that. */
SW_API sw_iter sw_take(const sw_iter *x, const sw_iter *indices);
/** The input or output `x` from its last item to its first: every axis is flipped. */
SW_API sw_iter sw_reverse(const sw_iter *x);
/** The input or output `x`, of the shape (n, ...), as n items. Their width is not compiled in, and
 * a fold goes element by element. sw_take(), sw_reverse() and sw_iter_advance() of rows are rows.
 * An output for rows is such a sequence too, or any whose last axes are a row's. docs/rows.md lists
 * the algorithms that take rows; any other gives SW_ERROR_TYPE. */
SW_API sw_iter sw_rows(const sw_iter *x);

/** An output that takes any number of items. What only it would get is not loaded, computed or
 * stored. */
SW_API sw_iter sw_discard(void);
/** An output that stores `op(item)` in `out`. */
SW_API sw_iter sw_map_output(const sw_op *op, const sw_iter *out);

/** A sequence whose state only its operators understand. Item i is `read(advance(state, i))`, and
 * is stored by `write(advance(state, i), item)`. */
typedef struct sw_generator {
    sw_iter state;        /**< One value, from sw_value(). */
    const sw_op *read;    /**< May be NULL for an output. */
    const sw_op *advance; /**< Takes the state and an int64, and gives a state. */
    const sw_op *write;   /**< May be NULL for an input. */
} sw_generator;

/** The first `count` items of a generator, as an input or an output. */
SW_API sw_iter sw_generate(const sw_generator *generator, int64_t count);

/** A sequence of one dimension, of any kind, without its first `count` items. */
SW_API sw_iter sw_iter_advance(sw_iter x, int64_t count);

/** The shape of a sequence. A zeroed one has no dimensions, and so broadcasts with any. */
typedef struct sw_shape {
    int ndim;                    /**< The number of dimensions. */
    bool is_open;                /**< It only discards, so any length fits it. */
    int64_t count;               /**< The product of the lengths. */
    int64_t length[SW_MAX_DIMS]; /**< Outermost first. */
} sw_shape;

/** Checks the description of a sequence, and finds the shape that its parts broadcast to. */
SW_API sw_status sw_shape_of(const sw_iter *iter, sw_shape *shape);
/** Widens `shape` so that both it and `other` broadcast to it, by NumPy's rules. SW_ERROR_VALUE if
 * they cannot, or if that makes 2^63 items or more. */
SW_API sw_status sw_broadcast(sw_shape *shape, const sw_shape *other);
/** Finds strides for a new array of adjacent items, in the shape that the `count` inputs broadcast
 * to, and with their order of axes in memory. Where they disagree it is C order, as in NumPy.
 * `strides` gets one for each axis. sw_transform() is quickest into such an array. */
SW_API sw_status sw_result_strides(const sw_iter *xs, int count, size_t item_size,
                                   int64_t *strides);

/** @} */

/** @defgroup operators Operators
 * An operator is a built-in, C source or LTO-IR. It is compiled into the kernel that uses it.
 * @{ */

/** The built-in operators, which apply field by field to records. */
typedef enum sw_op_kind {
    SW_OP_SOURCE,   /**< No built-in: the operator has `source` or `ltoir`. */
    SW_ADD,         /**< Integers wrap. A fold of nothing gives 0. */
    SW_MULTIPLY,    /**< Integers wrap. A fold of nothing gives 1. */
    SW_MINIMUM,     /**< Gives NaN if either operand is NaN. */
    SW_MAXIMUM,     /**< Gives NaN if either operand is NaN. */
    SW_BITWISE_AND, /**< For integers and bool. */
    SW_BITWISE_OR,  /**< For integers and bool. */
    SW_BITWISE_XOR, /**< For integers and bool. */
    SW_LOGICAL_AND, /**< Gives bool. */
    SW_LOGICAL_OR,  /**< Gives bool. */
    SW_EQUAL,       /**< Gives one bool for a pair of records, by NumPy's rules. Not for folds. */
    SW_NOT_EQUAL,   /**< The negation of SW_EQUAL. Not for folds. */
} sw_op_kind;

/** A name by which an operator's source knows a type. */
typedef struct sw_named_type {
    const char *name;    /**< A C identifier. */
    const sw_type *type; /**< Any type but a subarray. */
} sw_named_type;

/** Compiled code in host memory. */
typedef struct sw_code {
    const void *data; /**< Its first byte. */
    size_t size;      /**< In bytes. */
} sw_code;

/** A GPU function that is compiled already:
 * `extern "C" __device__ void name([void *state,] void *operand, ..., void *result)`.
 * Nothing can check the types, so they must be the ones that the function reads and writes. */
typedef struct sw_ltoir {
    const char *name;               /**< The function's. */
    const sw_code *modules;         /**< LTO-IR that defines the function and all that it calls. */
    int module_count;               /**< The number of `modules`. */
    const sw_type *const *operands; /**< What each operand points to. */
    int operand_count;              /**< The number of `operands`. */
    const sw_type *result;          /**< What the last parameter points to. */
    size_t state_alignment; /**< A power of two, or 0. Every pointer is aligned to at least 16. */
} sw_ltoir;

/** How a fold may group the steps of its operator. A built-in needs no check. */
typedef enum sw_grouping {
    SW_CHECKED, /**< In parallel, while the kernel checks on the items that this changes nothing. */
    SW_CHECKED_FOR_NAN, /**< Checked, but only a NaN can fail, so sw_check_indices() never waits. */
    SW_ASSOCIATIVE,     /**< In parallel, unchecked. */
    SW_SEQUENTIAL,      /**< From left to right, with a thread for each line, segment or run. */
} sw_grouping;

/** An operator. Make one with the functions of this group, and then set its captures and types. */
struct sw_op {
    sw_op_kind kind;       /**< Which built-in, or SW_OP_SOURCE. */
    const char *source;    /**< C functions, of which the last is the operator. */
    const sw_ltoir *ltoir; /**< In place of `source`. */
    /** Values and sequences for the parameters after the operands. New ones compile nothing. */
    const sw_iter *captures;
    int capture_count; /**< The number of `captures`. */
    /** Record types that the source names and that its signature does not bind. */
    const sw_named_type *types;
    int type_count;       /**< The number of `types`. */
    sw_grouping grouping; /**< Only a fold takes note of it. */
};

/** A built-in operator. It takes two operands, in the type that holds both. */
SW_API sw_op sw_builtin(sw_op_kind kind);
/** An operator from C functions, of which the last is called. A type name in its signature that C
 * does not know stands for the type of that argument, or of the output. docs/operators.md has the
 * rules. The text is not copied, and is compiled by the first call that uses it. */
SW_API sw_op sw_c_op(const char *source);
/** An operator from LTO-IR, for GPUs only: nvJitLink inlines the function into the kernel. It may
 * have one capture, from sw_value(), whose bytes are its state. */
SW_API sw_op sw_ltoir_op(const sw_ltoir *ltoir);
/** The operator with the promise that it is associative, so that a fold makes no check. */
SW_API sw_op sw_associative(sw_op op);
/** The operator as the step `state = op(state, item)` of a left-to-right loop, which need not be
 * associative. The state has the type of the fold's init, which may differ from the items'. */
SW_API sw_op sw_sequential(sw_op op);

/** The operator that gives some fields of a record, for the `key` of an order, sw_argmin() or
 * sw_top_k(). One name gives that field, and several a tuple. With `others_follow`, the record's
 * other fields come after them and break ties, as with NumPy's `order`. The operator lives as long
 * as the process. NULL on failure, such as a name that is unknown or given twice. */
SW_API const sw_op *sw_field_key(const sw_type *record, const char *const *names, int count,
                                 bool others_follow);

/** The type that `op` returns for `count` operands of these types. NULL on failure. */
SW_API const sw_type *sw_result_type(sw_op op, const sw_type *const *operands, int count);
/** The default type of the accumulator and the result, in a fold of such items. A built-in sum or
 * product of integers has 64 bits. `init` may be NULL. NULL on failure. */
SW_API const sw_type *sw_fold_type(const sw_type *item, sw_op op, const sw_type *init);

/** An operator that is compiled anew for each pair of operand types, as a function of Python or
 * Julia is, so that its result's type follows from theirs. */
typedef struct sw_generic_op {
    /** Sets `op` for these operands. What it points to must last until this is called again. */
    sw_status (*specialise)(void *context, const sw_type *left, const sw_type *right, sw_op *op);
    void *context; /**< For `specialise`. */
} sw_generic_op;

/** The accumulator for a fold of such items by a generic operator: what the items and `init`, which
 * may be NULL, promote to, widened until it holds what the operator returns for it. A record's
 * fields are widened only with `widens_fields` and no `init`. NULL on failure. */
SW_API const sw_type *sw_generic_fold_type(const sw_type *item, sw_generic_op op,
                                           const sw_type *init, bool widens_fields);
/** The state for a sequential fold of such items by a generic operator: `init`, with each field
 * widened until it holds what the step returns. NULL on failure. */
SW_API const sw_type *sw_generic_state_type(const sw_type *item, sw_generic_op op,
                                            const sw_type *init);

/** Finds the type that an operator's source declares for a parameter, so that a binding can convert
 * a number to it. A negative `index` counts from the last. Sets `type` to NULL if the parameter is
 * not one of C's numbers, or is not there. */
SW_API sw_status sw_parameter_type(const char *source, int index, const sw_type **type);
/** How an operator's source spells a record's field: its name, unless C would not take that. The
 * caller frees it with free(). NULL on failure. */
SW_API char *sw_member_name(const char *field);

/** @} */

/** @defgroup queues Queues and memory
 * A queue says where a call runs and where it finds scratch. A CPU call has ended when it returns.
 * A GPU call is queued on a stream: keep its arrays alive until the stream gets there.
 *
 * What only a running kernel can find, such as a bad index, is a *fault*. A CPU call returns its
 * own. That of a GPU call comes from sw_synchronize(), sw_synchronize_all(), sw_check_indices() or
 * sw_download(), or else from the thread's next call after it, which then does nothing.
 * @{ */

/** A source of scratch. */
typedef struct sw_allocator {
    /** Returns memory that is aligned to 16 bytes, or NULL. */
    void *(*allocate)(void *context, size_t bytes, void *stream);
    /** Is called when the work has been queued, and not when it has ended, so on a GPU the memory
     * may be reused only in stream order. */
    void (*release)(void *context, void *data, void *stream);
    void *context; /**< For both functions. */
} sw_allocator;

/** Scratch that the caller owns. While `data` is NULL, a call only checks its arguments, compiles,
 * and sets `size` to what it needs, which is at least 1. */
typedef struct sw_scratch {
    void *data;  /**< On the call's device, and aligned to 16 bytes. */
    size_t size; /**< In bytes. */
} sw_scratch;

enum { SW_CPU = -1 /**< The host, where a GPU would have its ordinal. */ };

/** Where a call runs. Make one with sw_cpu() or sw_cuda(), and then set any other members. */
typedef struct sw_queue {
    int device;   /**< SW_CPU, or a CUDA ordinal. */
    void *stream; /**< A CUstream or cudaStream_t of the device's primary context. */
    const sw_allocator *allocator; /**< Optional. Scratch comes from it. */
    sw_scratch *scratch;           /**< Optional. It is all the scratch that a call may use. */
    const struct sw_blob *blob; /**< Optional. GPU calls take kernels from it, and compile none. */
    struct sw_builder *builder; /**< Set by sw_serialize(). */
    /** Optional. A long CPU call asks this on its own thread, a few times a second. If it stops,
     * its outputs hold anything, and so does an input that is also an output. */
    bool (*should_stop)(void);
    /** After a fault, every output is put back as it was. That takes a copy of them in scratch, and
     * is always done for an output that is also an input. */
    bool keeps_outputs;
} sw_queue;

/** The queue of the CPU, whose calls use a pool of threads and have ended when they return. */
SW_API sw_queue sw_cpu(void);
/** The queue of a stream of the GPU with this CUDA ordinal. NULL is the legacy default stream. */
SW_API sw_queue sw_cuda(int device, void *stream);
/** The first GPU's legacy default stream if there is a GPU, and otherwise the CPU. */
SW_API sw_queue sw_default_queue(void);
/** How many GPUs the driver sees. Where this is 0, sw_last_error() says why. */
SW_API int sw_gpu_count(void);
/** A GPU's compute capability, such as 90 for 9.0. Where this is 0, sw_last_error() says why. */
SW_API int sw_gpu_architecture(int device);

/** Allocates memory on the queue's device, which work that is queued next may use. For no bytes,
 * `data` is set to NULL. */
SW_API sw_status sw_alloc(sw_queue queue, size_t bytes, void **data);
/** Frees memory from sw_alloc(), once the work queued so far has ended. `data` may be NULL. */
SW_API sw_status sw_free(sw_queue queue, void *data);
/** Copies from the host to the queue's device, in stream order. It returns when `host` may be
 * changed again. */
SW_API sw_status sw_upload(sw_queue queue, void *to, const void *host, size_t bytes);
/** Copies from the queue's device to the host, in stream order, and waits for that. It returns any
 * fault of this thread's GPU calls, which may have spoilt the data. */
SW_API sw_status sw_download(sw_queue queue, void *host, const void *from, size_t bytes);

/** Waits for the queue. It returns any fault of this thread's GPU calls, or of a thread whose
 * latest call that could have one was on this queue: SW_ERROR_BOUNDS for a bad index, and
 * SW_ERROR_VALUE for the others. */
SW_API sw_status sw_synchronize(sw_queue queue);
/** Waits for every stream of every GPU that swath has used, and returns any thread's fault. Call it
 * before the program ends, or a fault in its last calls goes unreported. */
SW_API sw_status sw_synchronize_all(void);
/** Waits for the queue and returns any fault of this thread's calls, if its latest call could have
 * one and was not captured in a graph. Otherwise it returns SW_OK at once. */
SW_API sw_status sw_check_indices(sw_queue queue);

/** @} */

/** @defgroup bindings Support for bindings
 * A binding to another language gets arrays from libraries with streams of their own, has a
 * collector that frees at any time, and may hold a lock that it should drop before a wait.
 * @{ */

/** Where some memory is. */
typedef struct sw_location {
    int device;     /**< SW_CPU for ordinary host memory, or the GPU that allocated it. */
    bool is_shared; /**< It is managed or pinned, so the CPU and every GPU can use it. */
} sw_location;

/** Asks the driver where an address is. Any address that it does not know is the host's, as is
 * every address in a process that has not started the driver. */
SW_API sw_location sw_locate(const void *address);
/** Whether the queue's stream is being captured in a CUDA graph, and so cannot be waited for. */
SW_API bool sw_is_capturing(sw_queue queue);
/** Makes the work that is next queued on a GPU wait for what another of its streams has queued so
 * far. The host does not wait. On the CPU it does nothing. */
SW_API sw_status sw_follow_stream(sw_queue queue, void *stream);

/** Keeps a call's arrays alive without a wait. sw_release_finished() calls `release(context)` once,
 * after the work queued so far has ended; in a capture, after the graph and all its launches are
 * gone. If this function fails, `release` is never called. */
SW_API sw_status sw_hold(sw_queue queue, void (*release)(void *context), void *context);
/** Calls, on this thread, the `release` of each sw_hold() whose work has ended, and frees what
 * sw_free_lasting() had to put off. It never waits, and stops at the oldest unfinished hold, so it
 * is cheap enough for every call. A `release` may free GPU memory even during a capture. */
SW_API void sw_release_finished(void);
/** Allocates memory on the queue's device for an object that may outlive a capture. During one, the
 * memory is there at once, where that of sw_alloc() would be allocated by each launch of the graph.
 * Free it with sw_free_lasting(), on a stream of that device which is not being captured. */
SW_API sw_status sw_alloc_lasting(sw_queue queue, size_t bytes, void **data);
/** Frees memory from sw_alloc_lasting() in stream order, at any time, as a finalizer must. If that
 * would break a capture on another stream, sw_release_finished() does it later. */
SW_API sw_status sw_free_lasting(sw_queue queue, void *data);

/** Whether sw_check_indices() would wait, for this thread's latest call. */
SW_API bool sw_has_checked_call(void);
/** Whether any thread has ever made a GPU call that could have a fault. If not, a process has
 * nothing to learn from sw_synchronize_all() as it exits. */
SW_API bool sw_may_have_faults(void);
/** Names a function that finds NVRTC and nvJitLink in a package manager's folders, after the
 * system's loader has failed. It gets "nvrtc" or "nvJitLink" and the indices from 0, and gives a
 * path to try for each, and then NULL. Call this before any GPU call. */
SW_API void sw_set_toolkit_locator(const char *(*locate)(const char *name, int index));

/** @} */

/** @defgroup algorithms Algorithms
 * Inputs are taken flat, in C order, unless the function has an axis. Values convert to an output's
 * type, narrowing within integers or within floats. Nothing is written unless all checks on the
 * host pass. On a GPU the work is queued: keep every array alive until the stream gets there.
 * @{ */

/** The options of a fold. NULL means all zero.
 *
 * A fold gives the result of the left-to-right loop, up to rounding, and its floats repeat bit for
 * bit. An operator that proves not to be associative on the items is a fault; see sw_grouping. */
typedef struct sw_fold {
    sw_iter init; /**< Optional. A value, or an array of one item. Goes left of the first item. */
    const sw_type *accumulator; /**< Optional. By default, what sw_fold_type() gives. */
    bool exclusive;             /**< For a scan: leave each item out of its own result. */
    bool reverse;               /**< For a scan: flip, scan, flip. */
    bool zero_gaps;             /**< For a segmented scan: store zeros for items in no segment. */
} sw_fold;

/** Folds the init and the items of `x`, in order, into `out[0]`. `op` must be associative, and need
 * not commute. With no items it stores the init; with no init either, 0 for SW_ADD and 1 for
 * SW_MULTIPLY, and any other operator is SW_ERROR_VALUE. A built-in takes the items in the order of
 * memory, so its rounding may follow the strides. */
SW_API sw_status sw_reduce(sw_queue queue, sw_iter x, sw_output out, sw_op op, const sw_fold *fold);
/** Stores in `out[i]` the fold of the init and the items of `x` up to i. `op` must be associative,
 * and need not commute. An exclusive scan needs an init, unless `op` is SW_ADD or SW_MULTIPLY.
 * `out` may be `x`. */
SW_API sw_status sw_scan(sw_queue queue, sw_iter x, sw_output out, sw_op op, const sw_fold *fold);

/** Folds each line along one axis of `x`; a negative axis counts from the last. `out` has an item
 * for each line, in C order. The init has one item, is flat with one for each line, or broadcasts
 * to the shape of `x` without the axis. Empty lines need an init, unless `op` is SW_ADD or
 * SW_MULTIPLY. */
SW_API sw_status sw_reduce_axis(sw_queue queue, sw_iter x, int axis, sw_output out, sw_op op,
                                const sw_fold *fold);
/** sw_reduce_axis() along several axes at once, or none: bit d of `axes` is set for axis d. A line
 * has its items in C order. An init with as many axes as `x` has a length of 1 along those. */
SW_API sw_status sw_reduce_axes(sw_queue queue, sw_iter x, int64_t axes, sw_output out, sw_op op,
                                const sw_fold *fold);
/** Scans each line along one axis of `x`; a negative axis counts from the last. `out` has an item
 * for each of `x`, in C order. The init has one item, is flat with one for each line, or broadcasts
 * to the shape of `x` without the axis. */
SW_API sw_status sw_scan_axis(sw_queue queue, sw_iter x, int axis, sw_output out, sw_op op,
                              const sw_fold *fold);

/** Stores `op(xs[0][i], xs[1][i], ...)` in `out[i]`, with the `count` inputs broadcast to the shape
 * of `out`, which may be one of them. The operator runs exactly once an item; if it updates a
 * capture, even when `out` discards. */
SW_API sw_status sw_transform(sw_queue queue, const sw_iter *xs, int count, sw_output out,
                              sw_op op);
/** Stores `x[i]` in `out[i]`, with `x` broadcast to the shape of `out`. This computes a lazy
 * sequence, gathers from a take, or scatters to one. */
SW_API sw_status sw_copy(sw_queue queue, sw_iter x, sw_output out);
/** Stores `x[i]` in `out[i]` by NumPy's casts, with `x` broadcast to the shape of `out`. Records go
 * by position, and a number fills every field. Text that does not cast is a fault, as is a bad
 * index, and after a fault `out` is as it was. */
SW_API sw_status sw_assign(sw_queue queue, sw_iter x, sw_output out, sw_casting casting);
/** Fills a new array by NumPy's casts, with `x` broadcast to the shape of `out`. Unlike
 * sw_assign(), it keeps no copy of `out` in scratch, so after a fault `out` holds anything. */
SW_API sw_status sw_cast_into(sw_queue queue, sw_iter x, sw_output out, sw_casting casting);
/** Stores `x[i]` in `out[indices[i]]` by NumPy's casts. Of the items for one index, the last stays.
 * A bad index or text that does not cast is a fault, after which `out` is as it was. `indices` may
 * have the flag SW_IN_RANGE. */
SW_API sw_status sw_scatter(sw_queue queue, sw_iter x, sw_iter indices, sw_output out,
                            sw_casting casting);

/** Stores in `out[0]` the index of the first smallest item, or of the first NaN. Records compare
 * field by field. `key`, unless it is NULL, gives what is compared. `x` must have an item. */
SW_API sw_status sw_argmin(sw_queue queue, sw_iter x, sw_output out, const sw_op *key);
/** Stores in `out[0]` the index of the first largest item, or of the first NaN. Records compare
 * field by field. `key`, unless it is NULL, gives what is compared. `x` must have an item. */
SW_API sw_status sw_argmax(sw_queue queue, sw_iter x, sw_output out, const sw_op *key);
/** sw_argmin() of each line along one axis of `x`; a negative axis counts from the last. `out` gets
 * an index along that axis for each line, in C order. The axis must not be empty. */
SW_API sw_status sw_argmin_axis(sw_queue queue, sw_iter x, int axis, sw_output out,
                                const sw_op *key);
/** sw_argmax() of each line along one axis of `x`; a negative axis counts from the last. `out` gets
 * an index along that axis for each line, in C order. The axis must not be empty. */
SW_API sw_status sw_argmax_axis(sw_queue queue, sw_iter x, int axis, sw_output out,
                                const sw_op *key);

/** Stores in `count[0]` how many items satisfy the predicate. It runs exactly once an item, and any
 * result but zero is true. */
SW_API sw_status sw_count(sw_queue queue, sw_iter x, sw_output count, sw_op predicate);
/** sw_count() of each line along some axes of `x`: bit d of `axes` is set for axis d. `out` has an
 * item for each line, in C order. */
SW_API sw_status sw_count_axes(sw_queue queue, sw_iter x, int64_t axes, sw_output out,
                               sw_op predicate);
/** Keeps the items that satisfy the predicate, in order, and stores their number in `count[0]`. The
 * predicate runs exactly once an item, and any result but zero is true. An `out` that is too short
 * is filled and not overrun, and `count` still gets the full number; so sw_discard() as `out` finds
 * the exact length. */
SW_API sw_status sw_select(sw_queue queue, sw_iter x, sw_output out, sw_output count,
                           sw_op predicate);
/** Keeps `x[i]` where `mask[i]` is not zero, in order, and stores the number kept in `count[0]`,
 * even if `out` is too short for them all. */
SW_API sw_status sw_select_masked(sw_queue queue, sw_iter x, sw_iter mask, sw_output out,
                                  sw_output count);
/** Splits the items, in order, among `ways` outputs, 2 or 3, by one predicate fewer. An item goes
 * to the output of the first predicate that holds, or else to the last. `counts` has an item for
 * each output, or for each predicate, and gets the full numbers even where an output is too short.
 */
SW_API sw_status sw_partition(sw_queue queue, sw_iter x, const sw_output *outs, sw_output counts,
                              const sw_op *predicates, int ways);

/** Keeps the first key and value of each run, and stores the number of runs in `count[0]`, even if
 * the outputs are too short. A run goes on while `equal(previous, current)` holds, which need not
 * be transitive; NULL is == on each field. `values` and `values_out` may both be zeroed. */
SW_API sw_status sw_unique_by_key(sw_queue queue, sw_iter keys, sw_iter values, sw_output keys_out,
                                  sw_output values_out, sw_output count, const sw_op *equal);
/** Stores the first item and the length of each run, and the number of runs in `count[0]`, even if
 * the outputs are too short. A run goes on while `equal(previous, current)` holds; NULL is == on
 * each field. */
SW_API sw_status sw_run_lengths(sw_queue queue, sw_iter x, sw_output items_out,
                                sw_output lengths_out, sw_output count, const sw_op *equal);
/** Stores for each item the number of its run, from 0. A run goes on while
 * `equal(previous, current)` holds; NULL is == on each field. */
SW_API sw_status sw_run_ids(sw_queue queue, sw_iter x, sw_output out, const sw_op *equal);
/** Stores the first key of each run and the fold of its values, and the number of runs in
 * `count[0]`, even if the outputs are too short. An init starts every run. A run goes on while
 * `equal(previous, current)` holds; NULL is == on each field. */
SW_API sw_status sw_reduce_by_key(sw_queue queue, sw_iter keys, sw_iter values, sw_output keys_out,
                                  sw_output values_out, sw_output count, sw_op op,
                                  const sw_op *equal, const sw_fold *fold);
/** Scans `values`, starting again, from any init, with each run of keys. A run goes on while
 * `equal(previous, current)` holds; NULL is == on each field. `out` may be `values`. */
SW_API sw_status sw_scan_by_key(sw_queue queue, sw_iter keys, sw_iter values, sw_output out,
                                sw_op op, const sw_op *equal, const sw_fold *fold);

/** Ranges of a sequence's items, as integers of any type. They may be empty, leave gaps or overlap.
 * One that runs backwards or outside the items is a fault. The work on segments is spread evenly,
 * whatever their lengths. */
typedef struct sw_segments {
    sw_iter starts;   /**< Or, with `ends` zeroed, the boundaries: one more than the segments. */
    sw_iter ends;     /**< Each is the index after a segment's last item. */
    bool leaves_gaps; /**< For sw_segmented_sort(): write nothing for items in no segment. */
    bool are_flat;    /**< They count items in C order. Otherwise the items must have one axis. */
} sw_segments;

/** Segments that adjoin: segment k has the items from `offsets[k]` up to `offsets[k + 1]`. */
SW_API sw_segments sw_boundaries(sw_iter offsets);
/** Segments in any order: segment k has the items from `starts[k]` up to `ends[k]`. */
SW_API sw_segments sw_ranges(sw_iter starts, sw_iter ends);

/** Folds each segment of `x`, in order, into an item of `out`. The init has one item, or one for
 * each segment. An empty segment with no init gives 0 for SW_ADD and 1 for SW_MULTIPLY, and is a
 * fault for any other operator. */
SW_API sw_status sw_segmented_reduce(sw_queue queue, sw_iter x, sw_segments segments, sw_output out,
                                     sw_op op, const sw_fold *fold);
/** Scans each segment of `x`, starting again from any init. The segments may not overlap. `out` has
 * an item for each of `x`, and may be `x`. Where an item is in no segment, `out` stays as it was,
 * unless the fold has `zero_gaps`. */
SW_API sw_status sw_segmented_scan(sw_queue queue, sw_iter x, sw_segments segments, sw_output out,
                                   sw_op op, const sw_fold *fold);
/** Stores for each segment the index within it of its first smallest item or first NaN, or -1 if it
 * is empty. `key`, unless it is NULL, gives what is compared. */
SW_API sw_status sw_segmented_argmin(sw_queue queue, sw_iter x, sw_segments segments, sw_output out,
                                     const sw_op *key);
/** Stores for each segment the index within it of its first largest item or first NaN, or -1 if it
 * is empty. `key`, unless it is NULL, gives what is compared. */
SW_API sw_status sw_segmented_argmax(sw_queue queue, sw_iter x, sw_segments segments, sw_output out,
                                     const sw_op *key);
/** Keeps each segment's items that satisfy the predicate, one segment after another. `offsets_out`
 * gets the boundaries between them, and `count[0]` their number, even if `out` is too short. The
 * predicate runs once for each item of `x`, in a segment or not. */
SW_API sw_status sw_segmented_select(sw_queue queue, sw_iter x, sw_segments segments, sw_output out,
                                     sw_output offsets_out, sw_output count, sw_op predicate);
/** Stores each segment's number as often as it has items, and the sum of the segments' lengths in
 * `count[0]`, even if `out` is too short. */
SW_API sw_status sw_segment_ids(sw_queue queue, sw_segments segments, sw_output out,
                                sw_output count);

/** An order of items. NULL, or all zero, means NumPy's: records go field by field, -0.0 ties with
 * 0.0, and NaN is last, also when descending. The operators run as often as they are needed. */
typedef struct sw_order {
    const sw_op *key;  /**< Optional. Gives what is compared in place of an item. */
    const sw_op *less; /**< Optional. Whether one item, or key, goes strictly before another. */
    bool descending;   /**< Largest first. Equal items still keep their order. */
    /** Optional, and not with `less`: a '+' for each field of the key that ascends, and a '-' for
     * each that descends. `descending` turns them all round. */
    const char *directions;
} sw_order;

/** The options of a search. NULL means all zero. */
typedef struct sw_search {
    sw_order order;        /**< That the items are in. */
    bool right;            /**< A needle goes after the items that it ties with, and not before. */
    bool needles_are_keys; /**< Apply the order's key to the items alone. */
} sw_search;

/** Stores for each needle how many items of `sorted` go before it. If `sorted` has several axes,
 * each line along its last is searched for the same line of `needles`, whose other axes must be the
 * same. Items and needles are compared in the type that holds both. Items that are not in order
 * give some place from 0 to their number. */
SW_API sw_status sw_searchsorted(sw_queue queue, sw_iter sorted, sw_iter needles, sw_output out,
                                 const sw_search *options);

/** A histogram's bins. Bin k has the samples with `edges[k] <= sample < edges[k + 1]`, compared in
 * the type that holds both, and the last bin has those on its upper edge too. */
typedef struct sw_bins {
    sw_iter edges; /**< Numbers that never decrease; or zeroed, for even bins. */
    int64_t count; /**< The number of even bins. */
    sw_iter low;   /**< One number, where even bins start; or zeroed, for the least sample. */
    sw_iter high;  /**< One number, where they end; or zeroed with `low`, for the greatest. */
    /** Float edges are NumPy's `linspace(low, high, count + 1)`, rounded to this type. Integer ones
     * are exact, and rounded up. By default, the samples' float type, or else float64. */
    const sw_type *edge_type;
    bool open_end; /**< Leave out the samples on the last edge. */
} sw_bins;

/** Stores in `counts` how many samples of `x` are in each bin, and in `edges_out`, unless it is
 * zeroed, the edges, of which there is one more. A range or edges that prove unusable on the device
 * are a fault. */
SW_API sw_status sw_histogram(sw_queue queue, sw_iter x, const sw_bins *bins, sw_output counts,
                              sw_output edges_out);

/** Stores the items of `x` in order. The sort is stable, also when descending. If the order's
 * `less` is no strict order, the result is some order of all the items. `out` may be `x` where
 * docs/sorting.md says so. */
SW_API sw_status sw_sort(sw_queue queue, sw_iter x, sw_output out, const sw_order *order);
/** Stores the indices of the items of `x`, in the order of a stable sort of those items. */
SW_API sw_status sw_argsort(sw_queue queue, sw_iter x, sw_output out, const sw_order *order);
/** Sorts the keys stably, and stores each value at the place of its key. */
SW_API sw_status sw_sort_by_key(sw_queue queue, sw_iter keys, sw_iter values, sw_output keys_out,
                                sw_output values_out, const sw_order *order);
/** Sorts keys and their values stably by the bits of an integer key from `first_bit` up to
 * `end_bit`, with its sign bit flipped. Where the order has no `key`, the keys may be float32 or
 * float64 too: all bits of a negative one are flipped, so NaNs go to either end by their sign, but
 * -0.0 counts as 0.0. `values` and `values_out` may both be zeroed. */
SW_API sw_status sw_sort_by_bits(sw_queue queue, sw_iter keys, sw_iter values, sw_output keys_out,
                                 sw_output values_out, const sw_order *order, int first_bit,
                                 int end_bit);
/** Sorts the keys of each segment stably, with their values. The segments may not overlap. Items
 * that are in none are copied, or with `leaves_gaps` not written at all, which takes stored outputs
 * and no `less`. `values` and `values_out` may both be zeroed. */
SW_API sw_status sw_segmented_sort(sw_queue queue, sw_iter keys, sw_iter values,
                                   sw_segments segments, sw_output keys_out, sw_output values_out,
                                   const sw_order *order);
/** Stores for each segment the indices within it that would sort it stably. The segments may not
 * overlap. `out` has an item for each of `x`, and gets 0 for those in no segment. */
SW_API sw_status sw_segmented_argsort(sw_queue queue, sw_iter x, sw_segments segments,
                                      sw_output out, const sw_order *order);
/** Sorts each line along one axis of `x` stably; a negative axis counts from the last. `out` has an
 * item for each of `x`, in C order. */
SW_API sw_status sw_sort_axis(sw_queue queue, sw_iter x, int axis, sw_output out,
                              const sw_order *order);
/** Stores the indices along one axis that would sort each line of `x` stably; a negative axis
 * counts from the last. `out` has an item for each of `x`, in C order. */
SW_API sw_status sw_argsort_axis(sw_queue queue, sw_iter x, int axis, sw_output out,
                                 const sw_order *order);
/** Sorts each line of the keys along one axis stably, and stores each value at the place of its
 * key; a negative axis counts from the last. The keys and the values have one shape, and each
 * output has an item for each key, in C order. */
SW_API sw_status sw_sort_by_key_axis(sw_queue queue, sw_iter keys, sw_iter values, int axis,
                                     sw_output keys_out, sw_output values_out,
                                     const sw_order *order);
/** Merges two inputs that are in order, in the type that holds both. Of equal items, those of `a`
 * go first. */
SW_API sw_status sw_merge(sw_queue queue, sw_iter a, sw_iter b, sw_output out,
                          const sw_order *order);
/** Stores the `k` largest or smallest items and their indices, best first and equal ones in order.
 * NaN is the largest. Either output may be zeroed. `key`, unless it is NULL, gives what is
 * compared. */
SW_API sw_status sw_top_k(sw_queue queue, sw_iter x, int64_t k, sw_output items_out,
                          sw_output indices_out, const sw_op *key, bool largest);
/** sw_top_k() of each line along one axis of `x`; a negative axis counts from the last. The outputs
 * have the items of `x`'s shape with `k` along that axis, in C order. Indices are along the axis.
 */
SW_API sw_status sw_top_k_axis(sw_queue queue, sw_iter x, int axis, int64_t k, sw_output items_out,
                               sw_output indices_out, const sw_op *key, bool largest);
/** sw_top_k() of each segment, one after another, with indices within the segment. One that is
 * shorter than `k` gives all its items. `offsets_out` gets the boundaries between the results, and
 * `count[0]` their number, even if the first two outputs are too short. Any output may be zeroed.
 * Ranges may overlap, unless the call sorts; docs/order-statistics.md says when it does. */
SW_API sw_status sw_segmented_top_k(sw_queue queue, sw_iter x, sw_segments segments, int64_t k,
                                    sw_output items_out, sw_output indices_out,
                                    sw_output offsets_out, sw_output count, const sw_op *key,
                                    bool largest);

/** What a quantile is where it falls between two items, by NumPy's names. */
typedef enum sw_quantile_method {
    SW_QUANTILE_LINEAR,   /**< The value in proportion between them. */
    SW_QUANTILE_LOWER,    /**< The first. */
    SW_QUANTILE_HIGHER,   /**< The second. */
    SW_QUANTILE_NEAREST,  /**< The nearer one; or halfway, the one of even rank. */
    SW_QUANTILE_MIDPOINT, /**< The value halfway between them. */
} sw_quantile_method;

/** Which quantiles to find. */
typedef struct sw_quantiles {
    const double *q; /**< Each from 0 to 1, in host memory. They are read during the call. */
    int64_t count;   /**< The number of `q`. */
    sw_quantile_method method; /**< Values between items need real numbers or times. */
    /** The float type of values between numbers. By default the items', or float64 for integers. */
    const sw_type *type;
    const sw_op *key; /**< Unless it is NULL, gives what is compared. The method must give items. */
} sw_quantiles;

/** Stores a quantile of the items for each of `q`. If any item is a NaN or NaT, and there is no
 * key, all of them are. `x` must have an item. */
SW_API sw_status sw_quantile(sw_queue queue, sw_iter x, const sw_quantiles *quantiles,
                             sw_output out);
/** sw_quantile() of each line along some axes of `x`: bit d of `axes` is set for axis d. `out` has
 * every line's first quantile in C order, then every line's second, and so on. */
SW_API sw_status sw_quantile_axes(sw_queue queue, sw_iter x, int64_t axes,
                                  const sw_quantiles *quantiles, sw_output out);

/** Further outputs of sw_unique(). Any may be zeroed. */
typedef struct sw_unique_extras {
    sw_output indices; /**< Where each distinct item first occurs. */
    sw_output inverse; /**< For each item of `x`, its place among the distinct ones. */
    sw_output counts;  /**< How often each distinct item occurs. */
} sw_unique_extras;

/** Stores the distinct items of `x`, sorted, and their number in `count[0]`, even if the outputs
 * are too short. NaNs are equal, as are NaTs, in fields too. `extras` may be NULL. */
SW_API sw_status sw_unique(sw_queue queue, sw_iter x, sw_output out, sw_output count,
                           const sw_unique_extras *extras);
/** Stores the distinct keys, sorted, each with the fold of any init and its values in the order
 * that they came. `count[0]` gets the number of groups, even if the outputs are too short. NaNs are
 * equal keys, as are NaTs, in fields too. */
SW_API sw_status sw_group_by(sw_queue queue, sw_iter keys, sw_iter values, sw_output keys_out,
                             sw_output values_out, sw_output count, sw_op op, const sw_fold *fold);

enum { SW_MAX_RESULTS = 8 /**< The most results of an sw_fitting. */ };

/** A result whose length the data decide. */
typedef struct sw_result {
    sw_output items; /**< As allocated: an array, or a zip of such, with an item or a row at each
                        first index. */
    void *owner;     /**< What the caller needs to release it. */
    int64_t length;  /**< How many of its first items are filled. */
} sw_result;

/** An algorithm that counts its results, such as sw_select() or sw_unique(), and their memory. */
typedef struct sw_fitting {
    int result_count; /**< From 1 to SW_MAX_RESULTS. */
    bool counts_each; /**< Each result has its own count, as in sw_partition(), or all share one. */
    int64_t capacity; /**< The most items that a result can get; negative if that is not known. */
    bool runs_once;   /**< An operator updates a capture, so the algorithm may not be repeated. */
    /** Calls the algorithm with an output for each result, and one for the counts. */
    sw_status (*run)(void *context, sw_queue queue, const sw_output *outs, sw_output counts);
    /** Sets the `items` and `owner` of result number `index`, in new memory for `length` items on
     * the queue's device. Returns SW_ERROR_MEMORY if that does not fit. */
    sw_status (*allocate)(void *context, int index, int64_t length, sw_result *result);
    /** Frees a result that is not needed, in stream order, as sw_free() does. */
    void (*release)(void *context, void *owner);
    void *context; /**< For the three functions. */
} sw_fitting;

/** Runs an algorithm into new results, and waits to learn their lengths. It runs once, into results
 * of `capacity` items; one that is then less than a third full is copied into one of its own
 * length. If those do not fit, or the capacity is not known, it runs twice: to count, and then to
 * fill. The caller owns `results` after a success, and none is left after a failure. A graph cannot
 * capture this. */
SW_API sw_status sw_fit_results(sw_queue queue, const sw_fitting *fitting, sw_result *results);

/** @} */

/** @defgroup ahead Ahead-of-time builds
 * A blob holds the GPU kernels of some calls. Building it needs NVRTC, but no GPU or driver; using
 * it needs no NVRTC. Only the version of swath that built it takes it.
 * @{ */

/** Makes the calls to build, on `queue`, where they check and compile but run nothing. Kernels
 * depend on lengths, so this is called with many: use `count` for the items, and `other_count` for
 * the segments, needles or bins. The first time, both are 100, and any error ends the build. After
 * that, SW_ERROR_TYPE and SW_ERROR_VALUE only leave those lengths out. */
typedef sw_status sw_calls(sw_queue queue, int64_t count, int64_t other_count, void *context);

enum { SW_MAX_ARCHITECTURES = 32 /**< The most that one blob serves. */ };

/** What sw_serialize() is to build. */
typedef struct sw_build {
    const int *architectures; /**< Such as 90, for compute capability 9.0. */
    int architecture_count;   /**< From 1 to SW_MAX_ARCHITECTURES. */
    sw_calls *calls;          /**< Is called many times for each architecture. */
    void *context;            /**< For `calls`. */
    const char *label;        /**< Optional. Text for the blob to keep. */
} sw_build;

/** Stands for an aligned array in a build, and has no memory. Other calls refuse it. */
SW_API sw_iter sw_proxy(const sw_type *type, int64_t count);
/** Whether an address lies within an array from sw_proxy(). */
SW_API bool sw_is_proxy(const void *address);
/** Builds the kernels of the calls for inputs of every length, and sets `data` and `size` to the
 * blob's bytes, which the caller frees with free(). */
SW_API sw_status sw_serialize(const sw_build *build, void **data, size_t *size);

/** A blob, for a queue's `blob`. It points into the blob's bytes, which must stay as they are while
 * calls use it. */
typedef struct sw_blob {
    const char *label;                       /**< The build's, or "". */
    int architectures[SW_MAX_ARCHITECTURES]; /**< Those that it has kernels for. */
    int architecture_count;                  /**< The number of `architectures`. */
    sw_code programs;                        /**< For the library. */
    uint64_t checksum;                       /**< Of its bytes. */
} sw_blob;

/** Checks the bytes from sw_serialize() for accidental damage, and describes them in `blob`. A blob
 * is code, so it must be from a source that you trust. */
SW_API sw_status sw_deserialize(const void *data, size_t size, sw_blob *blob);

/** @} */

/** @defgroup configuration Configuration
 * The options of the process, and its caches of compiled programs in memory and on disk.
 * @{ */

/** The state of the caches. */
typedef struct sw_cache_stats {
    int64_t compiles;      /**< Programs that this process has compiled. */
    int64_t disk_hits;     /**< Programs that this process has found on disk. */
    int64_t loaded;        /**< Programs in memory. */
    int64_t disk_entries;  /**< Programs on disk, from any process. */
    int64_t disk_bytes;    /**< Their size. */
    const char *directory; /**< NULL if there is no disk cache. */
} sw_cache_stats;

/** Counts what the caches hold, which takes a walk through the disk cache's folder. */
SW_API sw_cache_stats sw_cache_info(void);
/** Empties the caches in memory and on disk, apart from programs that a CUDA graph has captured. */
SW_API void sw_clear_cache(void);
/** Lines about back ends, versions and the cache, for a person to read. The text is valid until the
 * thread calls this again. */
SW_API const char *sw_config(void);

/** The options of the process. Each starts from the environment variable of its name, such as
 * SWATH_THREADS, if that is a plain number. */
typedef enum sw_option {
    SW_OPTION_THREADS,     /**< The most CPU threads that a call uses; 0 means all. */
    SW_OPTION_CACHE_BYTES, /**< The bound of the disk cache; 0 turns it off. */
    SW_OPTION_POOL_BYTES,  /**< The freed memory that each GPU keeps; 0 means an eighth of it. */
    SW_OPTION_SMALL_TILES, /**< For tests: tiny tiles and launches, so small inputs cross them. */
    SW_OPTION_PORTABLE,    /**< For tests: use no instruction that older GPUs lack. */
    SW_OPTION_SELF_CHECK,  /**< For tests: compare each cached program with a new composition. */
} sw_option;

/** Sets an option, for the later calls of every thread. A negative value is SW_ERROR_VALUE. */
SW_API sw_status sw_set_option(sw_option option, int64_t value);

/** @} */

#ifdef __cplusplus
}
#endif
#endif
