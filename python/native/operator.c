/* The Operator object: an sw_op without its captures, which each call supplies anew. */
#include "core.h"

PyTypeObject *operator_type;

static void destroy(PyObject *self) {
    Operator *object = (Operator *)self;
    if (!object->is_lasting) PyMem_Free((void *)object->op.types);
    PyMem_Free((void *)object->op.ltoir);
    Py_XDECREF(object->texts);
    free_instance(self);
}

static PyObject *create(PyTypeObject *type, PyObject *args, PyObject *keywords) {
    (void)keywords;
    int kind, grouping;
    const char *source;
    PyObject *pairs, *updated;
    if (!PyArg_ParseTuple(args, "izO!O!i", &kind, &source, &PyTuple_Type, &pairs, &PyTuple_Type,
                          &updated, &grouping))
        return NULL;
    Operator *object = PyObject_New(Operator, type);
    if (!object) return NULL;
    int count = (int)PyTuple_Size(pairs);
    sw_named_type *named = PyMem_Calloc((size_t)count + 1, sizeof *named);
    object->op = (sw_op){
        .kind = kind, .source = source, .types = named, .type_count = count, .grouping = grouping};
    object->texts = Py_NewRef(args);
    object->updated = updated;
    object->is_lasting = false;
    bool made = named || PyErr_NoMemory();
    for (int i = 0; named && made && i < count; i++) {
        PyObject *dtype;
        made = PyArg_ParseTuple(PyTuple_GetItem(pairs, i), "sO", &named[i].name, &dtype) &&
               (named[i].type = type_of(dtype, NULL));
    }
    if (!made) Py_CLEAR(object);
    return (PyObject *)object;
}

/* An sw_ltoir in one piece with what it points to. */
typedef struct {
    sw_ltoir ltoir;
    const sw_type *operands[2];
    sw_code modules[];
} Linked;

static bool fill_linked(Linked *linked, PyObject *modules, PyObject *operands, PyObject *result) {
    sw_ltoir *ltoir = &linked->ltoir;
    ltoir->modules = linked->modules, ltoir->module_count = (int)PyTuple_Size(modules);
    ltoir->operands = linked->operands, ltoir->operand_count = (int)PyTuple_Size(operands);
    if (PyTuple_Size(operands) > (Py_ssize_t)COUNT_OF(linked->operands))
        return PyErr_Format(PyExc_TypeError, "expected at most 2 operands");
    for (int i = 0; i < ltoir->operand_count; i++)
        if (!(linked->operands[i] = type_of(PyTuple_GetItem(operands, i), NULL))) return false;
    for (int i = 0; i < ltoir->module_count; i++) {
        PyObject *bytes = PyTuple_GetItem(modules, i);
        if (!(linked->modules[i].data = PyBytes_AsString(bytes))) return false;
        linked->modules[i].size = (size_t)PyBytes_Size(bytes);
    }
    return (ltoir->result = type_of(result, NULL));
}

static PyObject *from_ltoir(PyObject *type, PyObject *args) {
    const char *name;
    PyObject *modules, *operands, *result;
    Py_ssize_t alignment;
    if (!PyArg_ParseTuple(args, "sO!O!On", &name, &PyTuple_Type, &modules, &PyTuple_Type, &operands,
                          &result, &alignment))
        return NULL;
    Operator *object = (Operator *)PyType_GenericAlloc((PyTypeObject *)type, 0);
    if (!object) return NULL;
    Linked *linked =
        PyMem_Calloc(1, sizeof *linked + (size_t)PyTuple_Size(modules) * sizeof(sw_code));
    object->op = sw_ltoir_op((sw_ltoir *)linked);
    object->updated = PyTuple_New(0);
    object->texts = Py_BuildValue("ON", args, object->updated);
    if (linked)
        linked->ltoir = (sw_ltoir){.name = name, .state_alignment = (size_t)alignment};
    else
        PyErr_NoMemory();
    if (!linked || !object->texts || !fill_linked(linked, modules, operands, result))
        Py_CLEAR(object);
    return (PyObject *)object;
}

static PyObject *from_fields(PyObject *type, PyObject *args) {
    PyObject *dtype, *tuple;
    int others_follow;
    if (!PyArg_ParseTuple(args, "OO!p", &dtype, &PyTuple_Type, &tuple, &others_follow)) return NULL;
    const sw_type *record = type_of(dtype, NULL);
    int count = (int)PyTuple_Size(tuple);
    Lowering lowering = {0};
    const char *const *names = record ? lower_texts(&lowering, tuple, count) : NULL;
    const sw_op *key = names ? sw_field_key(record, names, count, others_follow) : NULL;
    end_lowering(&lowering);
    if (!key) return names ? raise_status(sw_last_status()) : NULL;
    Operator *object = (Operator *)PyType_GenericAlloc((PyTypeObject *)type, 0);
    if (!object) return NULL;
    object->op = *key;
    object->is_lasting = true;
    object->texts = object->updated = PyTuple_New(0);
    return (PyObject *)object;
}

static PyObject *updates(PyObject *self, void *unused) {
    (void)unused;
    return PyBool_FromLong(PyTuple_Size(((Operator *)self)->updated));
}

static PyObject *arguments(PyObject *self, void *unused) {
    (void)unused;
    return Py_NewRef(((Operator *)self)->texts);
}

static PyGetSetDef properties[] = {
    {"updates", updates, NULL, NULL, NULL}, {"arguments", arguments, NULL, NULL, NULL}, {0}};
static PyMethodDef methods[] = {{"from_ltoir", from_ltoir, METH_VARARGS | METH_CLASS, NULL},
                                {"from_fields", from_fields, METH_VARARGS | METH_CLASS, NULL},
                                {0}};
static PyType_Slot slots[] = {{Py_tp_new, create},
                              {Py_tp_methods, methods},
                              {Py_tp_dealloc, destroy},
                              {Py_tp_getset, properties},
                              {0}};

PyType_Spec operator_spec = {"swath._core.Operator", sizeof(Operator), 0, Py_TPFLAGS_DEFAULT,
                             slots};
