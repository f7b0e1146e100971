/* This file finds Python's strings and comments, as `python_strings` in native/plain_text.py does. */

#include "text.h"

#include <stdbool.h>

static bool add_span(PyObject *spans, Py_ssize_t start, Py_ssize_t end) {
    PyObject *span = Py_BuildValue("nn", start, end);
    bool is_added = span && PyList_Append(spans, span) == 0;
    Py_XDECREF(span);
    return is_added;
}

static bool is_triple(const char *text, Py_ssize_t length, Py_ssize_t at) {
    return at + 2 < length && text[at + 1] == text[at] && text[at + 2] == text[at];
}

/* Returns the offset of the quotes that close a string whose text starts at `at`, or -1 if none do. */
static Py_ssize_t closing(const char *text, Py_ssize_t length, Py_ssize_t at, char quote, bool is_long) {
    for (; at < length && (is_long || text[at] != '\n'); at += text[at] == '\\' ? 2 : 1) {
        if (text[at] == quote && (!is_long || is_triple(text, length, at))) {
            return at;
        }
    }
    return -1;
}

static PyObject *find_all(const char *text, Py_ssize_t length, PyObject *strings, PyObject *comments) {
    for (Py_ssize_t at = 0; at < length;) {
        Py_ssize_t start = at++;
        if (text[start] == '#') {
            while (at < length && text[at] != '\n') {
                at++;
            }
            if (!add_span(comments, start, at)) {
                return NULL;
            }
        } else if (text[start] == '"' || text[start] == '\'') {
            Py_ssize_t quotes = is_triple(text, length, start) ? 3 : 1;
            Py_ssize_t end = closing(text, length, start + quotes, text[start], quotes == 3);
            if (end < 0) {
                Py_RETURN_NONE;
            }
            if (!add_span(strings, start + quotes, end)) {
                return NULL;
            }
            at = end + quotes;
        }
    }
    return PyTuple_Pack(2, strings, comments);
}

PyObject *python_strings(PyObject *Py_UNUSED(module), PyObject *arguments) {
    const char *text;
    Py_ssize_t length;
    if (!PyArg_ParseTuple(arguments, "y#", &text, &length)) {
        return NULL;
    }
    PyObject *strings = PyList_New(0), *comments = PyList_New(0);
    PyObject *result = strings && comments ? find_all(text, length, strings, comments) : NULL;
    Py_XDECREF(strings);
    Py_XDECREF(comments);
    return result;
}
