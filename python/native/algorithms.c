/* Call.run(): calls an algorithm of swath.h by its name, without the GIL. If an output overlaps an
 * input, it tries again with copies of the inputs. */
#include "core.h"

#include <sys/syscall.h>
#include <unistd.h>

/* Up to this many bytes of scratch, the library's own is quicker than the caller's. */
enum { LITTLE_SCRATCH = 1 << 20 };

static PyObject *by_name; /* The address of each algorithm's row. */

bool index_algorithms(void) {
    by_name = PyDict_New();
    for (const algorithm *row = algorithms; by_name && row->name; row++) {
        PyObject *name = PyUnicode_InternFromString(row->name);
        PyObject *address = name ? PyLong_FromVoidPtr((void *)row) : NULL;
        if (!address || PyDict_SetItem(by_name, name, address) < 0) Py_CLEAR(by_name);
        Py_XDECREF(name);
        Py_XDECREF(address);
    }
    return by_name;
}

/* One call of an algorithm, with its arguments as Python gave them. */
typedef struct {
    const algorithm *chosen;
    PyObject *const *objects;
    PyObject *storage; /* An array for scratch; None to learn `needed` and run nothing; or NULL. */
    size_t needed;
    bool copies_inputs; /* Copy the inputs, as if an output overlapped one. */
} request;

/* A queue's `should_stop`: runs Python's signal handlers, and tells whether one raised. Only the
 * main thread has handlers to run. Another thread must not ask for the GIL here: while Python exits
 * that would end it, with the thread pool still at work on its stack. */
static bool has_signal_raised(void) {
    if (syscall(SYS_gettid) != getpid()) return false;
    PyGILState_STATE state = PyGILState_Ensure();
    bool raised = PyErr_CheckSignals() < 0;
    PyGILState_Release(state);
    return raised;
}

/* What a handler raised during the call that this thread runs. */
typedef struct {
    PyObject *type, *value, *traceback;
} held_error;
static _Thread_local held_error *held;

/* The `should_stop` of a call that fills the caller's array. A handler's first exception is held
 * until the call ends. A second stops the call, or nothing could end an endless operator. */
static bool has_signal_raised_twice(void) {
    if (!has_signal_raised()) return false;
    if (held->type) return true;
    PyGILState_STATE state = PyGILState_Ensure();
    PyErr_Fetch(&held->type, &held->value, &held->traceback);
    PyGILState_Release(state);
    return false;
}

static sw_status run_released(const request *asked, sw_queue queue, const void *arguments) {
    held_error first = {0}, *outer = held;
    held = &first;
    PyThreadState *state = PyEval_SaveThread();
    sw_status status = asked->chosen->run(with_ahead(queue), arguments);
    PyEval_RestoreThread(state);
    held = outer;
    if (!first.type) return status;
    PyErr_Restore(first.type, first.value, first.traceback);
    return SW_ERROR_STOPPED;
}

/* Returns false if Python raised; otherwise `status` is the library's answer. With `storage`, a
 * first call sizes the scratch. Storage that is too small is ignored, since a shorter input may
 * need more scratch than the one that it was sized for. Outside a graph, so is storage for a call
 * that needs little: it would have to be cleared, unlike the stream's own look-back state. */
static bool run_lowered(Call *call, request *asked, const void *arguments, sw_status *status) {
    sw_queue queue = queue_of(call);
    /* Stopping halfway would spoil an array that the caller keeps, which may be the input. */
    queue.should_stop = call->fills_given_output ? has_signal_raised_twice : has_signal_raised;
    /* The library no longer sees that an output is an input, once the inputs have been copied. */
    queue.keeps_outputs = asked->copies_inputs;
    sw_scratch scratch = {0};
    if (asked->storage) {
        queue.scratch = &scratch;
        *status = run_released(asked, queue, arguments);
        asked->needed = scratch.size;
        if (*status != SW_OK || asked->storage == Py_None) return true;
        if (asked->needed > (call->is_captured ? 1 : LITTLE_SCRATCH) &&
            !flat_memory(call, asked->storage, "temp_storage", &scratch))
            return false;
        if (!scratch.data || (uintptr_t)scratch.data % 16 || scratch.size < asked->needed)
            queue.scratch = NULL;
    }
    if (call->foreign && !follow_foreign(call)) return false;
    *status = run_released(asked, queue, arguments);
    return true;
}

static bool attempt(Call *call, request *asked, bool copies_inputs, sw_status *status) {
    asked->copies_inputs = copies_inputs;
    int64_t spare[256];
    Lowering lowering = {.call = call,
                         .copies_inputs = copies_inputs,
                         .spare = (char *)spare,
                         .spare_bytes = sizeof spare};
    queue_of(call); /* Settles the device, to which lowering brings captured arrays. */
    const void *arguments = lower_arguments(&lowering, asked->chosen->arguments, asked->objects);
    bool ready = arguments && run_lowered(call, asked, arguments, status);
    if (ready && *status != SW_OK && (*status != SW_ERROR_OVERLAP || copies_inputs))
        ready = raise_status(*status);
    end_lowering(&lowering);
    return ready;
}

/* `args` has the algorithm's name, and then its arguments. */
static bool run(Call *call, PyObject *const *args, Py_ssize_t count, request *asked) {
    PyObject *address = count > 0 ? PyDict_GetItem(by_name, args[0]) : NULL;
    if (!address)
        return PyErr_Format(PyExc_ValueError, "expected the name of an algorithm in swath.h");
    asked->chosen = PyLong_AsVoidPtr(address);
    asked->objects = args + 1;
    sw_status status = SW_OK;
    return has_arguments(count - 1, (Py_ssize_t)asked->chosen->arguments->count) &&
           attempt(call, asked, asked->copies_inputs, &status) &&
           (status != SW_ERROR_OVERLAP || attempt(call, asked, true, &status)) &&
           (!call->foreign || asked->storage == Py_None || hold_foreign(call));
}

FAST_FUNCTION(run_algorithm) {
    return run((Call *)self, args, count, &(request){0}) ? Py_NewRef(Py_None) : NULL;
}

FAST_FUNCTION(compile_for_copies) {
    request asked = {.storage = Py_None, .copies_inputs = true};
    return run((Call *)self, args, count, &asked) ? Py_NewRef(Py_None) : NULL;
}

FAST_FUNCTION(run_in_storage) {
    request asked = {.storage = count ? args[0] : NULL};
    return run((Call *)self, args + 1, count - 1, &asked) ? PyLong_FromSize_t(asked.needed) : NULL;
}
