/* The library's types, which Python holds as integer handles. */
#include "core.h"

#include <stdlib.h>

static PyObject *handle_of(const sw_type *type) {
    return type ? PyLong_FromVoidPtr((void *)type) : raise_status(sw_last_status());
}

/* Frees the text, which is NULL if the library failed to make it. */
static PyObject *take_text(char *text) {
    PyObject *object = text ? PyUnicode_FromString(text) : raise_status(sw_last_status());
    free(text);
    return object;
}

static int from_handle(PyObject *handle, void *type) {
    *(const sw_type **)type = handle == Py_None ? NULL : PyLong_AsVoidPtr(handle);
    return !PyErr_Occurred();
}

static int from_dtype(PyObject *dtype, void *type) {
    return (*(const sw_type **)type = type_of(dtype, NULL)) != NULL;
}

static PyObject *leaf_type(PyObject *self, PyObject *args) {
    (void)self;
    int kind, swapped;
    Py_ssize_t length;
    const char *unit;
    if (!PyArg_ParseTuple(args, "ipns", &kind, &swapped, &length, &unit)) return NULL;
    const sw_type *type = kind == SW_KIND_DATETIME    ? sw_datetime(unit)
                          : kind == SW_KIND_TIMEDELTA ? sw_timedelta(unit)
                          : kind == SW_KIND_BYTES     ? sw_bytes((size_t)length)
                          : kind == SW_KIND_TEXT      ? sw_text((size_t)length)
                          : kind == SW_KIND_OPAQUE    ? sw_opaque((size_t)length)
                                                      : sw_scalar(kind);
    return handle_of(swapped ? sw_swapped(type) : type);
}

static PyObject *aligned_type(PyObject *self, PyObject *args) {
    (void)self;
    const sw_type *type;
    Py_ssize_t alignment;
    int moves_fields;
    if (!PyArg_ParseTuple(args, "O&np", from_handle, &type, &alignment, &moves_fields)) return NULL;
    return handle_of((moves_fields ? sw_cuda_aligned : sw_with_alignment)(type, (size_t)alignment));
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
    sw_field *fields = PyMem_Calloc((size_t)count + 1, sizeof *fields + sizeof(char *));
    if (!fields) return PyErr_NoMemory();
    const char **titles = (const char **)(fields + count);
    while (parsed < count &&
           PyArg_ParseTuple(PyList_GetItem(list, parsed), "sO&nz", &fields[parsed].name,
                            from_handle, &fields[parsed].type, &fields[parsed].offset,
                            &titles[parsed]))
        parsed++;
    PyObject *handle =
        parsed == count
            ? handle_of(sw_with_titles(sw_record((size_t)size, fields, (size_t)count), titles))
            : NULL;
    PyMem_Free(fields);
    return handle;
}

static PyObject *type_facts(PyObject *self, PyObject *handle) {
    (void)self;
    const sw_type *type;
    if (!from_handle(handle, &type)) return NULL;
    if (!type) return PyErr_Format(PyExc_TypeError, "expected a type's handle");
    sw_type_info info = sw_type_info_of(type);
    PyObject *fields = PyList_New(info.fields ? (Py_ssize_t)info.count : 0);
    for (size_t i = 0; fields && info.fields && i < info.count; i++) {
        const sw_field *field = &info.fields[i];
        PyObject *entry = Py_BuildValue("sNnz", field->name, handle_of(field->type), field->offset,
                                        info.titles[i]);
        if (!entry || PyList_SetItem(fields, (Py_ssize_t)i, entry) < 0) Py_CLEAR(fields);
    }
    return Py_BuildValue("iinnNNsnN", (int)info.kind, (int)info.is_swapped, info.size, info.count,
                         handle_of(info.item ? info.item : type), fields, info.unit, info.alignment,
                         handle_of(info.native));
}

static PyObject *has_halves(PyObject *self, PyObject *dtype) {
    (void)self;
    const sw_type *type = type_of(dtype, NULL);
    return type ? PyBool_FromLong(sw_type_info_of(type).has_halves) : NULL;
}

static PyObject *c_declaration(PyObject *self, PyObject *args) {
    (void)self;
    const sw_type *type;
    const char *name;
    if (!PyArg_ParseTuple(args, "O&s", from_dtype, &type, &name)) return NULL;
    return take_text(sw_c_declaration(type, name));
}

static PyObject *check_cast(PyObject *self, PyObject *args) {
    (void)self;
    const sw_type *from, *to;
    unsigned char casting;
    if (!PyArg_ParseTuple(args, "O&O&b", from_dtype, &from, from_dtype, &to, &casting)) return NULL;
    sw_status status = from == to ? SW_OK : sw_check_cast(from, to, casting);
    if (status != SW_OK) return raise_status(status);
    return PyBool_FromLong(from != to && sw_drops_imaginary(from, to));
}

static PyObject *time_scale(PyObject *self, PyObject *args) {
    (void)self;
    const sw_type *from, *to;
    sw_time_scale scale;
    if (!PyArg_ParseTuple(args, "O&O&", from_dtype, &from, from_dtype, &to)) return NULL;
    if (!sw_scale_between(from, to, &scale)) Py_RETURN_NONE;
    return Py_BuildValue("llll", scale.months_in, scale.multiplier, scale.divisor,
                         scale.months_out);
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

/* A Python function that takes two handles, and gives the bound operator for such operands. */
typedef struct {
    PyObject *function;
    PyObject *bound; /* Its latest result, which the sw_op points into. */
    Lowering lowering;
} generic_operator;

static sw_status specialise(void *context, const sw_type *left, const sw_type *right, sw_op *op) {
    generic_operator *generic = context;
    end_lowering(&generic->lowering);
    generic->lowering = (Lowering){0};
    Py_XDECREF(generic->bound);
    generic->bound = call_hook(generic->function, "(NN)", handle_of(left), handle_of(right));
    return generic->bound && lower_op(&generic->lowering, generic->bound, op) ? SW_OK
                                                                              : SW_ERROR_STOPPED;
}

static PyObject *end_generic(generic_operator *generic, const sw_type *found) {
    end_lowering(&generic->lowering);
    Py_XDECREF(generic->bound);
    return PyErr_Occurred() ? NULL : handle_of(found);
}

static PyObject *generic_fold_type(PyObject *self, PyObject *args) {
    (void)self;
    const sw_type *item, *init;
    generic_operator generic = {0};
    int widens_fields;
    if (!PyArg_ParseTuple(args, "O&OO&p", from_handle, &item, &generic.function, from_handle, &init,
                          &widens_fields))
        return NULL;
    sw_generic_op op = {specialise, &generic};
    return end_generic(&generic, sw_generic_fold_type(item, op, init, widens_fields));
}

static PyObject *generic_state_type(PyObject *self, PyObject *args) {
    (void)self;
    const sw_type *item, *init;
    generic_operator generic = {0};
    if (!PyArg_ParseTuple(args, "O&OO&", from_handle, &item, &generic.function, from_handle, &init))
        return NULL;
    sw_generic_op op = {specialise, &generic};
    return end_generic(&generic, sw_generic_state_type(item, op, init));
}

static PyObject *result_type(PyObject *self, PyObject *args) {
    (void)self;
    PyObject *object, *list, *handle = NULL;
    if (!PyArg_ParseTuple(args, "OO!", &object, &PyList_Type, &list)) return NULL;
    Lowering lowering = {0};
    sw_op op = {0};
    int count = (int)PyList_Size(list);
    const sw_type **operands = take_memory(&lowering, (size_t)count * sizeof(void *));
    bool ready = operands && lower_op(&lowering, object, &op);
    for (int i = 0; ready && i < count; i++)
        ready = from_handle(PyList_GetItem(list, i), &operands[i]);
    if (ready) handle = handle_of(sw_result_type(op, operands, count));
    end_lowering(&lowering);
    return handle;
}

static PyObject *parameter_type(PyObject *self, PyObject *args) {
    (void)self;
    const char *source;
    int index;
    const sw_type *type;
    if (!PyArg_ParseTuple(args, "si", &source, &index)) return NULL;
    sw_status status = sw_parameter_type(source, index, &type);
    return status == SW_OK ? PyLong_FromVoidPtr((void *)type) : raise_status(status);
}

static PyObject *member_name(PyObject *self, PyObject *args) {
    (void)self;
    const char *name;
    return PyArg_ParseTuple(args, "s", &name) ? take_text(sw_member_name(name)) : NULL;
}

PyMethodDef type_functions[] = {
    {"leaf_type", leaf_type, METH_VARARGS, NULL},
    {"aligned_type", aligned_type, METH_VARARGS, NULL},
    {"has_halves", has_halves, METH_O, NULL},
    {"c_declaration", c_declaration, METH_VARARGS, NULL},
    {"check_cast", check_cast, METH_VARARGS, NULL},
    {"time_scale", time_scale, METH_VARARGS, NULL},
    {"subarray_type", subarray_type, METH_VARARGS, NULL},
    {"record_type", record_type, METH_VARARGS, NULL},
    {"type_facts", type_facts, METH_O, NULL},
    {"promote", promote, METH_VARARGS, NULL},
    {"fold_type", fold_type, METH_VARARGS, NULL},
    {"generic_fold_type", generic_fold_type, METH_VARARGS, NULL},
    {"generic_state_type", generic_state_type, METH_VARARGS, NULL},
    {"result_type", result_type, METH_VARARGS, NULL},
    {"parameter_type", parameter_type, METH_VARARGS, NULL},
    {"member_name", member_name, METH_VARARGS, NULL},
    {0},
};
