/* This file defines the Python module, which native/_walk.pyi describes. */
#define Py_LIMITED_API 0x030B0000
#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include "walk.h"

#include <errno.h>
#include <string.h>

static const char CAPSULE[] = "elbowroom.native._walk.Handle";

static void drop_handle(PyObject *handle) {
    Walk *walk = PyCapsule_GetPointer(handle, CAPSULE);
    walk_cancel(walk);
    walk_release(walk);
}

static int read_handle(PyObject *handle, void *walk) {
    *(Walk **)walk = PyCapsule_GetPointer(handle, CAPSULE);
    return *(Walk **)walk != NULL;
}

static const char *keep_text(WalkPlan *plan, const char *text) {
    return arena_copy(&plan->arena, text, strlen(text) + 1);
}

static bool read_notable(WalkPlan *plan, PyObject *names) {
    for (Py_ssize_t at = 0; at < PyList_Size(names); at++) {
        const char *name;
        if (!PyArg_Parse(PyList_GetItem(names, at), "y", &name)) {
            return false;
        }
        name = keep_text(plan, name);
        const char *star = name ? strchr(name, '*') : NULL;
        if (star) {
            NamePattern pattern = {name, star + 1, (size_t)(star - name), strlen(star + 1)};
            APPEND(plan->notable_patterns, pattern);
        } else {
            APPEND(plan->notable, name);
        }
    }
    return true;
}

static bool read_steps(Walk *walk, PyObject *steps) {
    WalkPlan *plan = &walk->plan;
    Buffer first = {0};
    Py_ssize_t count = PyList_Size(steps);
    for (uint32_t at = 0; at < count; at++) {
        const char *glob;
        int at_any_depth, folders_only, outcome, applies_at_root;
        if (!PyArg_Parse(PyList_GetItem(steps, at), "(yppip)", &glob, &at_any_depth, &folders_only, &outcome,
                         &applies_at_root)) {
            break;
        }
        if (outcome < KEPT || outcome > MOUNT || (outcome == KEPT && at == count - 1)) {
            PyErr_SetString(PyExc_ValueError, "every rule must end in an outcome");
            break;
        }
        Step step = {keep_text(plan, glob), at_any_depth, folders_only, outcome};
        APPEND(plan->steps, step);
        if (applies_at_root) {
            APPEND(first, at);
        }
    }
    walk->root.steps = arena_copy(&plan->arena, first.data, first.size);
    walk->root.step_count = COUNT(first, uint32_t);
    plan->arena.failed |= first.failed;
    buffer_free(&first);
    return !PyErr_Occurred();
}

static bool launch(Walk *walk, const char *root) {
    WalkPlan *plan = &walk->plan;
    walk->root.name = keep_text(plan, root);
    if (plan->arena.failed || plan->steps.failed || plan->notable.failed || plan->notable_patterns.failed) {
        PyErr_NoMemory();
        return false;
    }
    PyThreadState *python = PyEval_SaveThread();
    int error = walk_start(walk);
    PyEval_RestoreThread(python);
    if (error) {
        errno = error;
        PyErr_SetFromErrnoWithFilename(PyExc_OSError, root);
    }
    return !error;
}

static PyObject *start(PyObject *Py_UNUSED(module), PyObject *arguments) {
    const char *root;
    int threads;
    int niceness;
    long long large;
    int keeps_small;
    PyObject *notable;
    PyObject *steps;
    if (!PyArg_ParseTuple(arguments, "yiiLpO!O!", &root, &threads, &niceness, &large, &keeps_small,
                          &PyList_Type, &notable, &PyList_Type, &steps)) {
        return NULL;
    }
    if (threads < 1 || threads > MAX_THREADS) {
        return PyErr_Format(PyExc_ValueError, "threads must be from 1 to %d", MAX_THREADS);
    }
    Walk *walk = walk_new(threads);
    if (!walk) {
        return PyErr_NoMemory();
    }
    walk->plan.large = large;
    walk->plan.keeps_small = keeps_small;
    walk->plan.niceness = niceness;
    PyObject *handle = PyCapsule_New(walk, CAPSULE, drop_handle);
    if (!handle) {
        walk_release(walk);
    } else if (!read_notable(&walk->plan, notable) || !read_steps(walk, steps) || !launch(walk, root)) {
        Py_CLEAR(handle);
    }
    return handle;
}

static PyObject *narrow(PyObject *Py_UNUSED(module), PyObject *arguments) {
    Walk *walk;
    long long large;
    PyObject *notable;
    if (!PyArg_ParseTuple(arguments, "O&LO!", read_handle, &walk, &large, &PyList_Type, &notable)) {
        return NULL;
    }
    WalkPlan *plan = &walk->plan;
    if (plan->large != 0 || plan->keeps_small) {
        return PyErr_Format(PyExc_ValueError, "this walk has not given every file an entry");
    }
    /* No thread reads the names until it sees a file that is not large. */
    if (!read_notable(plan, notable)) {
        return NULL;
    }
    if (plan->arena.failed || plan->notable.failed || plan->notable_patterns.failed) {
        return PyErr_NoMemory();
    }
    plan->large = large;
    Py_RETURN_NONE;
}

static PyObject *wait_for(PyObject *Py_UNUSED(module), PyObject *arguments) {
    enum { LONGEST_WAIT = 24 * 60 * 60 };
    Walk *walk;
    double seconds;
    if (!PyArg_ParseTuple(arguments, "O&d", read_handle, &walk, &seconds)) {
        return NULL;
    }
    PyThreadState *python = PyEval_SaveThread();
    bool ended = walk_wait(walk, seconds < LONGEST_WAIT ? seconds : LONGEST_WAIT);
    PyEval_RestoreThread(python);
    return PyBool_FromLong(ended);
}

static PyObject *progress(PyObject *Py_UNUSED(module), PyObject *handle) {
    Walk *walk;
    if (!read_handle(handle, &walk)) {
        return NULL;
    }
    unsigned long long files = 0;
    unsigned long long folders = 0;
    unsigned long long bytes = 0;
    for (int at = 0; at < walk->worker_count; at++) {
        files += walk->workers[at].files_seen;
        folders += walk->workers[at].folders_seen;
        bytes += walk->workers[at].bytes_seen;
    }
    return Py_BuildValue("KKK", files, folders, bytes);
}

static PyObject *cancel(PyObject *Py_UNUSED(module), PyObject *handle) {
    Walk *walk;
    if (!read_handle(handle, &walk)) {
        return NULL;
    }
    walk_cancel(walk);
    Py_RETURN_NONE;
}

static PyObject *tables(PyObject *Py_UNUSED(module), PyObject *handle) {
    Walk *walk;
    if (!read_handle(handle, &walk)) {
        return NULL;
    }
    Buffer buffers[TABLE_COUNT] = {0};
    PyThreadState *python = PyEval_SaveThread();
    bool exported = !walk->out_of_memory && export_tables(walk, buffers);
    PyEval_RestoreThread(python);
    PyObject *result = exported ? PyTuple_New(TABLE_COUNT) : PyErr_NoMemory();
    for (int table = 0; table < TABLE_COUNT; table++) {
        if (result) {
            PyObject *bytes = PyByteArray_FromStringAndSize(buffers[table].data, buffers[table].size);
            if (!bytes || PyTuple_SetItem(result, table, bytes) != 0) {
                Py_CLEAR(result);
            }
        }
        buffer_free(&buffers[table]);
    }
    return result;
}

static PyObject *match(PyObject *Py_UNUSED(module), PyObject *arguments) {
    const char *names;
    const char *accepts;
    Py_ssize_t size;
    Py_ssize_t accepts_size;
    unsigned long long stars;
    Glob glob;
    if (!PyArg_ParseTuple(arguments, "y#y#KI", &names, &size, &accepts, &accepts_size, &stars,
                          &glob.length)) {
        return NULL;
    }
    if (accepts_size != sizeof glob.accepts || glob.length >= 64) {
        return PyErr_Format(PyExc_ValueError, "not the tables of a glob");
    }
    memcpy(glob.accepts, accepts, sizeof glob.accepts);
    glob.stars = stars;
    Fit *fits = PyMem_Malloc(size + 1);
    if (!fits) {
        return PyErr_NoMemory();
    }
    size_t count = match_names(&glob, (const unsigned char *)names, size, fits);
    PyObject *result = PyBytes_FromStringAndSize((const char *)fits, count);
    PyMem_Free(fits);
    return result;
}

static PyObject *listing(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(arguments)) {
    return Py_BuildValue("sLLz", listing_record.call, (long long)listing_record.bulk_folders,
                         (long long)listing_record.fallbacks, (const char *)listing_record.last_cause);
}

static PyMethodDef functions[] = {
    {.ml_name = "start", .ml_meth = start, .ml_flags = METH_VARARGS},
    {.ml_name = "narrow", .ml_meth = narrow, .ml_flags = METH_VARARGS},
    {.ml_name = "wait", .ml_meth = wait_for, .ml_flags = METH_VARARGS},
    {.ml_name = "progress", .ml_meth = progress, .ml_flags = METH_O},
    {.ml_name = "cancel", .ml_meth = cancel, .ml_flags = METH_O},
    {.ml_name = "tables", .ml_meth = tables, .ml_flags = METH_O},
    {.ml_name = "match", .ml_meth = match, .ml_flags = METH_VARARGS},
    {.ml_name = "listing", .ml_meth = listing, .ml_flags = METH_NOARGS},
    {0},
};

static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "_walk", .m_methods = functions};

PyMODINIT_FUNC PyInit__walk(void) {
    return PyModuleDef_Init(&definition);
}
