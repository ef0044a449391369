/* swath._core: the warm path of the Python face. python/swath/_core.pyi describes it from the
 * outside. What is rare or done once is left to Python functions, called hooks here. */
#pragma once
#include <pyconfig.h>
#ifndef Py_GIL_DISABLED /* Free-threaded builds lack this stable ABI. */
#define Py_LIMITED_API 0x030b0000
#endif
#include <Python.h>

#define NPY_NO_DEPRECATED_API NPY_1_23_API_VERSION
#define PY_ARRAY_UNIQUE_SYMBOL swath_numpy_api
#ifndef SW_IMPORTS_NUMPY
#define NO_IMPORT_ARRAY
#endif
#include <numpy/arrayobject.h>

#include "tables.h"

#include <stdio.h>
#include <string.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

/* These stand where a device would: that of a value on the host, which any device can take, or of a
 * call that no array has decided yet; and that of a call on a GPU which its first array will name.
 */
enum { ANY_DEVICE = -2, SOME_GPU = -3 };

#define FAST_FUNCTION(name)                                                                        \
    PyObject *name(PyObject *self __attribute__((unused)), PyObject *const *args, Py_ssize_t count)
#define FAST_ENTRY(python_name, function)                                                          \
    { python_name, (PyCFunction)(void (*)(void))(function), METH_FASTCALL, NULL }

/* ---- support.c ---- */

/* The Python functions that swath/_hooks.py hands over. */
#define HOOKS(X)                                                                                   \
    X(describe_dtype)                                                                              \
    X(dtype_from_dlpack)                                                                           \
    X(empty_for_node)                                                                              \
    X(empty_numpy)                                                                                 \
    X(error_for)                                                                                   \
    X(find_binding)                                                                                \
    X(lazy_capture) X(library_for) X(locate_library) X(new_array) X(other_input) X(other_output)   \
        X(parse_options) X(refuse_mix) X(temporary_copy) X(view_by_interface)
#define HOOK_MEMBER(name) PyObject *name;
extern struct hooks { HOOKS(HOOK_MEMBER) } hooks;

PyObject *set_hooks(PyObject *self, PyObject *args, PyObject *keywords);
/* Calls a hook with Py_BuildValue's arguments, which must make a tuple. */
PyObject *call_hook(PyObject *hook, const char *format, ...);
/* Raises the core's latest error, and returns NULL. */
PyObject *raise_status(sw_status status);
bool has_arguments(Py_ssize_t count, Py_ssize_t expected);
PyObject *tuple_of(const int64_t *numbers, int count);
/* Returns how many, or -1. */
int numbers_from(PyObject *sequence, int64_t numbers[SW_MAX_DIMS]);
void free_instance(PyObject *self);

/* ---- dtypes.c ---- */

/* Sets `own`, if given, to a borrowed reference to a private dtype in swath's spelling. */
const sw_type *type_of(PyObject *dtype, PyObject **own);
/* An equal dtype, whose fields at any depth can be renamed without changing the given one. */
PyObject *copy_dtype(PyObject *dtype);
/* A borrowed object whose identity stands for the given one's value: itself, unless it is a dtype
 * with fields, which can be renamed in place. */
PyObject *identity_of(PyObject *object);
extern PyMethodDef dtype_functions[];

/* ---- types.c ---- */

extern PyMethodDef type_functions[];

/* ---- view.c ---- */

/* The fields of swath._interop.adapter.Library. */
enum {
    LIBRARY_DESCRIBE,
    LIBRARY_STREAM,
    LIBRARY_EMPTY,
    LIBRARY_EXCHANGE,
    LIBRARY_OWNS_ORDER,
    LIBRARY_WRITTEN,
    LIBRARY_OWNS_GRAPHS,
    LIBRARY_FINISH,
    LIBRARY_KEEP,
    LIBRARY_CHECK
};

/* An array of any library, or a value on the host. */
typedef struct {
    PyObject_HEAD sw_iter iter;
    int device;
    void *stream; /* That its producer named, if its library has no current one. */
    PyObject *owner, *library, *dtype;
    int64_t *strides;
    int64_t shape[]; /* The strides follow it, so that most views fit Python's small allocator. */
} View;

static inline int64_t item_size(const View *view) { return (int64_t)sw_size_of(view->iter.type); }

/* Whether that field of its library is neither None nor False. */
static inline bool library_has(const View *view, int field) {
    PyObject *value = PyTuple_GetItem(view->library, field);
    return value != Py_None && value != Py_False;
}

extern PyType_Spec view_spec;
extern PyTypeObject *view_type;
/* A new reference to the Library of the object's class, or to None if that is no known array. */
PyObject *library_of(PyObject *object);
/* A new reference; to None if `object` is no array. */
PyObject *view_of(PyObject *object);
/* As view_of, with the argument's name in a refusal. */
PyObject *view_of_argument(PyObject *object, const char *argument);
/* A new reference to a view of the same items that may outlive the call which took it. */
PyObject *kept_view(View *view);
/* Raises if a kept view's memory has moved since. */
bool check_view(const View *view);
/* `strides` may be NULL for C order. */
View *make_view(PyObject *owner, PyObject *library, void *data, int ndim, const int64_t *shape,
                const int64_t *strides, PyObject *dtype, int device);
/* A value for a NumPy scalar or an array of one item. */
View *value_of(PyObject *object);
extern PyMethodDef view_functions[];

/* ---- dlpack.c ---- */

PyObject *view_by_exchange(PyObject *array, PyObject *library);
bool stream_by_exchange(PyObject *library, int device, void **stream);
extern PyMethodDef dlpack_functions[];

/* ---- operator.c ---- */

typedef struct {
    PyObject_HEAD sw_op op;
    PyObject *texts;   /* Owns the source and the types' names. */
    PyObject *updated; /* The positions of the captures that it changes. */
    bool is_lasting;   /* The library owns all that `op` points to. */
} Operator;

extern PyType_Spec operator_spec;
extern PyTypeObject *operator_type;

/* ---- bindings.c ---- */

bool prepare_bindings(void);
extern PyMethodDef binding_functions[];

/* ---- ahead.c ---- */

extern PyType_Spec blob_spec;
extern PyTypeObject *blob_type;
/* The queue, with the blob or the build that this thread's algorithms are under. */
sw_queue with_ahead(sw_queue queue);
extern PyMethodDef ahead_functions[];

/* ---- call.c ---- */

/* Where one call runs, which its arrays and options decide. */
typedef struct {
    PyObject_HEAD int device; /* ANY_DEVICE until something decides. */
    void *stream;
    bool stream_was_given;
    bool stream_is_settled; /* So no array may choose another. */
    bool is_captured;       /* In a CUDA graph. */
    View *first;
    void *first_stream;
    PyObject *foreign;  /* Views whose own stream is another, or that nothing else keeps alive. */
    PyObject *returned; /* What the algorithm gives its caller. */
    bool made_its_result, fills_given_output;
} Call;

extern PyType_Spec call_spec;
extern PyTypeObject *call_type;
sw_queue queue_of(Call *call);
/* Checks that the call can use the view, and lets the view decide what is still open. */
bool admit(Call *call, View *view, const char *argument);
extern PyMethodDef call_functions[];

/* ---- ordering.c ---- */

/* The legacy default stream has the handles 0 and 1. */
static inline void *one_spelling(void *stream) { return stream == (void *)1 ? NULL : stream; }

bool stream_of(const View *view, void **stream);
/* Before and after a call that has foreign views. */
bool follow_foreign(Call *call);
bool hold_foreign(Call *call);

/* Tells the view's library that it is about to be written. */
bool note_written(const View *view);

/* ---- lower.c ---- */

/* Turns Python's descriptions into the core's, for one attempt at a call. */
typedef struct {
    Call *call; /* NULL to learn types only. */
    bool copies_inputs;
    PyObject *held;
    char *spare;        /* What is left of the caller's storage for descriptions, */
    size_t spare_bytes; /* beyond which they go into objects in `held`. */
    struct lowered_node *nodes;
} Lowering;

/* Zeroed memory that lasts until end_lowering(), or NULL with an exception set. */
void *take_memory(Lowering *lowering, size_t size);
bool lower_sequence(Lowering *lowering, PyObject *sequence, bool written, sw_iter *iter);
bool lower_sequences(Lowering *lowering, PyObject *tuple, bool written, const sw_iter **iters,
                     int *count);
/* The first `count` strings of a tuple, which must outlive them; or NULL. */
const char *const *lower_texts(Lowering *lowering, PyObject *tuple, int count);
/* An Operator, or a pair of one and its captures. */
bool lower_op(Lowering *lowering, PyObject *object, sw_op *op);
void end_lowering(Lowering *lowering);

/* ---- arguments.c ---- */

/* The struct of an algorithm's arguments, which lasts until end_lowering(); or NULL. */
const void *lower_arguments(Lowering *lowering, const layout *layout, PyObject *const *objects);

/* ---- algorithms.c ---- */

FAST_FUNCTION(run_algorithm);
FAST_FUNCTION(compile_for_copies);
FAST_FUNCTION(run_in_storage);
bool index_algorithms(void);

/* ---- fitting.c ---- */

PyObject *fit_results(PyObject *self, PyObject *args);

/* ---- flat.c ---- */

PyObject *begin_flat(PyObject *self, PyObject *stream);
FAST_FUNCTION(flat_items);
/* The memory of a contiguous array that the call may write. Another buffer gives none. */
bool flat_memory(Call *call, PyObject *array, const char *argument, sw_scratch *memory);

/* ---- memory.c ---- */

extern PyMethodDef memory_functions[];
