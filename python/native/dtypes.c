/* The library's type for each NumPy dtype that has come.
 *
 * A dtype is no safe key: its equality ignores metadata, and a user may rename its fields in place.
 * So the table holds private copies and compares them in full, views take their dtypes from it, and
 * results get copies again. */
#include "core.h"

/* The fields of the tuple that swath._types.dtypes.describe gives. */
enum { HANDLE, OWN_SPELLING, DESCRIBED, TAG };
enum { MOST_IN_A_BUCKET = 256 };

/* Either may be NULL. Objects that fail to compare, as arrays do, differ. */
static bool are_equal(PyObject *a, PyObject *b) {
    int equal = a == b ? 1 : a && b ? PyObject_RichCompareBool(a, b, Py_EQ) : 0;
    if (equal < 0) PyErr_Clear();
    return equal > 0;
}

/* A field is a tuple of its dtype, its offset and perhaps its title. */
static PyArray_Descr *dtype_in(PyObject *field) {
    return (PyArray_Descr *)PyTuple_GetItem(field, 0);
}

static bool are_same(PyArray_Descr *a, PyArray_Descr *b);

static bool are_same_fields(PyObject *a, PyObject *b) {
    if (a == b) return true;
    if (PyDict_Size(a) != PyDict_Size(b)) return false;
    PyObject *key, *field, *other_key, *other;
    for (Py_ssize_t at = 0, other_at = 0;
         PyDict_Next(a, &at, &key, &field) && PyDict_Next(b, &other_at, &other_key, &other);)
        if (!are_equal(key, other_key) ||
            !are_equal(PyTuple_GetItem(field, 1), PyTuple_GetItem(other, 1)) ||
            !are_same(dtype_in(field), dtype_in(other)))
            return false;
    return true;
}

static bool are_same(PyArray_Descr *a, PyArray_Descr *b) {
    if (a == b) return true;
    if (PyDataType_ELSIZE(a) != PyDataType_ELSIZE(b) || a->typeobj != b->typeobj ||
        a->byteorder != b->byteorder || PyDataType_FLAGS(a) != PyDataType_FLAGS(b) ||
        !are_equal(PyDataType_NAMES(a), PyDataType_NAMES(b)) ||
        !are_equal(PyDataType_METADATA(a), PyDataType_METADATA(b)))
        return false;
    if (PyDataType_ISDATETIME(a)) return PyArray_EquivTypes(a, b);
    const PyArray_ArrayDescr *items = PyDataType_SUBARRAY(a), *others = PyDataType_SUBARRAY(b);
    if (items || others)
        return items && others && are_equal(items->shape, others->shape) &&
               are_same(items->base, others->base);
    return !PyDataType_HASFIELDS(a) || are_same_fields(PyDataType_FIELDS(a), PyDataType_FIELDS(b));
}

static PyArray_Descr *innermost(PyArray_Descr *dtype) {
    while (PyDataType_HASSUBARRAY(dtype)) dtype = PyDataType_SUBARRAY(dtype)->base;
    return dtype;
}

/* A borrowed reference, which the next look-up may end. */
static PyObject *entry_for(PyObject *object) {
    static PyObject *known; /* A record's names, or a leaf -> a list of entries, newest first. */
    if (!known && !(known = PyDict_New())) return NULL;
    if (!PyArray_DescrCheck(object)) return PyErr_Format(PyExc_TypeError, "expected a dtype");
    PyArray_Descr *dtype = (PyArray_Descr *)object, *base = innermost(dtype);
    PyObject *key = PyDataType_HASFIELDS(base) ? PyDataType_NAMES(base) : (PyObject *)base;
    PyObject *bucket = PyDict_GetItemWithError(known, key);
    if (!bucket) {
        PyObject *made = PyErr_Occurred() ? NULL : PyList_New(0);
        bucket = made && PyDict_SetItem(known, key, made) == 0 ? made : NULL;
        Py_XDECREF(made);
        if (!bucket) return NULL;
    }
    for (Py_ssize_t i = 0; i < PyList_Size(bucket); i++) {
        /* Comparing metadata may run Python, and so another thread that drops the entry. */
        PyObject *entry = Py_NewRef(PyList_GetItem(bucket, i));
        bool is_found = are_same(dtype, (PyArray_Descr *)PyTuple_GetItem(entry, DESCRIBED)) &&
                        Py_REFCNT(entry) > 1;
        Py_DECREF(entry);
        if (is_found) return entry;
    }
    PyObject *entry = call_hook(hooks.describe_dtype, "(O)", object);
    bool is_kept = entry &&
                   PyList_SetSlice(bucket, MOST_IN_A_BUCKET - 1, PY_SSIZE_T_MAX, NULL) == 0 &&
                   PyList_Insert(bucket, 0, entry) == 0;
    Py_XDECREF(entry);
    return is_kept ? entry : NULL;
}

PyObject *identity_of(PyObject *object) {
    bool may_change =
        PyArray_DescrCheck(object) && PyDataType_HASFIELDS(innermost((PyArray_Descr *)object));
    return may_change ? entry_for(object) : object;
}

/* NumPy has one dtype object for each plain number, which is found here with no hashing. */
static struct {
    PyObject *dtype;
    const sw_type *type;
} plain_numbers[NPY_NTYPES_LEGACY];

const sw_type *type_of(PyObject *dtype, PyObject **own) {
    int number = PyArray_DescrCheck(dtype) ? ((PyArray_Descr *)dtype)->type_num : NPY_NOTYPE;
    bool is_number = PyTypeNum_ISNUMBER(number);
    if (is_number && plain_numbers[number].dtype == dtype) {
        if (own) *own = dtype;
        return plain_numbers[number].type;
    }
    PyObject *entry = entry_for(dtype);
    if (!entry) return NULL;
    if (own) *own = PyTuple_GetItem(entry, OWN_SPELLING);
    const sw_type *type = PyLong_AsVoidPtr(PyTuple_GetItem(entry, HANDLE));
    if (is_number && !plain_numbers[number].dtype) {
        plain_numbers[number].dtype = (PyObject *)PyArray_DescrFromType(number);
        plain_numbers[number].type = type;
        if (plain_numbers[number].dtype != dtype) Py_CLEAR(plain_numbers[number].dtype);
    }
    return type;
}

/* Renaming gives a dtype new names and a new dict of fields, so copies may share the old ones. Only
 * a dict with records in it needs copying. */
static bool copy_nested_records(_PyArray_LegacyDescr *record) {
    PyObject *shared = Py_NewRef(record->fields), *key, *field;
    bool is_copied = true;
    for (Py_ssize_t at = 0; is_copied && PyDict_Next(shared, &at, &key, &field);) {
        if (!PyDataType_HASFIELDS(innermost(dtype_in(field)))) continue;
        if (record->fields == shared) {
            PyObject *own = PyDict_Copy(shared);
            if (!(is_copied = own)) break;
            record->fields = own;
            Py_DECREF(shared);
        }
        PyObject *part = copy_dtype(PyTuple_GetItem(field, 0)), *offset = PyTuple_GetItem(field, 1);
        PyObject *copy = PyTuple_Size(field) > 2
                             ? Py_BuildValue("NOO", part, offset, PyTuple_GetItem(field, 2))
                             : Py_BuildValue("NO", part, offset);
        is_copied = copy && PyDict_SetItem(record->fields, key, copy) == 0;
        Py_XDECREF(copy);
    }
    Py_DECREF(shared);
    return is_copied;
}

PyObject *copy_dtype(PyObject *dtype) {
    if (!PyArray_DescrCheck(dtype)) return PyErr_Format(PyExc_TypeError, "expected a dtype");
    if (!PyDataType_HASFIELDS(innermost((PyArray_Descr *)dtype))) return Py_NewRef(dtype);
    PyArray_Descr *copy = PyArray_DescrNew((PyArray_Descr *)dtype);
    if (!copy) return NULL;
    PyArray_ArrayDescr *items = PyDataType_SUBARRAY(copy);
    PyObject *base = items ? copy_dtype((PyObject *)items->base) : NULL;
    if (base) {
        Py_DECREF((PyObject *)items->base);
        items->base = (PyArray_Descr *)base;
    } else if (items || !copy_nested_records((_PyArray_LegacyDescr *)copy)) {
        Py_CLEAR(copy);
    }
    return (PyObject *)copy;
}

static PyObject *copy_function(PyObject *self, PyObject *dtype) {
    (void)self;
    return copy_dtype(dtype);
}

/* Chains to `found` the place and tag of each record or dtype with metadata in nested tuples. */
static bool add_tags(PyObject *object, int *position, PyObject **found) {
    for (Py_ssize_t i = 0; PyTuple_CheckExact(object) && i < PyTuple_Size(object); i++)
        if (!add_tags(PyTuple_GetItem(object, i), position, found)) return false;
    if (!PyArray_DescrCheck(object)) return true;
    ++*position;
    PyArray_Descr *dtype = (PyArray_Descr *)object;
    if (dtype->type_num != NPY_VOID && !PyDataType_METADATA(dtype)) return true;
    PyObject *entry = entry_for(object);
    return entry && (*found = Py_BuildValue("NiO", *found, *position, PyTuple_GetItem(entry, TAG)));
}

static PyObject *dtype_tags(PyObject *self, PyObject *dtypes) {
    (void)self;
    PyObject *found = Py_NewRef(Py_None);
    if (!add_tags(dtypes, &(int){0}, &found)) Py_CLEAR(found);
    return found;
}

PyMethodDef dtype_functions[] = {
    {"copy_dtype", copy_function, METH_O, NULL},
    {"dtype_tags", dtype_tags, METH_O, NULL},
    {0},
};
