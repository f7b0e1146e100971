/* This file defines the Python module that native/_tokens.pyi describes.
 *
 * It counts the tokens of ASCII text as services/toolkit/tokens.py does, which explains the method.
 */
#define Py_LIMITED_API 0x030B0000
#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

enum { RANK_BITS = 18, UNRANKED = 1 << RANK_BITS, LONGEST_MERGED = 1024 };

static const uint64_t FINGERPRINT_PRIME = (UINT64_C(1) << 46) - 21;

typedef struct {
    const char *words;
    size_t length;
} Table;

static uint64_t word_at(Table table, size_t at) {
    uint64_t word;
    memcpy(&word, table.words + at * sizeof word, sizeof word);
    return word;
}

static uint32_t rank_of(Table table, const char *start, const char *end) {
    uint64_t fingerprint = 1;
    for (; start < end; start++) {
        fingerprint = (fingerprint << 8 | (unsigned char)*start) % FINGERPRINT_PRIME;
    }
    size_t low = 0, high = table.length;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (word_at(table, middle) >> RANK_BITS < fingerprint) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    bool is_known = low < table.length && word_at(table, low) >> RANK_BITS == fingerprint;
    return is_known ? word_at(table, low) % UNRANKED : UNRANKED;
}

static size_t count_piece(Table table, const char *start, const char *end) {
    size_t parts = (size_t)(end - start);
    if (parts > LONGEST_MERGED) {
        return parts;
    }
    if (rank_of(table, start, end) != UNRANKED) {
        return 1;
    }
    const char *edges[LONGEST_MERGED + 1];
    uint32_t joined[LONGEST_MERGED]; /* The rank of each part together with the next. */
    for (size_t at = 0; at <= parts; at++) {
        edges[at] = start + at;
    }
    for (size_t at = 0; at + 1 < parts; at++) {
        joined[at] = rank_of(table, edges[at], edges[at + 2]);
    }
    while (parts > 1) {
        size_t best = 0;
        for (size_t at = 1; at + 1 < parts; at++) {
            best = joined[at] < joined[best] ? at : best;
        }
        if (joined[best] == UNRANKED) {
            break;
        }
        parts--;
        memmove(edges + best + 1, edges + best + 2, (parts - best) * sizeof *edges);
        memmove(joined + best, joined + best + 1, (parts - best - 1) * sizeof *joined);
        for (size_t left = best ? best - 1 : 0; left <= best && left + 1 < parts; left++) {
            joined[left] = rank_of(table, edges[left], edges[left + 2]);
        }
    }
    return parts;
}

static bool is_upper(char character) {
    return character >= 'A' && character <= 'Z';
}

static bool is_lower(char character) {
    return character >= 'a' && character <= 'z';
}

static bool is_letter(char character) {
    return is_upper(character) || is_lower(character);
}

static bool is_digit(char character) {
    return character >= '0' && character <= '9';
}

static bool is_newline(char character) {
    return character == '\r' || character == '\n';
}

static bool is_space(char character) {
    return character == ' ' || (character >= '\t' && character <= '\r');
}

static bool is_sign(char character) {
    return !is_space(character) && !is_letter(character) && !is_digit(character);
}

static bool may_follow_signs(char character) {
    return is_newline(character) || character == '/';
}

static const char *skip(const char *at, const char *end, bool (*fits)(char)) {
    while (at < end && fits(*at)) {
        at++;
    }
    return at;
}

static const char *skip_contraction(const char *at, const char *end) {
    static const char *const ENDINGS[] = {"'s", "'t", "'re", "'ve", "'m", "'ll", "'d"};
    for (size_t each = 0; each < sizeof ENDINGS / sizeof *ENDINGS; each++) {
        const char *ending = ENDINGS[each], *next = at;
        while (*ending && next < end && (is_upper(*next) ? *next - 'A' + 'a' : *next) == *ending) {
            ending++;
            next++;
        }
        if (!*ending) {
            return next;
        }
    }
    return at;
}

/* Returns the end of the piece that starts at `at`. The cases are the alternatives of `_PIECE`, in order. */
static const char *end_of_piece(const char *at, const char *end) {
    const char *word = is_letter(*at) || is_digit(*at) || is_newline(*at) ? at : at + 1;
    if (word < end && is_letter(*word)) {
        return skip_contraction(skip(skip(word, end, is_upper), end, is_lower), end);
    }
    if (is_digit(*at)) {
        return skip(at, end - at > 3 ? at + 3 : end, is_digit);
    }
    const char *signs = at + (*at == ' ');
    if (signs < end && is_sign(*signs)) {
        return skip(skip(signs, end, is_sign), end, may_follow_signs);
    }
    const char *after = skip(at, end, is_space);
    for (const char *last = after; last > at; last--) {
        if (is_newline(last[-1])) {
            return last;
        }
    }
    return after < end && after - at > 1 ? after - 1 : after;
}

static PyObject *count_ascii(PyObject *Py_UNUSED(module), PyObject *arguments) {
    Py_buffer ranks;
    const char *at;
    Py_ssize_t length;
    if (!PyArg_ParseTuple(arguments, "y*s#", &ranks, &at, &length)) {
        return NULL;
    }
    Table table = {ranks.buf, (size_t)ranks.len / sizeof(uint64_t)};
    size_t count = 0;
    for (const char *end = at + length; at < end;) {
        const char *next = end_of_piece(at, end);
        count += count_piece(table, at, next);
        at = next;
    }
    PyBuffer_Release(&ranks);
    return PyLong_FromSize_t(count);
}

static PyMethodDef METHODS[] = {{"count_ascii", count_ascii, METH_VARARGS, NULL}, {0}};

static struct PyModuleDef MODULE = {PyModuleDef_HEAD_INIT, .m_name = "_tokens", .m_methods = METHODS};

PyMODINIT_FUNC PyInit__tokens(void) {
    return PyModuleDef_Init(&MODULE);
}
