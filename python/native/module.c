/* The module itself, and its functions about configuration. */
#define SW_IMPORTS_NUMPY
#include "core.h"

static const char *locate_library(const char *name, int index) {
    static _Thread_local char path[4096];
    PyGILState_STATE state = PyGILState_Ensure();
    PyObject *found = call_hook(hooks.locate_library, "(si)", name, index);
    const char *bytes = found && found != Py_None ? PyBytes_AsString(found) : NULL;
    if (bytes) snprintf(path, sizeof path, "%s", bytes);
    if (PyErr_Occurred()) PyErr_WriteUnraisable(NULL);
    Py_XDECREF(found);
    PyGILState_Release(state);
    return bytes ? path : NULL;
}

static PyObject *config(PyObject *self, PyObject *unused) {
    (void)self, (void)unused;
    return PyUnicode_DecodeFSDefault(sw_config());
}

static PyObject *gpu_count(PyObject *self, PyObject *unused) {
    (void)self, (void)unused;
    return PyLong_FromLong(sw_gpu_count());
}

static PyObject *cache_info(PyObject *self, PyObject *unused) {
    (void)self, (void)unused;
    sw_cache_stats cache = sw_cache_info();
    return Py_BuildValue("lllllN", cache.compiles, cache.disk_hits, cache.loaded,
                         cache.disk_entries, cache.disk_bytes,
                         cache.directory ? PyUnicode_DecodeFSDefault(cache.directory)
                                         : Py_NewRef(Py_None));
}

static PyObject *clear_cache(PyObject *self, PyObject *unused) {
    (void)self, (void)unused;
    PyThreadState *state = PyEval_SaveThread();
    sw_clear_cache();
    PyEval_RestoreThread(state);
    Py_RETURN_NONE;
}

static PyObject *set_option(PyObject *self, PyObject *args) {
    (void)self;
    int option;
    long value;
    if (!PyArg_ParseTuple(args, "il", &option, &value)) return NULL;
    sw_status status = sw_set_option(option, value);
    return status == SW_OK ? Py_NewRef(Py_None) : raise_status(status);
}

static PyMethodDef functions[] = {
    {"config", config, METH_NOARGS, NULL},
    {"gpu_count", gpu_count, METH_NOARGS, NULL},
    {"cache_info", cache_info, METH_NOARGS, NULL},
    {"clear_cache", clear_cache, METH_NOARGS, NULL},
    {"set_option", set_option, METH_VARARGS, NULL},
    KEYWORDS_ENTRY("set_hooks", set_hooks),
    {0},
};

static bool add_type(PyObject *module, PyType_Spec *spec, PyTypeObject **type) {
    *type = (PyTypeObject *)PyType_FromSpec(spec);
    return *type && PyModule_AddType(module, *type) == 0;
}

static bool fill(PyObject *module) {
    PyMethodDef *tables[] = {
        dtype_functions,  type_functions,  view_functions,    dlpack_functions, call_functions,
        memory_functions, ahead_functions, binding_functions, tensor_functions, NULL};
    for (PyMethodDef **table = tables; *table; table++)
        if (PyModule_AddFunctions(module, *table) < 0) return false;
    for (const constant *row = constants; row->name; row++)
        if (PyModule_AddIntConstant(module, row->name, row->value) < 0) return false;
    return index_algorithms() && prepare_bindings() && add_type(module, &view_spec, &view_type) &&
           add_type(module, &operator_spec, &operator_type) &&
           add_type(module, &blob_spec, &blob_type) && add_type(module, &call_spec, &call_type) &&
           PyModule_AddStringConstant(module, "VERSION", SW_VERSION) == 0 &&
           PyModule_AddIntConstant(module, "ANY_DEVICE", ANY_DEVICE) == 0 &&
           PyModule_AddIntConstant(module, "SOME_GPU", SOME_GPU) == 0;
}

/* The GIL guards this module's tables. A free-threaded build turns it on to import such a module,
 * unless it was told not to. */
static bool require_gil(void) {
    PyObject *ask = PySys_GetObject("_is_gil_enabled");
    PyObject *answer = ask ? PyObject_CallNoArgs(ask) : Py_NewRef(Py_True);
    bool has_gil = answer == Py_True;
    if (answer && !has_gil)
        PyErr_SetString(PyExc_ImportError,
                        "swath needs the GIL, which PYTHON_GIL=0 or -X gil=0 keeps off. Start "
                        "Python without that setting; swath's calls release the GIL as they work.");
    Py_XDECREF(answer);
    return has_gil;
}

PyMODINIT_FUNC PyInit__core(void) {
    static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "swath._core", .m_size = -1,
                                     .m_methods = functions};
    if (!require_gil() || PyArray_ImportNumPyAPI() < 0) return NULL;
    sw_set_toolkit_locator(locate_library);
    PyObject *module = PyModule_Create(&definition);
    if (module && !fill(module)) Py_CLEAR(module);
    return module;
}
