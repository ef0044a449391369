/* An sw_op without its captures. */
#include "core.h"

PyTypeObject *operator_type;

static void destroy(PyObject *self) {
    Operator *object = (Operator *)self;
    PyMem_Free((void *)object->op.types);
    Py_XDECREF(object->texts);
    free_instance(self);
}

static PyObject *create(PyTypeObject *type, PyObject *args, PyObject *keywords) {
    (void)keywords;
    int kind;
    const char *source;
    PyObject *pairs, *updated;
    if (!PyArg_ParseTuple(args, "izO!O!", &kind, &source, &PyTuple_Type, &pairs, &PyTuple_Type,
                          &updated))
        return NULL;
    Operator *object = PyObject_New(Operator, type);
    if (!object) return NULL;
    int count = (int)PyTuple_Size(pairs);
    sw_named_type *named = PyMem_Calloc((size_t)count + 1, sizeof *named);
    object->op = (sw_op){.kind = kind, .source = source, .types = named, .type_count = count};
    object->texts = Py_NewRef(args);
    object->updated = updated;
    bool made = named || PyErr_NoMemory();
    for (int i = 0; named && made && i < count; i++) {
        PyObject *dtype;
        made = PyArg_ParseTuple(PyTuple_GetItem(pairs, i), "sO", &named[i].name, &dtype) &&
               (named[i].type = type_of(dtype, NULL));
    }
    if (!made) Py_CLEAR(object);
    return (PyObject *)object;
}

static PyObject *updates(PyObject *self, void *unused) {
    (void)unused;
    return PyBool_FromLong(PyTuple_Size(((Operator *)self)->updated));
}

static PyGetSetDef properties[] = {{"updates", updates, NULL, NULL, NULL}, {0}};
static PyType_Slot slots[] = {
    {Py_tp_new, create}, {Py_tp_dealloc, destroy}, {Py_tp_getset, properties}, {0}};

PyType_Spec operator_spec = {"swath._core.Operator", sizeof(Operator), 0, Py_TPFLAGS_DEFAULT,
                             slots};
