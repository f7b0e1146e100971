/* The functions of the module `_text`. native/plain_text.py has each in Python, and says what it does. */

#pragma once

#define Py_LIMITED_API 0x030B0000
#define PY_SSIZE_T_CLEAN
#include <Python.h>

PyObject *scan_uses(PyObject *module, PyObject *arguments);
