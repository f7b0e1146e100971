/* This file defines the module `_text`, and its shorter functions. */

#include "text.h"

#include <stdbool.h>
#include <string.h>

PyObject *packed(const Integers *array) {
    return PyBytes_FromStringAndSize((const char *)array->items,
                                     (Py_ssize_t)(array->count * sizeof(int32_t)));
}

static bool fill_span(PyObject *span, char *text, Py_ssize_t length, char filler) {
    bool is_pair = PyTuple_Check(span) && PyTuple_Size(span) == 2;
    Py_ssize_t start = is_pair ? PyLong_AsSsize_t(PyTuple_GetItem(span, 0)) : -1;
    Py_ssize_t end = start < 0 ? -1 : PyLong_AsSsize_t(PyTuple_GetItem(span, 1));
    if (start < 0 || end < start || end > length) {
        PyErr_SetString(PyExc_ValueError, "a span must be two offsets into the source, in order");
        return false;
    }
    memset(text + start, filler, (size_t)(end - start));
    return true;
}

static PyObject *fill(PyObject *Py_UNUSED(module), PyObject *arguments) {
    PyObject *source, *spans;
    char filler;
    if (!PyArg_ParseTuple(arguments, "OO!c", &source, &PyList_Type, &spans, &filler)) {
        return NULL;
    }
    PyObject *filled = PyByteArray_FromObject(source);
    for (Py_ssize_t at = 0; filled && at < PyList_Size(spans); at++) {
        if (!fill_span(PyList_GetItem(spans, at), PyByteArray_AsString(filled), PyByteArray_Size(filled),
                       filler)) {
            Py_CLEAR(filled);
        }
    }
    return filled;
}

static PyMethodDef functions[] = {
    {.ml_name = "fill", .ml_meth = fill, .ml_flags = METH_VARARGS},
    {.ml_name = "hash_phrases", .ml_meth = hash_phrases, .ml_flags = METH_VARARGS},
    {.ml_name = "look_up_tokens", .ml_meth = look_up_tokens, .ml_flags = METH_VARARGS},
    {.ml_name = "python_strings", .ml_meth = python_strings, .ml_flags = METH_VARARGS},
    {.ml_name = "scan_uses", .ml_meth = scan_uses, .ml_flags = METH_VARARGS},
    {0},
};

static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "_text", .m_methods = functions};

PyMODINIT_FUNC PyInit__text(void) {
    return PyModuleDef_Init(&definition);
}
