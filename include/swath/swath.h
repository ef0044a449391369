/* swath: parallel primitives over any record type with any operator, on NVIDIA GPUs and CPUs.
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

#define SW_VERSION "0.1.0"
#define SW_API __attribute__((visibility("default")))

/* ---- Errors ---- */

typedef enum sw_status {
    SW_OK,
    SW_ERROR_TYPE,    /* An argument's type does not fit. */
    SW_ERROR_VALUE,   /* A length, address or option does not fit. */
    SW_ERROR_OVERLAP, /* An output overlaps an input; copy the input first. */
    SW_ERROR_BOUNDS,  /* An operator used an index that is out of range. */
    SW_ERROR_MEMORY,
    SW_ERROR_COMPILE,
    SW_ERROR_DEVICE,
    SW_ERROR_STOPPED, /* The queue's `should_stop` said so. */
} sw_status;

/* Explains the calling thread's latest failure. Valid until its next one. */
SW_API const char *sw_last_error(void);

/* ---- Types ----
 * A type is a layout in memory. Equal types are the same pointer, and live as long as the process.
 * A constructor returns NULL on failure, or if it is given NULL. */

typedef struct sw_type sw_type;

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

typedef struct sw_field {
    const char *name;
    const sw_type *type;
    size_t offset;
} sw_field;

SW_API const sw_type *sw_scalar(sw_kind kind);
/* NumPy's S, U and V: `length` bytes, UTF-32 characters and raw bytes. Zeros pad the first two. */
SW_API const sw_type *sw_bytes(size_t length);
SW_API const sw_type *sw_text(size_t length);
SW_API const sw_type *sw_opaque(size_t length);
/* NumPy's M8 and m8: an int64 count of a unit such as "D", "ns" or "10ms", or of "" for none. */
SW_API const sw_type *sw_datetime(const char *unit);
SW_API const sw_type *sw_timedelta(const char *unit);
/* A number, time or text in the other byte order. */
SW_API const sw_type *sw_swapped(const sw_type *scalar);
/* For a field such as `float v[3]`. Nest it for more dimensions. */
SW_API const sw_type *sw_subarray(const sw_type *item, size_t count);
/* Fields may be packed, out of order, far apart or none. Where they overlap, the last wins. */
SW_API const sw_type *sw_record(size_t size, const sw_field *fields, size_t count);
/* The record with a title, or NULL, for each field. Casts and comparisons take note of titles. */
SW_API const sw_type *sw_with_titles(const sw_type *record, const char *const *titles);
/* The type with an alignment of its own, as `__cuda_alignment__` gives one: a power of two, or 0.
 */
SW_API const sw_type *sw_with_alignment(const sw_type *type, size_t alignment);
/* The record's fields, which must be in order, moved to where CUDA would put them. A field that
 * has an alignment of its own keeps its layout. `alignment` is as above. */
SW_API const sw_type *sw_cuda_aligned(const sw_type *record, size_t alignment);
SW_API size_t sw_size_of(const sw_type *type);
/* Source that declares `name` with the type's size and offsets, in C, C++ or CUDA, and needs no
 * header. The caller frees it with free(). NULL on failure. */
SW_API char *sw_c_declaration(const sw_type *type, const char *name);

/* NumPy's rules, each of which allows more than the one before. */
typedef enum sw_casting {
    SW_CAST_NO,
    SW_CAST_EQUIV,
    SW_CAST_SAFE,
    SW_CAST_SAME_KIND,
    SW_CAST_UNSAFE,
} sw_casting;

/* Whether sw_assign() takes the one to the other under the rule. */
SW_API bool sw_can_cast(const sw_type *from, const sw_type *to, sw_casting casting);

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

/* SW_RECORD(Point, SW_FIELD(Point, x, SW_FLOAT32), SW_FIELD(Point, y, SW_FLOAT32)) */
#define SW_FIELD(Struct, member, type)                                                             \
    { #member, (type), offsetof(Struct, member) }
#ifdef __cplusplus
inline const sw_type *sw_record_from(size_t size, std::initializer_list<sw_field> fields) {
    return sw_record(size, fields.begin(), fields.size());
}
#define SW_RECORD(Struct, ...) sw_record_from(sizeof(Struct), {__VA_ARGS__})
#else
#define SW_RECORD(Struct, ...)                                                                     \
    sw_record(sizeof(Struct), (const sw_field[]){__VA_ARGS__},                                     \
              sizeof((const sw_field[]){__VA_ARGS__}) / sizeof(sw_field))
#endif

/* ---- Sequences ----
 * A sequence is an array, or a lazy description that fuses into the algorithm's kernel. They nest
 * freely, and serve as any argument. A lazy one points to its parts, which must outlive the call.
 */

typedef struct sw_op sw_op;

typedef enum sw_iter_kind {
    SW_ITER_NONE,
    SW_ITER_ARRAY,
    SW_ITER_VALUE,
    SW_ITER_COUNTING,
    SW_ITER_SHUFFLED,
    SW_ITER_DISCARD,
    SW_ITER_MAP,
    SW_ITER_ZIP,
    SW_ITER_TAKE,
    SW_ITER_REVERSE,
    SW_ITER_MAP_OUTPUT,
    SW_ITER_GENERATE,
} sw_iter_kind;

/* Flags of an array. */
enum {
    SW_READ_ONLY = 1,    /* Refuse it as an output. */
    SW_OWNS_PADDING = 2, /* Bytes between fields may be written, which makes stores faster. */
    SW_ON_QUEUE = 4,     /* It is known to be on the queue's device: skip that check. */
    SW_STREAMING = 8, /* A hint that it is read once, and should not push other data from caches. */
    SW_UPDATED = 16,  /* It is a capture that the operator changes with sw_atomic_add or sw_set. */
    SW_IN_RANGE = 32, /* A take's indices are known to be from 0 to the last: skip that check. */
    SW_SHARED = 64,   /* It may overlap outputs that are SW_SHARED too: no item goes to both. */
    SW_DISTINCT = 128, /* A written take's indices are known to name each item at most once. */
};

/* Make one with the functions below, then add flags. A zeroed one means "not given". */
typedef struct sw_iter {
    sw_iter_kind kind;
    unsigned flags;
    const sw_type *type;
    void *data;
    int ndim;
    int64_t count;          /* The length, where `shape` is NULL. */
    const int64_t *shape;   /* `ndim` lengths, or NULL for one dimension. */
    const int64_t *strides; /* In bytes or a counter's units; or NULL for C order. */
    int64_t start, step;    /* A counter's. */
    int64_t limit;          /* A shuffle permutes the counter's values, which are below this. */
    uint64_t seed;
    const struct sw_iter *parts;
    int part_count;
    const struct sw_iter *source; /* What a take indexes. */
    const char *const *names;
    const sw_op *op;
    const struct sw_generator *generator;
    int64_t skipped; /* Items that sw_iter_advance() has taken off the front. */
} sw_iter;

/* `count` adjacent items, at any alignment, in the memory of the call's device. */
SW_API sw_iter sw_array(const void *data, const sw_type *type, int64_t count);
/* An N-d array, taken in C order. Strides count bytes, and may be negative or zero. */
SW_API sw_iter sw_strided(const void *data, const sw_type *type, int ndim, const int64_t *shape,
                          const int64_t *strides);
/* One value in host memory, whatever the call's device. */
SW_API sw_iter sw_value(const void *value, const sw_type *type);

/* Inputs. */
SW_API sw_iter sw_repeat(const void *value, const sw_type *type, int64_t count);
/* start, start + step, ... in an integer type, wrapping. */
SW_API sw_iter sw_counting(const sw_type *type, int64_t start, int64_t step, int64_t count);
/* The int64 numbers from 0 to count - 1, in an order that only count and seed decide. */
SW_API sw_iter sw_shuffled(int64_t count, uint64_t seed);
/* op(xs[0][i], xs[1][i], ...), with the inputs broadcast. An item is computed as often as
 * it is needed: not at all for a discard, and twice by some algorithms. */
SW_API sw_iter sw_map(const sw_op *op, const sw_iter *xs, int count);

/* Inputs or outputs. */
/* Records of the parts' items. `names` may be NULL for f0, f1, ... */
SW_API sw_iter sw_zip(const sw_iter *xs, int count, const char *const *names);
/* x[indices[i]], with `x` taken flat. A negative index counts from the end. One that is out of
 * range reads zeros or writes nothing, and is reported as sw_synchronize() says. Of an output's
 * items for one index, the last stays; the flag SW_DISTINCT saves the time and scratch for that. */
SW_API sw_iter sw_take(const sw_iter *x, const sw_iter *indices);
SW_API sw_iter sw_reverse(const sw_iter *x);

/* Outputs. */
/* Takes any number of items. What only it would get is not loaded, computed or stored. */
SW_API sw_iter sw_discard(void);
/* Stores op(item) in `out`. */
SW_API sw_iter sw_map_output(const sw_op *op, const sw_iter *out);

/* A sequence whose state only its operators understand. Item i is read(advance(state, i)), and is
 * stored by write(advance(state, i), item). An input needs no `write`, an output no `read`. */
typedef struct sw_generator {
    sw_iter state; /* One value. */
    const sw_op *read, *advance, *write;
} sw_generator;

SW_API sw_iter sw_generate(const sw_generator *generator, int64_t count);

/* Any sequence of one dimension, without its first `count` items. */
SW_API sw_iter sw_iter_advance(sw_iter x, int64_t count);

/* ---- Operators ---- */

typedef enum sw_op_kind {
    SW_OP_SOURCE,
    SW_ADD,
    SW_MULTIPLY,
    SW_MINIMUM,
    SW_MAXIMUM,
    SW_BITWISE_AND,
    SW_BITWISE_OR,
    SW_BITWISE_XOR,
    SW_LOGICAL_AND,
    SW_LOGICAL_OR,
    SW_EQUAL, /* These two give one bool for a pair of records, by NumPy's rules. */
    SW_NOT_EQUAL,
} sw_op_kind;

typedef struct sw_named_type {
    const char *name;
    const sw_type *type;
} sw_named_type;

typedef struct sw_code {
    const void *data;
    size_t size;
} sw_code;

/* A GPU function that is compiled already:
 *     extern "C" __device__ void name([void *state,] void *operand, ..., void *result)
 * Nothing can check the types, so they must be the ones that the function reads and writes. */
typedef struct sw_ltoir {
    const char *name;
    const sw_code *modules; /* LTO-IR that defines the function and all that it calls. */
    int module_count;
    const sw_type *const *operands;
    int operand_count;
    const sw_type *result;
    size_t state_alignment; /* A power of two, or 0. Every pointer is aligned to at least 16. */
} sw_ltoir;

/* How a fold may group the steps of its operator. A built-in needs no check. */
typedef enum sw_grouping {
    SW_CHECKED, /* In parallel, while the kernel checks on the items that this changes nothing. */
    SW_CHECKED_FOR_NAN, /* The same, but only a NaN can fail, so sw_check_indices() never waits. */
    SW_ASSOCIATIVE,     /* In parallel, unchecked. */
    SW_SEQUENTIAL,      /* From left to right, with a thread for each lane, segment or run. */
} sw_grouping;

struct sw_op {
    sw_op_kind kind;
    const char *source;
    const sw_ltoir *ltoir; /* In place of `source`. */
    /* Values and sequences for the parameters that follow the operands. New ones compile nothing.
     */
    const sw_iter *captures;
    int capture_count;
    /* Record types that the source names and that its signature does not bind. */
    const sw_named_type *types;
    int type_count;
    sw_grouping grouping;
};

/* Built-in operators apply field by field to records. */
SW_API sw_op sw_builtin(sw_op_kind kind);
/* C functions, of which the last is the operator. A type name in its signature that C does not
 * know stands for the type of that argument, or of the output. See docs/operators.md. */
SW_API sw_op sw_c_op(const char *source);
/* For GPUs only: nvJitLink inlines the function into the kernel. The operator may have one capture,
 * from sw_value(), whose bytes are its state. */
SW_API sw_op sw_ltoir_op(const sw_ltoir *ltoir);
/* The operator with the promise that it is associative, so that a fold makes no check. */
SW_API sw_op sw_associative(sw_op op);
/* The operator as the step state = op(state, item) of a left-to-right loop, which need not be
 * associative. The state has the type of the fold's init, which may differ from the items'. */
SW_API sw_op sw_sequential(sw_op op);

/* ---- Queues and memory ---- */

/* A source of scratch. `release` is called when the work has been queued, not when it has ended,
 * so on a GPU the memory may be reused only in stream order. `allocate` returns memory aligned to
 * 16 bytes, or NULL. */
typedef struct sw_allocator {
    void *(*allocate)(void *context, size_t bytes, void *stream);
    void (*release)(void *context, void *data, void *stream);
    void *context;
} sw_allocator;

/* Scratch that the caller owns, aligned to 16 bytes. While `data` is NULL, a call only checks its
 * arguments, compiles, and sets `size` to what it needs, which is at least 1. */
typedef struct sw_scratch {
    void *data;
    size_t size;
} sw_scratch;

enum { SW_CPU = -1 };

/* Where a call runs. CPU calls have ended when they return. GPU calls are queued on the stream:
 * keep their arrays alive until it gets there. */
typedef struct sw_queue {
    int device;                    /* SW_CPU, or a CUDA ordinal. */
    void *stream;                  /* A CUstream or cudaStream_t of the device's primary context. */
    const sw_allocator *allocator; /* Optional. */
    sw_scratch *scratch;           /* Optional. */
    const struct sw_blob *blob;    /* Optional. GPU calls take kernels from it, and compile none. */
    struct sw_builder *builder;    /* Set by sw_serialize(). */
    /* Optional. A long CPU call asks this on its own thread, a few times a second. If it stops,
     * its outputs hold anything, and so does an input that is also an output. */
    bool (*should_stop)(void);
    /* If a kernel reports a bad index or the like, every output is put back as it was. That takes a
     * copy of them in scratch, and is always done for an output that is also an input. */
    bool keeps_outputs;
} sw_queue;

SW_API sw_queue sw_cpu(void);
SW_API sw_queue sw_cuda(int device, void *stream);
/* The first GPU's default stream if there is a GPU, else the CPU. */
SW_API sw_queue sw_default_queue(void);
/* Where this is 0, sw_last_error() says why. */
SW_API int sw_gpu_count(void);

/* Memory on the queue's device, usable and freed in stream order. */
SW_API sw_status sw_alloc(sw_queue queue, size_t bytes, void **data);
SW_API sw_status sw_free(sw_queue queue, void *data);
/* Both return when the host memory is the caller's again. */
SW_API sw_status sw_upload(sw_queue queue, void *to, const void *host, size_t bytes);
SW_API sw_status sw_download(sw_queue queue, void *host, const void *from, size_t bytes);

/* Waits for the queue. Returns SW_ERROR_BOUNDS if a kernel met a bad index, in a GPU call by this
 * thread or by one whose latest such call was on this queue. Without a wait, the next call of the
 * faulty call's thread returns it and does nothing. */
SW_API sw_status sw_synchronize(sw_queue queue);
/* The same for every stream of every GPU that swath has used, and for every thread. Call it before
 * the program ends, or a fault in its last calls goes unreported. */
SW_API sw_status sw_synchronize_all(void);
/* The same for this thread's calls alone, and only if its latest call checks indices and was not
 * captured in a graph. */
SW_API sw_status sw_check_indices(sw_queue queue);

/* ---- Algorithms ----
 * Inputs are taken flat, in C order. Values convert to an output's type, narrowing within integers
 * or within floats. Nothing is written unless all checks on the host pass. */

/* Options of a fold. NULL means all zero. */
typedef struct sw_fold {
    sw_iter init;               /* A value, or an array of one item. Goes left of the first item. */
    const sw_type *accumulator; /* By default, sw_fold_type(). */
    bool exclusive;             /* Scan: leave each item out of its own result. */
    bool reverse;               /* Scan: flip, scan, flip. */
    bool zero_gaps; /* Segmented scan: store zeros for items in no segment, which else stay. */
} sw_fold;

/* A fold gives the result of the left-to-right loop, up to rounding, and floats repeat bit for bit.
 * An operator that proves not to be associative on the items is SW_ERROR_VALUE, reported as a bad
 * index is; see sw_grouping.
 * With no items and no init, SW_ADD gives 0, SW_MULTIPLY gives 1, and the others an error. The
 * same holds for the first result of an exclusive scan. */
SW_API sw_status sw_reduce(sw_queue queue, sw_iter x, sw_iter out, sw_op op, const sw_fold *fold);
/* `out` may be `x`. */
SW_API sw_status sw_scan(sw_queue queue, sw_iter x, sw_iter out, sw_op op, const sw_fold *fold);

/* The same for each lane along one axis of `x`; a negative axis counts from the last. `out` has an
 * item for each lane, or for a scan each item, in C order. `init` has one item, or one a lane. */
SW_API sw_status sw_reduce_axis(sw_queue queue, sw_iter x, int axis, sw_iter out, sw_op op,
                                const sw_fold *fold);
SW_API sw_status sw_scan_axis(sw_queue queue, sw_iter x, int axis, sw_iter out, sw_op op,
                              const sw_fold *fold);

/* out[i] = op(xs[0][i], xs[1][i], ...), with the inputs broadcast to the shape of `out`, which may
 * be one of them. The operator runs exactly once an item; if it updates a capture, even
 * when `out` discards. */
SW_API sw_status sw_transform(sw_queue queue, const sw_iter *xs, int count, sw_iter out, sw_op op);
/* out[i] = x[i], broadcast likewise. */
SW_API sw_status sw_copy(sw_queue queue, sw_iter x, sw_iter out);
/* The same with NumPy's casts: records go by position, and a number fills every field. Text that
 * does not cast is SW_ERROR_VALUE, reported as a bad index is. After either, `out` is as it was. */
SW_API sw_status sw_assign(sw_queue queue, sw_iter x, sw_iter out, sw_casting casting);
/* out[indices[i]] = x[i], cast and kept likewise. Of the items for one index, the last stays.
 * `indices` may have the flag SW_IN_RANGE. */
SW_API sw_status sw_scatter(sw_queue queue, sw_iter x, sw_iter indices, sw_iter out,
                            sw_casting casting);

/* Stores the index of the first extreme item, or of the first NaN. Records compare field by field.
 * `key` may be NULL. */
SW_API sw_status sw_argmin(sw_queue queue, sw_iter x, sw_iter out, const sw_op *key);
SW_API sw_status sw_argmax(sw_queue queue, sw_iter x, sw_iter out, const sw_op *key);

/* These keep some of the items, in order, and store how many in `count`, on the device. An output
 * that is too short is filled and not overrun, and `count` still tells the full number; so a call
 * with sw_discard() as its outputs finds their exact size. A predicate runs exactly once an item,
 * and any result but zero is true. */
SW_API sw_status sw_count(sw_queue queue, sw_iter x, sw_iter count, sw_op predicate);
SW_API sw_status sw_select(sw_queue queue, sw_iter x, sw_iter out, sw_iter count, sw_op predicate);
/* Keeps x[i] where mask[i] is not zero. */
SW_API sw_status sw_select_masked(sw_queue queue, sw_iter x, sw_iter mask, sw_iter out,
                                  sw_iter count);
/* Into `ways` outputs, 2 or 3, by ways - 1 predicates. An item goes to the output of the first
 * predicate that holds, or to the last. `counts` has an item for each output, or for each
 * predicate. */
SW_API sw_status sw_partition(sw_queue queue, sw_iter x, const sw_iter *outs, sw_iter counts,
                              const sw_op *predicates, int ways);

/* These work on runs: stretches of keys for which equal(previous, current) holds. It need not be
 * transitive. NULL compares field by field with ==. Outputs and `count` are as above. */
/* The first key and value of each run. `values` and `values_out` may both be zeroed. */
SW_API sw_status sw_unique_by_key(sw_queue queue, sw_iter keys, sw_iter values, sw_iter keys_out,
                                  sw_iter values_out, sw_iter count, const sw_op *equal);
SW_API sw_status sw_run_lengths(sw_queue queue, sw_iter x, sw_iter items_out, sw_iter lengths_out,
                                sw_iter count, const sw_op *equal);
/* For each item, the number of its run, from 0. */
SW_API sw_status sw_run_ids(sw_queue queue, sw_iter x, sw_iter out, const sw_op *equal);
/* The first key of each run, and the fold of its values. An init starts every run. */
SW_API sw_status sw_reduce_by_key(sw_queue queue, sw_iter keys, sw_iter values, sw_iter keys_out,
                                  sw_iter values_out, sw_iter count, sw_op op, const sw_op *equal,
                                  const sw_fold *fold);
/* A scan that starts again with each run. `out` may be `values`. */
SW_API sw_status sw_scan_by_key(sw_queue queue, sw_iter keys, sw_iter values, sw_iter out, sw_op op,
                                const sw_op *equal, const sw_fold *fold);

/* Ranges of a sequence's items, as integers of any type. They may be empty, leave gaps or overlap.
 * One that runs backwards or outside the items is reported as a bad index is. */
typedef struct sw_segments {
    sw_iter starts, ends; /* Or, with `ends` zeroed, the boundaries: one more than the segments. */
    bool leaves_gaps;     /* For sw_segmented_sort(). */
    bool are_flat;        /* They count items in C order. Else the items must have one axis. */
} sw_segments;

SW_API sw_segments sw_boundaries(sw_iter offsets);
SW_API sw_segments sw_ranges(sw_iter starts, sw_iter ends);

/* The work of these is spread evenly, whatever the segments' lengths. */
/* `out` has an item for each segment, and `init` one in all or one for each. An empty segment with
 * no init gives 0 for SW_ADD and 1 for SW_MULTIPLY; else SW_ERROR_VALUE, reported as a bad index
 * is. */
SW_API sw_status sw_segmented_reduce(sw_queue queue, sw_iter x, sw_segments segments, sw_iter out,
                                     sw_op op, const sw_fold *fold);
/* `out` has an item for each of `x`, and may be `x`. The segments may not overlap. */
SW_API sw_status sw_segmented_scan(sw_queue queue, sw_iter x, sw_segments segments, sw_iter out,
                                   sw_op op, const sw_fold *fold);
/* The index within each segment of its first extreme item, or -1 if it is empty. */
SW_API sw_status sw_segmented_argmin(sw_queue queue, sw_iter x, sw_segments segments, sw_iter out,
                                     const sw_op *key);
SW_API sw_status sw_segmented_argmax(sw_queue queue, sw_iter x, sw_segments segments, sw_iter out,
                                     const sw_op *key);
/* Each segment's items that satisfy the predicate, one segment after another, and the boundaries
 * between them in `offsets_out`. `out` and `count` are as for sw_select(). The predicate runs once
 * for each item of `x`, in a segment or not. */
SW_API sw_status sw_segmented_select(sw_queue queue, sw_iter x, sw_segments segments, sw_iter out,
                                     sw_iter offsets_out, sw_iter count, sw_op predicate);
/* Each segment's number, as often as it has items. `out` and `count` are as for sw_select(). */
SW_API sw_status sw_segment_ids(sw_queue queue, sw_segments segments, sw_iter out, sw_iter count);

/* An order of items. NULL, or all zero, means NumPy's: records go field by field, -0.0 ties with
 * 0.0, and NaN is last, also when descending. The operators run as often as they are needed. */
typedef struct sw_order {
    const sw_op *key;  /* Optional. Gives what is compared in place of an item. */
    const sw_op *less; /* Optional. Whether one item, or key, goes strictly before another. */
    bool descending;
    /* Optional, and not with `less`: a '+' for each field of the key that ascends, and a '-' for
     * each that descends. `descending` turns them all round. */
    const char *directions;
} sw_order;

/* Options of a search. NULL means all zero. */
typedef struct sw_search {
    sw_order order;        /* That the items are in. */
    bool right;            /* A needle goes after the items that it ties with, and not before. */
    bool needles_are_keys; /* Apply the order's key to the items alone. */
} sw_search;

/* For each needle, how many of the items go before it. Items and needles are compared in the type
 * that holds both. Items that are not in order give some place from 0 to their number. `sorted`
 * has one axis. */
SW_API sw_status sw_searchsorted(sw_queue queue, sw_iter sorted, sw_iter needles, sw_iter out,
                                 const sw_search *options);

/* A histogram's bins. Bin k has the samples with edges[k] <= sample < edges[k + 1], compared in the
 * type that holds both, and the last bin has those on its upper edge too. */
typedef struct sw_bins {
    sw_iter edges; /* Numbers that never decrease. Or, with this zeroed, even bins: */
    int64_t count;
    /* One number each; or both zeroed, for the least and the greatest sample. */
    sw_iter low, high;
    /* Float edges are NumPy's linspace(low, high, count + 1), rounded to this type. Integer ones
     * are exact, and rounded up. By default, the samples' float type, or else float64. */
    const sw_type *edge_type;
    bool open_end; /* Leave out the samples on the last edge. */
} sw_bins;

/* Counts the samples in each bin, and stores the edges, of which there is one more, unless
 * `edges_out` is zeroed. A range or edges that prove unusable on the device give SW_ERROR_VALUE,
 * reported as a bad index is. */
SW_API sw_status sw_histogram(sw_queue queue, sw_iter x, const sw_bins *bins, sw_iter counts,
                              sw_iter edges_out);

/* All sorts are stable, descending too. `out` may be `x` where docs/sorting.md says so. If `less`
 * is no strict order, the result is some order of all the items. */
SW_API sw_status sw_sort(sw_queue queue, sw_iter x, sw_iter out, const sw_order *order);
/* The indices of the items, in the items' order. */
SW_API sw_status sw_argsort(sw_queue queue, sw_iter x, sw_iter out, const sw_order *order);
SW_API sw_status sw_sort_by_key(sw_queue queue, sw_iter keys, sw_iter values, sw_iter keys_out,
                                sw_iter values_out, const sw_order *order);
/* The same by the bits of an integer key from `first_bit` up to `end_bit`, with its sign bit
 * flipped. Without a `key`, float32 and float64 do too: all bits of a negative one are flipped, so
 * NaNs go to either end by their sign, but -0.0 counts as 0.0.
 * `values` and `values_out` may both be zeroed, here and in the next. */
SW_API sw_status sw_sort_by_bits(sw_queue queue, sw_iter keys, sw_iter values, sw_iter keys_out,
                                 sw_iter values_out, const sw_order *order, int first_bit,
                                 int end_bit);
/* Sorts each segment; they may not overlap. Items that are in none are copied, or with
 * `leaves_gaps` not written at all, which takes stored outputs and no `less`. */
SW_API sw_status sw_segmented_sort(sw_queue queue, sw_iter keys, sw_iter values,
                                   sw_segments segments, sw_iter keys_out, sw_iter values_out,
                                   const sw_order *order);
/* Sorts each lane along one axis. `out` has an item for each of `x`, in C order. */
SW_API sw_status sw_sort_axis(sw_queue queue, sw_iter x, int axis, sw_iter out,
                              const sw_order *order);
SW_API sw_status sw_argsort_axis(sw_queue queue, sw_iter x, int axis, sw_iter out,
                                 const sw_order *order);
/* Merges two sorted inputs, in the type that holds both. Of equal items, those of `a` go first. */
SW_API sw_status sw_merge(sw_queue queue, sw_iter a, sw_iter b, sw_iter out, const sw_order *order);
/* The `k` largest or smallest items and their indices, best first and equal ones in order. NaN is
 * the largest. Either output may be zeroed, and `key` NULL. */
SW_API sw_status sw_top_k(sw_queue queue, sw_iter x, int64_t k, sw_iter items_out,
                          sw_iter indices_out, const sw_op *key, bool largest);

/* Further outputs of sw_unique(). Any may be zeroed. */
typedef struct sw_unique_extras {
    sw_iter indices; /* Where each distinct item first occurs. */
    sw_iter inverse; /* For each item of `x`, its place among the distinct ones. */
    sw_iter counts;  /* How often each occurs. */
} sw_unique_extras;

/* The distinct items, sorted. NaNs are equal, as are NaTs, in fields too. `out` and `count` are as
 * for sw_select(), and `extras` may be NULL. */
SW_API sw_status sw_unique(sw_queue queue, sw_iter x, sw_iter out, sw_iter count,
                           const sw_unique_extras *extras);
/* The distinct keys likewise, each with the fold of its values in their order. */
SW_API sw_status sw_group_by(sw_queue queue, sw_iter keys, sw_iter values, sw_iter keys_out,
                             sw_iter values_out, sw_iter count, sw_op op, const sw_fold *fold);

/* The type that holds both, as NumPy's result_type, field by field. NULL if there is none. */
SW_API const sw_type *sw_promote(const sw_type *a, const sw_type *b);
/* The default type of a fold's accumulator and result. `init` may be NULL. NULL on failure. */
SW_API const sw_type *sw_fold_type(const sw_type *item, sw_op op, const sw_type *init);
/* The type that `op` returns for these operands. NULL on failure. */
SW_API const sw_type *sw_result_type(sw_op op, const sw_type *const *operands, int count);

/* ---- Ahead-of-time builds ----
 * A blob holds the GPU kernels of some calls. Building it needs NVRTC, but no GPU or driver; using
 * it needs no NVRTC. Only the version of swath that built it takes it. */

/* Makes the calls to build, on `queue`, where they check and compile but run nothing. Kernels
 * depend on lengths, so this is called with many: use `count` for the items, and `other_count` for
 * the segments, needles or bins. The first time, both are 100, and any error ends the build. After
 * that, SW_ERROR_TYPE and SW_ERROR_VALUE only leave those lengths out. */
typedef sw_status sw_calls(sw_queue queue, int64_t count, int64_t other_count, void *context);

typedef struct sw_build {
    const int *architectures; /* Such as 90, for compute capability 9.0. */
    int architecture_count;
    sw_calls *calls;
    void *context;
    const char *label; /* Optional. Text for the blob to keep. */
} sw_build;

/* Stands for an aligned array in a build. Other calls refuse it. */
SW_API sw_iter sw_proxy(const sw_type *type, int64_t count);
/* Sets `data` to a blob, which the caller frees with free(). */
SW_API sw_status sw_serialize(const sw_build *build, void **data, size_t *size);

enum { SW_MAX_ARCHITECTURES = 32 };

/* It points into the blob's bytes, which must stay as they are while calls use it. */
typedef struct sw_blob {
    const char *label;
    int architectures[SW_MAX_ARCHITECTURES], architecture_count;
    sw_code programs;
    uint64_t checksum;
} sw_blob;

/* Checks a blob for accidental damage, and describes it. A blob is code, so it must be from a
 * source that you trust. */
SW_API sw_status sw_deserialize(const void *data, size_t size, sw_blob *blob);
/* The GPU's compute capability, such as 90. Where this is 0, sw_last_error() says why. */
SW_API int sw_gpu_architecture(int device);

/* ---- Configuration ---- */

typedef struct sw_cache_stats {
    int64_t compiles, disk_hits; /* In this process. */
    int64_t loaded;              /* Programs in memory. */
    int64_t disk_entries, disk_bytes;
    const char *directory; /* NULL if there is no disk cache. */
} sw_cache_stats;

SW_API sw_cache_stats sw_cache_info(void);
/* Empties both caches, apart from programs that a CUDA graph has captured. */
SW_API void sw_clear_cache(void);
/* Lines about back ends, versions and the cache. Valid until the thread calls this again. */
SW_API const char *sw_config(void);

/* Each option starts from the environment variable of its name, such as SWATH_THREADS, if that is a
 * plain number. */
typedef enum sw_option {
    SW_OPTION_THREADS,     /* The most CPU threads that a call uses; 0 means all. */
    SW_OPTION_CACHE_BYTES, /* The bound of the disk cache; 0 turns it off. */
    SW_OPTION_POOL_BYTES,  /* The freed memory that each GPU keeps; 0 means an eighth of it. */
    SW_OPTION_SMALL_TILES, /* For tests: tiny tiles and launches, so small inputs cross them. */
    SW_OPTION_PORTABLE,    /* For tests: use no instruction that older GPUs lack. */
} sw_option;

SW_API sw_status sw_set_option(sw_option option, int64_t value);

#ifdef __cplusplus
}
#endif
#endif
