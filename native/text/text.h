/* The functions of the module `_text`. native/plain_text.py has each in Python, and says what it does. */

#pragma once

#define Py_LIMITED_API 0x030B0000
#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include "numbering.h"

/* Returns the array as bytes. */
PyObject *packed(const Integers *array);

PyObject *hash_phrases(PyObject *module, PyObject *arguments);
PyObject *look_up_tokens(PyObject *module, PyObject *arguments);
PyObject *python_strings(PyObject *module, PyObject *arguments);
PyObject *scan_uses(PyObject *module, PyObject *arguments);
