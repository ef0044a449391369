/* Hooks, errors, and conversions that several files use. */
#include "core.h"

#include <stdarg.h>

struct hooks hooks;

bool take_keyword(PyObject *keywords, const char *name, PyObject **object) {
    *object = keywords ? Py_XNewRef(PyDict_GetItemString(keywords, name)) : NULL;
    return *object || PyErr_Format(PyExc_TypeError, "the argument '%s' is missing", name);
}

PyObject *set_hooks(PyObject *self, PyObject *args, PyObject *keywords) {
    (void)self, (void)args;
#define TAKE_HOOK(name)                                                                            \
    if (!take_keyword(keywords, #name, &hooks.name)) return NULL;
    HOOKS(TAKE_HOOK)
    Py_RETURN_NONE;
}

PyObject *call_hook(PyObject *hook, const char *format, ...) {
    va_list values;
    va_start(values, format);
    PyObject *arguments = Py_VaBuildValue(format, values);
    va_end(values);
    if (!hook) PyErr_SetString(PyExc_ImportError, "swath is used before its import has ended");
    PyObject *result = hook && arguments ? PyObject_Call(hook, arguments, NULL) : NULL;
    Py_XDECREF(arguments);
    return result;
}

/* The stable ABI of CPython 3.11 has no vectorcall. */
PyObject *call_with(PyObject *function, PyObject *const *args, Py_ssize_t count) {
    typedef PyObject *fast_function(PyObject *, PyObject *const *, Py_ssize_t);
    if (function && PyCFunction_CheckExact(function) &&
        PyCFunction_GetFlags(function) == METH_FASTCALL)
        return ((fast_function *)(void (*)(void))PyCFunction_GetFunction(function))(
            PyCFunction_GetSelf(function), args, count);
    PyObject *tuple = PyTuple_New(count);
    for (Py_ssize_t i = 0; tuple && i < count; i++) PyTuple_SetItem(tuple, i, Py_NewRef(args[i]));
    return call_hook(function, "N", tuple);
}

PyObject *raise_status(sw_status status) {
    if (status == SW_ERROR_STOPPED) return NULL; /* A signal's handler has raised. */
    /* A message can be cut in the middle of a character. */
    const char *text = sw_last_error();
    PyObject *message = PyUnicode_DecodeUTF8(text, (Py_ssize_t)strlen(text), "replace");
    return raise_exception(call_hook(hooks.error_for, "(iN)", (int)status, message));
}

PyObject *take_exception(void) {
    PyObject *kind, *error, *traceback;
    PyErr_Fetch(&kind, &error, &traceback);
    PyErr_NormalizeException(&kind, &error, &traceback);
    Py_XDECREF(kind);
    Py_XDECREF(traceback);
    return error;
}

PyObject *raise_exception(PyObject *error) {
    if (error) PyErr_SetObject((PyObject *)Py_TYPE(error), error);
    Py_XDECREF(error);
    return NULL;
}

bool has_arguments(Py_ssize_t count, Py_ssize_t expected) {
    if (count != expected)
        PyErr_Format(PyExc_TypeError, "expected %zd arguments, got %zd", expected, count);
    return count == expected;
}

PyObject *tuple_of(const int64_t *numbers, int count) {
    PyObject *tuple = PyTuple_New(count);
    for (int i = 0; tuple && i < count; i++) {
        PyObject *number = PyLong_FromLongLong(numbers[i]);
        if (!number || PyTuple_SetItem(tuple, i, number) < 0) Py_CLEAR(tuple);
    }
    return tuple;
}

int numbers_from(PyObject *sequence, int64_t numbers[SW_MAX_DIMS]) {
    Py_ssize_t count = PyTuple_Size(sequence);
    if (count > SW_MAX_DIMS) {
        PyErr_Format(PyExc_ValueError, "an array may have at most %d dimensions, got %zd",
                     SW_MAX_DIMS, count);
        return -1;
    }
    for (Py_ssize_t i = 0; i < count; i++)
        if ((numbers[i] = PyLong_AsLongLong(PyTuple_GetItem(sequence, i))) == -1 &&
            PyErr_Occurred())
            return -1;
    return (int)count;
}

void free_instance(PyObject *self) {
    PyTypeObject *type = Py_TYPE(self);
    PyObject_Free(self);
    Py_DECREF(type);
}
