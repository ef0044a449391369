/* The core's types, which Python holds as integer handles. */
#include "core.h"
#include "model/signature.h"

const sw_type *type_of(PyObject *dtype, PyObject **own) {
    static PyObject *known; /* dtype -> (handle, the dtype in swath's spelling or None) */
    if (!known && !(known = PyDict_New())) return NULL;
    PyObject *entry = PyDict_GetItemWithError(known, dtype);
    if (!entry) {
        if (PyErr_Occurred() || !(entry = call_hook("_dtypes", "describe", "(O)", dtype)))
            return NULL;
        PyObject *made = entry;
        if (PyDict_SetItem(known, dtype, made) < 0) entry = NULL;
        Py_DECREF(made);
        if (!entry) return NULL;
    }
    PyObject *respelt = PyTuple_GetItem(entry, 1);
    if (own) *own = respelt == Py_None ? dtype : respelt;
    return PyLong_AsVoidPtr(PyTuple_GetItem(entry, 0));
}

static PyObject *handle_of(const sw_type *type) {
    return type ? PyLong_FromVoidPtr((void *)type) : raise_status(sw_last_status());
}

static int from_handle(PyObject *handle, void *type) {
    *(const sw_type **)type = handle == Py_None ? NULL : PyLong_AsVoidPtr(handle);
    return !PyErr_Occurred();
}

static PyObject *number_type(PyObject *self, PyObject *args) {
    (void)self;
    int kind, swapped;
    if (!PyArg_ParseTuple(args, "ip", &kind, &swapped)) return NULL;
    return handle_of(swapped ? sw_swapped(sw_scalar(kind)) : sw_scalar(kind));
}

static PyObject *subarray_type(PyObject *self, PyObject *args) {
    (void)self;
    const sw_type *item;
    Py_ssize_t count;
    if (!PyArg_ParseTuple(args, "O&n", from_handle, &item, &count)) return NULL;
    return handle_of(sw_subarray(item, (size_t)count));
}

static PyObject *record_type(PyObject *self, PyObject *args) {
    (void)self;
    PyObject *list;
    Py_ssize_t size, parsed = 0;
    if (!PyArg_ParseTuple(args, "nO!", &size, &PyList_Type, &list)) return NULL;
    Py_ssize_t count = PyList_Size(list);
    sw_field *fields = PyMem_Calloc((size_t)count + 1, sizeof *fields);
    if (!fields) return PyErr_NoMemory();
    while (parsed < count &&
           PyArg_ParseTuple(PyList_GetItem(list, parsed), "sO&n", &fields[parsed].name, from_handle,
                            &fields[parsed].type, &fields[parsed].offset))
        parsed++;
    PyObject *handle =
        parsed == count ? handle_of(sw_record((size_t)size, fields, (size_t)count)) : NULL;
    PyMem_Free(fields);
    return handle;
}

static PyObject *type_facts(PyObject *self, PyObject *handle) {
    (void)self;
    const sw_type *type;
    if (!from_handle(handle, &type)) return NULL;
    if (!type) return PyErr_Format(PyExc_TypeError, "expected a type's handle");
    PyObject *fields = PyList_New(type->fields ? type->count : 0);
    for (Py_ssize_t i = 0; fields && type->fields && i < type->count; i++) {
        const sw_field *field = &type->fields[i];
        PyObject *entry = Py_BuildValue("sNn", field->name, handle_of(field->type), field->offset);
        if (!entry || PyList_SetItem(fields, i, entry) < 0) Py_CLEAR(fields);
    }
    return Py_BuildValue("iiLLNNN", (int)type->kind, (int)type->swapped, (long long)type->size,
                         (long long)type->count, handle_of(sw_part(type, 0)), fields,
                         handle_of(type->native));
}

static PyObject *promote(PyObject *self, PyObject *args) {
    (void)self;
    const sw_type *a, *b;
    if (!PyArg_ParseTuple(args, "O&O&", from_handle, &a, from_handle, &b)) return NULL;
    return handle_of(sw_promote(a, b));
}

static PyObject *fold_type(PyObject *self, PyObject *args) {
    (void)self;
    const sw_type *item, *init;
    PyObject *object;
    if (!PyArg_ParseTuple(args, "O&OO&", from_handle, &item, &object, from_handle, &init))
        return NULL;
    Lowering lowering = {0};
    sw_op op;
    PyObject *handle =
        lower_op(&lowering, object, &op) ? handle_of(sw_fold_type(item, op, init)) : NULL;
    end_lowering(&lowering);
    return handle;
}

static PyObject *result_type(PyObject *self, PyObject *args) {
    (void)self;
    PyObject *object, *list, *handle = NULL;
    if (!PyArg_ParseTuple(args, "OO!", &object, &PyList_Type, &list)) return NULL;
    Lowering lowering = {0};
    sw_op op = {0};
    int count = (int)PyList_Size(list);
    const sw_type **operands = sw_arena_take(&lowering.arena, (size_t)count * sizeof(void *));
    if (!operands) PyErr_NoMemory();
    bool ready = operands && lower_op(&lowering, object, &op);
    for (int i = 0; ready && i < count; i++)
        ready = from_handle(PyList_GetItem(list, i), &operands[i]);
    if (ready) handle = handle_of(sw_result_type(op, operands, count));
    end_lowering(&lowering);
    return handle;
}

static PyObject *parameter_types(PyObject *self, PyObject *args) {
    (void)self;
    const char *source;
    if (!PyArg_ParseTuple(args, "s", &source)) return NULL;
    sw_arena arena = {0};
    sw_signature signature;
    sw_status status = sw_parse_signature(&arena, source, &signature);
    PyObject *list = status == SW_OK ? PyList_New(signature.parameter_count) : raise_status(status);
    for (int i = 0; list && i < signature.parameter_count; i++) {
        PyObject *handle = PyLong_FromVoidPtr((void *)sw_number_spelt(signature.parameters[i]));
        if (!handle || PyList_SetItem(list, i, handle) < 0) Py_CLEAR(list);
    }
    sw_arena_free(&arena);
    return list;
}

static PyObject *member_name(PyObject *self, PyObject *args) {
    (void)self;
    const char *name;
    if (!PyArg_ParseTuple(args, "s", &name)) return NULL;
    sw_buffer text = {0};
    sw_print_member(&text, name);
    PyObject *member = text.failed ? PyErr_NoMemory() : PyUnicode_FromString(text.data);
    sw_buffer_free(&text);
    return member;
}

PyMethodDef type_functions[] = {
    {"number_type", number_type, METH_VARARGS, NULL},
    {"subarray_type", subarray_type, METH_VARARGS, NULL},
    {"record_type", record_type, METH_VARARGS, NULL},
    {"type_facts", type_facts, METH_O, NULL},
    {"promote", promote, METH_VARARGS, NULL},
    {"fold_type", fold_type, METH_VARARGS, NULL},
    {"result_type", result_type, METH_VARARGS, NULL},
    {"parameter_types", parameter_types, METH_VARARGS, NULL},
    {"member_name", member_name, METH_VARARGS, NULL},
    {0},
};
