/* Call.fit(): sw_fit_results(), with Python functions to run the algorithm and to allocate. The
 * library's part goes without the GIL, since it waits for the device. */
#include "core.h"

typedef struct {
    Call *call;
    PyObject *run, *allocate;
    PyObject *discard; /* The node that `run` gets for an output that nobody wants. */
    int result_count;
    PyObject *latest[SW_MAX_RESULTS]; /* Each result's newest output; its owner keeps it alive. */
    int64_t capacities[SW_MAX_RESULTS];
    Lowering lowering; /* Has the descriptions of the results. */
} fitting_state;

/* A callback leaves its exception set. If the library goes on regardless, the next one clears it.
 */
static PyGILState_STATE enter_python(void) {
    PyGILState_STATE gil = PyGILState_Ensure();
    PyErr_Clear();
    return gil;
}

/* Each array library has its own exception for a lack of memory, so any counts as one here. One
 * with another cause comes again when the library allocates the exact length. */
static sw_status allocate(void *context, int index, int64_t length, sw_result *result) {
    fitting_state *state = context;
    PyGILState_STATE gil = enter_python();
    PyObject *pair = PyObject_CallFunction(state->allocate, "il", index, length);
    PyObject *output = pair ? PyTuple_GetItem(pair, 1) : NULL;
    sw_status status = SW_OK;
    if (output && lower_sequence(&state->lowering, output, true, &result->items) &&
        (!state->call->foreign || follow_foreign(state->call))) {
        result->owner = pair;
        state->latest[index] = output, state->capacities[index] = length;
    } else {
        Py_XDECREF(pair);
        status = PyErr_ExceptionMatches(PyExc_Exception) ? SW_ERROR_MEMORY : SW_ERROR_STOPPED;
    }
    PyGILState_Release(gil);
    return status;
}

static void release(void *context, void *pair) {
    (void)context;
    PyGILState_STATE gil = PyGILState_Ensure();
    Py_DECREF((PyObject *)pair);
    PyGILState_Release(gil);
}

static PyObject *outputs_for(const fitting_state *state, const sw_output *outs) {
    PyObject *tuple = PyTuple_New(state->result_count);
    for (int i = 0; tuple && i < state->result_count; i++)
        PyTuple_SetItem(
            tuple, i,
            Py_NewRef(outs[i].kind == SW_ITER_DISCARD ? state->discard : state->latest[i]));
    return tuple;
}

static PyObject *view_of_counts(sw_output counts, int device) {
    PyObject *dtype = (PyObject *)PyArray_DescrFromType(NPY_INT64);
    View *view = make_view(Py_None, Py_None, counts.data, 1, &counts.count, NULL, dtype, device);
    Py_DECREF(dtype);
    return (PyObject *)view;
}

static sw_status run(void *context, sw_queue queue, const sw_output *outs, sw_output counts) {
    const fitting_state *state = context;
    PyGILState_STATE gil = enter_python();
    PyObject *done =
        call_hook(state->run, "(NN)", outputs_for(state, outs),
                  counts.kind == SW_ITER_DISCARD ? Py_NewRef(state->discard)
                                                 : view_of_counts(counts, queue.device));
    Py_XDECREF(done);
    sw_status status = done                                        ? SW_OK
                       : PyErr_ExceptionMatches(PyExc_MemoryError) ? SW_ERROR_MEMORY
                                                                   : SW_ERROR_STOPPED;
    PyGILState_Release(gil);
    return status;
}

/* Each result's array, its length, and whether the array is longer. This takes the results'
 * references. */
static PyObject *list_of(const fitting_state *state, const sw_result *results) {
    int count = state->result_count;
    PyObject *list = PyList_New(count);
    for (int i = 0; i < count; i++) {
        PyObject *array = PyTuple_GetItem(results[i].owner, 0);
        PyObject *item =
            list ? Py_BuildValue("OlN", array, results[i].length,
                                 PyBool_FromLong(results[i].length < state->capacities[i]))
                 : NULL;
        if (!item || PyList_SetItem(list, i, item) < 0) Py_CLEAR(list);
        Py_DECREF((PyObject *)results[i].owner);
    }
    return list;
}

/* The library's own copies into shorter results are ordered and held as any call's work is, even if
 * a later step has failed. That step's exception stays. */
static bool hold_copies(Call *call) {
    PyObject *type, *value, *traceback;
    PyErr_Fetch(&type, &value, &traceback);
    bool is_held = hold_foreign(call);
    if (type) PyErr_Restore(type, value, traceback);
    return is_held;
}

PyObject *fit_results(PyObject *self, PyObject *args) {
    Call *call = (Call *)self;
    int64_t spare[64];
    fitting_state state = {
        .call = call,
        .lowering = {.call = call, .spare = (char *)spare, .spare_bytes = sizeof spare}};
    sw_fitting fitting = {.run = run, .allocate = allocate, .release = release, .context = &state};
    int counts_each, runs_once;
    if (!PyArg_ParseTuple(args, "OOOilpp", &state.run, &state.allocate, &state.discard,
                          &state.result_count, &fitting.capacity, &counts_each, &runs_once))
        return NULL;
    fitting.result_count = state.result_count;
    fitting.counts_each = counts_each, fitting.runs_once = runs_once;
    sw_result results[SW_MAX_RESULTS];
    sw_queue queue = with_ahead(queue_of(call));
    PyThreadState *thread = PyEval_SaveThread();
    sw_status status = sw_fit_results(queue, &fitting, results);
    PyEval_RestoreThread(thread);
    end_lowering(&state.lowering);
    if (status != SW_OK && !PyErr_Occurred()) raise_status(status);
    PyObject *list = status == SW_OK ? list_of(&state, results) : NULL;
    if (call->foreign && !hold_copies(call)) Py_CLEAR(list);
    return list;
}
