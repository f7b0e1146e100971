/* This file turns text into search terms, as `look_up_tokens` and `hash_phrases` in native/plain_text.py do.
 */

#include "text.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    Py_ssize_t start, end;
} Token;

static bool is_in_token(unsigned char byte) {
    unsigned char lower = byte | 0x20;
    return (lower >= 'a' && lower <= 'z') || (byte >= '0' && byte <= '9') || byte == '_' || byte >= 0x80;
}

/* Moves to the next token, and says whether there is one. */
static bool advance(Token *token, const char *text, Py_ssize_t length) {
    token->start = token->end;
    while (token->start < length && !is_in_token((unsigned char)text[token->start])) {
        token->start++;
    }
    token->end = token->start;
    while (token->end < length && is_in_token((unsigned char)text[token->end])) {
        token->end++;
    }
    return token->end > token->start;
}

static PyObject *as_bytes(Integers *terms) {
    PyObject *result = NULL;
    if (!PyErr_Occurred()) {
        result = terms->failed ? PyErr_NoMemory() : packed(terms);
    }
    free(terms->items);
    return result;
}

static bool append_terms(Integers *terms, PyObject *terms_of, const char *token, Py_ssize_t length) {
    PyObject *key = PyBytes_FromStringAndSize(token, length);
    PyObject *value = key ? PyObject_GetItem(terms_of, key) : NULL;
    char *found;
    Py_ssize_t size;
    bool is_found = value && PyBytes_AsStringAndSize(value, &found, &size) == 0;
    int32_t term;
    for (Py_ssize_t at = 0; is_found && at + (Py_ssize_t)sizeof term <= size; at += sizeof term) {
        memcpy(&term, found + at, sizeof term);
        append(terms, term);
    }
    Py_XDECREF(key);
    Py_XDECREF(value);
    return is_found;
}

PyObject *look_up_tokens(PyObject *Py_UNUSED(module), PyObject *arguments) {
    const char *text;
    Py_ssize_t length;
    PyObject *terms_of;
    if (!PyArg_ParseTuple(arguments, "y#O", &text, &length, &terms_of)) {
        return NULL;
    }
    Integers terms = {0};
    Token token = {0};
    while (advance(&token, text, length) &&
           append_terms(&terms, terms_of, text + token.start, token.end - token.start)) {
    }
    return as_bytes(&terms);
}

/* One step of zlib's CRC-32, half a byte at a time, which needs only a small table. */
static uint32_t add_to_checksum(uint32_t checksum, unsigned char byte) {
    static const uint32_t table[16] = {
        0x00000000, 0x1db71064, 0x3b6e20c8, 0x26d930ac, 0x76dc4190, 0x6b6b51f4, 0x4db26158, 0x5005713c,
        0xedb88320, 0xf00f9344, 0xd6d6a3e8, 0xcb61b38c, 0x9b64c2b0, 0x86d3d2d4, 0xa00ae278, 0xbdbdf21c,
    };
    checksum ^= byte;
    checksum = table[checksum & 15] ^ checksum >> 4;
    return table[checksum & 15] ^ checksum >> 4;
}

PyObject *hash_phrases(PyObject *Py_UNUSED(module), PyObject *arguments) {
    const char *text;
    Py_ssize_t length;
    if (!PyArg_ParseTuple(arguments, "y#", &text, &length)) {
        return NULL;
    }
    Integers terms = {0};
    uint32_t open[3] = {0}; /* The checksums of the phrases that began at the last three tokens. */
    Token token = {0};
    for (size_t count = 0; advance(&token, text, length); count++) {
        for (size_t each = 0; each < 3; each++) {
            open[each] = each == count % 3 ? UINT32_MAX : add_to_checksum(open[each], ' ');
            for (Py_ssize_t at = token.start; at < token.end; at++) {
                unsigned char byte = (unsigned char)text[at];
                open[each] = add_to_checksum(open[each], byte >= 'A' && byte <= 'Z' ? byte | 0x20 : byte);
            }
        }
        if (count >= 2) {
            append(&terms, (int32_t)~open[(count - 2) % 3]);
        }
    }
    return as_bytes(&terms);
}
