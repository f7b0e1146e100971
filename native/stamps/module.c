/* This file defines the Python module that native/_stamps.pyi describes. */
#define Py_LIMITED_API 0x030B0000
#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include <fcntl.h>
#include <stdint.h>
#include <string.h>
#include <sys/stat.h>

#ifdef __APPLE__
#define st_mtim st_mtimespec
#define st_ctim st_ctimespec
#endif

typedef struct {
    uint64_t inode;
    uint64_t size;
    uint64_t written;
    uint64_t changed;
} Stamp;

static uint64_t nanoseconds(struct timespec time) {
    return (uint64_t)time.tv_sec * 1000000000u + (uint64_t)time.tv_nsec;
}

static Stamp stamp_of(int folder, const char *path) {
    struct stat status;
    if (fstatat(folder, path, &status, AT_SYMLINK_NOFOLLOW) != 0) {
        return (Stamp){0};
    }
    return (Stamp){status.st_ino, (uint64_t)status.st_size, nanoseconds(status.st_mtim),
                   nanoseconds(status.st_ctim)};
}

static PyObject *read_stamps(PyObject *Py_UNUSED(module), PyObject *arguments) {
    int folder;
    const char *paths;
    Py_ssize_t length;
    if (!PyArg_ParseTuple(arguments, "iy#", &folder, &paths, &length)) {
        return NULL;
    }
    Py_ssize_t count = 0;
    for (Py_ssize_t at = 0; at < length; at++) {
        count += paths[at] == '\0';
    }
    PyObject *stamps = PyBytes_FromStringAndSize(NULL, count * (Py_ssize_t)sizeof(Stamp));
    if (!stamps) {
        return NULL;
    }
    char *next = PyBytes_AsString(stamps);
    PyThreadState *thread = PyEval_SaveThread();
    for (; count > 0; count--, paths += strlen(paths) + 1, next += sizeof(Stamp)) {
        Stamp stamp = stamp_of(folder, paths);
        memcpy(next, &stamp, sizeof(Stamp));
    }
    PyEval_RestoreThread(thread);
    return stamps;
}

static PyMethodDef METHODS[] = {{"read_stamps", read_stamps, METH_VARARGS, NULL}, {0}};

static struct PyModuleDef MODULE = {PyModuleDef_HEAD_INIT, .m_name = "_stamps", .m_methods = METHODS};

PyMODINIT_FUNC PyInit__stamps(void) {
    return PyModuleDef_Init(&MODULE);
}
