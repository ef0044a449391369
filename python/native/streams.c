/* Keeps work and memory in order for a call's *foreign* views: those on another stream than the
 * call's, and those whose library might reuse their memory before the call's work has ended. */
#include "core.h"

bool stream_of(const View *view, void **stream) {
    *stream = view->stream;
    if (view->device < 0) return true;
    if (PyTuple_GetItem(view->library, LIBRARY_EXCHANGE) != Py_None)
        return stream_by_exchange(view->library, view->device, stream);
    PyObject *current = PyTuple_GetItem(view->library, LIBRARY_STREAM);
    if (current == Py_None) return true;
    PyObject *handle = PyObject_CallFunction(current, "i", view->device);
    if (handle) *stream = PyLong_AsVoidPtr(handle);
    Py_XDECREF(handle);
    return !PyErr_Occurred();
}

/* Whether it is up to the caller to make the view's stream wait for the call's. It is when the
 * caller names a stream, and the view's library has streams with which to say that. */
static bool caller_orders(const Call *call, const View *view) {
    return call->stream_was_given && library_has(view, LIBRARY_STREAM) &&
           library_has(view, LIBRARY_EMPTY);
}

/* Makes the call's stream wait for each foreign view's, or the other way round. A graph cannot wait
 * for a stream outside it; its maker orders its launch. */
static bool order_streams(Call *call, bool call_waits) {
    sw_queue queue = queue_of(call);
    void *latest = call->stream;
    for (Py_ssize_t i = 0; i < PyList_Size(call->foreign); i++) {
        const View *view = (View *)PyList_GetItem(call->foreign, i);
        sw_queue other = queue;
        if (!stream_of(view, &other.stream)) return false;
        void *stream = other.stream = one_spelling(other.stream);
        if (stream == call->stream || stream == latest) continue;
        if (!call_waits && caller_orders(call, view)) continue;
        if (sw_is_capturing(other) != call->is_captured) {
            if (call->is_captured) continue;
            return PyErr_Format(PyExc_ValueError,
                                "an array's stream is being captured in a CUDA graph, but the call "
                                "runs on another. Pass the captured one as 'stream'.");
        }
        sw_status status =
            call_waits ? sw_follow_stream(queue, stream) : sw_follow_stream(other, call->stream);
        if (status != SW_OK) return raise_status(status);
        latest = stream;
    }
    return true;
}

/* Whether any foreign view needs to be kept alive. swath's own memory does not: it is freed on the
 * view's stream, which has just been made to wait for the call. */
static bool needs_holding(const Call *call) {
    for (Py_ssize_t i = 0; i < PyList_Size(call->foreign); i++) {
        const View *view = (View *)PyList_GetItem(call->foreign, i);
        if (!library_has(view, LIBRARY_OWNS_ORDER) || library_has(view, LIBRARY_STREAM))
            return true;
    }
    return false;
}

/* Only this module calls sw_release_finished(), and it holds the GIL then. */
static void drop_views(void *views) { Py_DECREF((PyObject *)views); }

bool follow_foreign(Call *call) { return order_streams(call, true); }

bool hold_foreign(Call *call) {
    if (!order_streams(call, false)) return false;
    if (!call->is_captured && !needs_holding(call)) return true;
    sw_status status = sw_hold(queue_of(call), drop_views, call->foreign);
    if (status != SW_OK) return raise_status(status);
    Py_INCREF(call->foreign);
    return true;
}

bool note_written(const View *view) {
    if (view->library == Py_None) return true;
    PyObject *hook = PyTuple_GetItem(view->library, LIBRARY_WRITTEN);
    if (hook == Py_None) return true;
    PyObject *result = PyObject_CallFunctionObjArgs(hook, view->owner, NULL);
    Py_XDECREF(result);
    return result;
}
