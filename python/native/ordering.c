/* Keeps work and memory in order when an array belongs to another stream than its call's. */
#include "core.h"

/* Pairs of an event and the views that must live until it has passed. */
static PyObject *held;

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

/* Makes the call's stream wait for each foreign view's, or the other way round. A capture can hold
 * neither kind of wait; its maker orders the graph's launch. */
static bool order_streams(Call *call, bool call_waits, void **event) {
    sw_session session;
    sw_status status = sw_enter(&session, queue_of(call));
    if (status != SW_OK) return raise_status(status);
    bool capturing = sw_cuda_is_capturing(&session), known = true;
    for (Py_ssize_t i = 0; !capturing && status == SW_OK && i < PyList_Size(call->foreign); i++) {
        const View *view = (View *)PyList_GetItem(call->foreign, i);
        sw_session other = session;
        if (!(known = stream_of(view, &other.queue.stream))) break;
        /* A caller who names a stream waits for it, but sw.Array has no way to say so. */
        bool has_own_streams = PyTuple_GetItem(view->library, LIBRARY_EMPTY) != Py_None;
        if (other.queue.stream == call->stream) continue;
        if (call_waits)
            status = sw_cuda_follow(&session, other.queue.stream);
        else if (!call->stream_was_given || !has_own_streams)
            status = sw_cuda_follow(&other, call->stream);
    }
    if (event && !capturing && known && status == SW_OK) status = sw_cuda_mark(&session, event);
    sw_leave(&session);
    return status == SW_OK ? known : raise_status(status) != NULL;
}

bool follow_foreign(Call *call) { return order_streams(call, true, NULL); }

bool hold_foreign(Call *call) {
    void *event = NULL;
    if (!order_streams(call, false, &event)) return false;
    if (!event) return true;
    if (!held && !(held = PyList_New(0))) return false;
    PyObject *entry = Py_BuildValue("NO", PyLong_FromVoidPtr(event), call->foreign);
    bool is_held = entry && PyList_Append(held, entry) == 0;
    Py_XDECREF(entry);
    return is_held;
}

/* Stops at the first unfinished entry, so that a long queue costs each call little. */
void release_finished(void) {
    while (held && PyList_Size(held) > 0) {
        PyObject *entry = PyList_GetItem(held, 0);
        if (!sw_cuda_passed(PyLong_AsVoidPtr(PyTuple_GetItem(entry, 0)))) return;
        PySequence_DelItem(held, 0);
    }
}

bool note_written(const View *view) {
    if (view->library == Py_None) return true;
    PyObject *hook = PyTuple_GetItem(view->library, LIBRARY_WRITTEN);
    if (hook == Py_None) return true;
    PyObject *result = PyObject_CallFunctionObjArgs(hook, view->owner, NULL);
    Py_XDECREF(result);
    return result;
}
