/* A small table before Python's cache of bindings, which finds a warm call's binding by the
 * identity of its operator and dtypes. Python's cache hashes code objects and dtypes by value, and
 * that takes longer than the rest of the call. A miss here only costs that look-up. */
#include "core.h"

enum { MAX_KEY_OBJECTS = 16, SLOTS = 256 };

typedef struct {
    int count;
    PyObject *objects[MAX_KEY_OBJECTS];
} binding_key;

/* It owns its key's objects, so no other object can take one's address. */
typedef struct {
    binding_key key;
    PyObject *found; /* The pair of the binding and its operator, if that captures nothing. */
    PyObject *binding, *bind;
} slot;

static slot slots[SLOTS];
static PyObject *function_type, *code_name;

static bool add(binding_key *key, PyObject *object) {
    if (key->count == MAX_KEY_OBJECTS) return false;
    key->objects[key->count++] = Py_NewRef(object);
    return true;
}

/* A tuple is a new object at each call, so its items stand for it, between two markers. */
static bool add_types(binding_key *key, PyObject *types) {
    if (!PyTuple_CheckExact(types)) {
        PyObject *identity = identity_of(types);
        return identity && add(key, identity);
    }
    bool fits = add(key, Py_Ellipsis);
    for (Py_ssize_t i = 0, size = PyTuple_Size(types); fits && i < size; i++)
        fits = add_types(key, PyTuple_GetItem(types, i));
    return fits && add(key, Py_NotImplemented);
}

static void clear_key(binding_key *key) {
    while (key->count) Py_DECREF(key->objects[--key->count]);
}

/* `args` are those of binding_for(). A lambda is new at each call, so its code stands for it. NULL
 * if they make no key; any error then comes again in Python's look-up. */
static slot *slot_for(binding_key *key, PyObject *const *args, Py_ssize_t count) {
    bool is_function = (PyObject *)Py_TYPE(args[1]) == function_type;
    PyObject *op = is_function ? PyObject_GetAttr(args[1], code_name) : Py_NewRef(args[1]);
    key->count = 0;
    bool fits = op && add(key, args[0]) && add(key, op);
    Py_XDECREF(op);
    for (Py_ssize_t i = 2; fits && i < count; i++) fits = add_types(key, args[i]);
    if (!fits) return PyErr_Clear(), NULL;
    uint64_t hash = 0;
    for (int i = 0; i < key->count; i++)
        hash = (hash + (uintptr_t)key->objects[i]) * 0x9e3779b97f4a7c15;
    return &slots[(hash >> 40) % SLOTS];
}

static bool has_key(const slot *slot, const binding_key *key) {
    return slot->key.count == key->count &&
           memcmp(slot->key.objects, key->objects, (size_t)key->count * sizeof(void *)) == 0;
}

/* The pair of the binding and the operator with its present captures; or None if those no longer
 * fit. Reading them runs Python, which may refill the slot. */
static PyObject *bind_captures(const slot *slot, PyObject *op) {
    PyObject *binding = Py_NewRef(slot->binding), *bind = Py_NewRef(slot->bind);
    PyObject *bound = PyObject_CallFunctionObjArgs(bind, op, NULL);
    PyObject *pair =
        bound && bound != Py_None ? PyTuple_Pack(2, binding, bound) : Py_XNewRef(bound);
    Py_XDECREF(bound);
    Py_DECREF(bind);
    Py_DECREF(binding);
    return pair;
}

/* Takes the key's references. `pair` is Python's answer for it. */
static bool fill(slot *place, binding_key *key, PyObject *pair) {
    PyObject *binding = PyTuple_GetItem(pair, 0);
    PyObject *bind = PyObject_GetAttrString(binding, "bind");
    if (!bind) return false;
    bool is_fixed = Py_TYPE(PyTuple_GetItem(pair, 1)) == operator_type;
    slot old = *place;
    *place = (slot){*key, is_fixed ? Py_NewRef(pair) : NULL, Py_NewRef(binding), bind};
    key->count = 0;
    clear_key(&old.key);
    Py_XDECREF(old.found);
    Py_XDECREF(old.binding);
    Py_XDECREF(old.bind);
    return true;
}

/* The hook also says whether the operator may be kept in a slot, as a function's code and a
 * built-in may. Any other can hold arrays, which must die with it. */
static PyObject *ask_python(slot *place, binding_key *key, PyObject *const *args,
                            Py_ssize_t count) {
    PyObject *answer = call_with(hooks.find_binding, args, count);
    if (!answer) return NULL;
    PyObject *pair = Py_NewRef(PyTuple_GetItem(answer, 0));
    bool may_keep = PyTuple_GetItem(answer, 1) == Py_True;
    Py_DECREF(answer);
    if (place && may_keep && !fill(place, key, pair)) Py_CLEAR(pair);
    return pair;
}

static FAST_FUNCTION(binding_for) {
    if (count < 2 && !has_arguments(count, 2)) return NULL;
    binding_key key;
    slot *place = slot_for(&key, args, count);
    PyObject *pair = !place || !has_key(place, &key) ? Py_NewRef(Py_None)
                     : place->found                  ? Py_NewRef(place->found)
                                                     : bind_captures(place, args[1]);
    if (pair == Py_None) {
        Py_DECREF(pair);
        pair = ask_python(place, &key, args, count);
    }
    clear_key(&key);
    return pair;
}

bool prepare_bindings(void) {
    PyObject *types = PyImport_ImportModule("types");
    function_type = types ? PyObject_GetAttrString(types, "FunctionType") : NULL;
    Py_XDECREF(types);
    return function_type && (code_name = PyUnicode_InternFromString("__code__"));
}

PyMethodDef binding_functions[] = {FAST_ENTRY("binding_for", binding_for), {0}};
