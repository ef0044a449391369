/* Converts the arguments of Call.run() to an algorithm's C types, as tables.h lists them. */
#include "core.h"

static bool lower_member(Lowering *lowering, const member *member, PyObject *object, void *base);

static const member *member_named(const layout *layout, PyObject *key) {
    const char *name = PyUnicode_AsUTF8AndSize(key, NULL);
    for (int i = 0; name && i < layout->count; i++)
        if (strcmp(layout->members[i].name, name) == 0) return &layout->members[i];
    if (name) PyErr_Format(PyExc_TypeError, "the struct has no member '%s'", name);
    return NULL;
}

static bool lower_struct(Lowering *lowering, const layout *layout, PyObject *dict, void *base) {
    if (!PyDict_CheckExact(dict))
        return PyErr_Format(PyExc_TypeError, "expected a dict of a struct's members");
    PyObject *key, *value;
    for (Py_ssize_t at = 0; PyDict_Next(dict, &at, &key, &value);) {
        const member *member = member_named(layout, key);
        if (!member || !lower_member(lowering, member, value, base)) return false;
    }
    return true;
}

static const sw_op *lower_operators(Lowering *lowering, PyObject *object) {
    bool is_list = PyList_CheckExact(object);
    Py_ssize_t count = is_list ? PyList_Size(object) : 1;
    sw_op *ops = take_memory(lowering, (size_t)count * sizeof *ops);
    for (Py_ssize_t i = 0; ops && i < count; i++)
        if (!lower_op(lowering, is_list ? PyList_GetItem(object, i) : object, &ops[i])) return NULL;
    return ops;
}

/* The integer, if a signed type whose greatest value is `most` holds it; else raises. */
static int64_t integer_for(const member *member, PyObject *object, int64_t most) {
    if (!PyIndex_Check(object)) {
        PyErr_Format(PyExc_TypeError, "argument '%s': expected an integer, got %R", member->name,
                     object);
        return 0;
    }
    int overflows;
    int64_t value = PyLong_AsLongLongAndOverflow(object, &overflows);
    if (overflows || value > most || value < -most - 1)
        PyErr_Format(PyExc_ValueError, "argument '%s' is out of range: %R", member->name, object);
    return value;
}

/* `base` is the member's struct, which starts as zeros. */
static bool lower_member(Lowering *lowering, const member *member, PyObject *object, void *base) {
    if (object == Py_None) return true;
    void *place = (char *)base + member->offset, *pointed;
    switch (member->conversion) {
    case AS_INPUT: return lower_sequence(lowering, object, false, place);
    case AS_OUTPUT: return lower_sequence(lowering, object, true, place);
    case AS_INPUTS: return lower_sequences(lowering, object, false, place, &(int){0});
    case AS_OUTPUTS: return lower_sequences(lowering, object, true, place, &(int){0});
    case AS_OPERATOR: return lower_op(lowering, object, place);
    case AS_OPERATOR_POINTER: return (*(const sw_op **)place = lower_operators(lowering, object));
    case AS_TYPE: return (*(const sw_type **)place = type_of(object, NULL));
    case AS_TEXT: return (*(const char **)place = PyUnicode_AsUTF8AndSize(object, NULL));
    case AS_DOUBLES: return (*(const void **)place = PyBytes_AsString(object));
    case AS_STRUCT: return lower_struct(lowering, member->layout, object, place);
    case AS_STRUCT_POINTER:
        *(void **)place = pointed = take_memory(lowering, member->layout->size);
        return pointed && lower_struct(lowering, member->layout, object, pointed);
    case AS_FLAG: *(bool *)place = PyObject_IsTrue(object); break;
    case AS_INT: *(int *)place = (int)integer_for(member, object, INT_MAX); break;
    case AS_INT64: *(int64_t *)place = integer_for(member, object, INT64_MAX); break;
    case AS_DOUBLE: *(double *)place = PyFloat_AsDouble(object); break;
    }
    return !PyErr_Occurred();
}

const void *lower_arguments(Lowering *lowering, const layout *layout, PyObject *const *objects) {
    void *arguments = take_memory(lowering, layout->size);
    for (int i = 0; arguments && i < layout->count; i++)
        if (!lower_member(lowering, &layout->members[i], objects[i], arguments)) return NULL;
    return arguments;
}
