/* This file finds the uses of words in code, as `scan_uses` in native/plain_text.py does. */

#include "text.h"

#include <stdlib.h>
#include <string.h>

enum { NONE = -1, SUPER = -3 };
enum { MEMBER = 1, CALLED = 2, CHAINED = 16, PATH = 64, FORM_BITS = 7 };
enum { USER, WORD_AND_FORM, QUALIFIER, RECEIVER, USE_WIDTH };
typedef enum { NO_GAP, SPACES, LINE_BREAK } Gap;

/* Offsets and packed words must fit in 32 bits. */
enum { LONGEST_CODE = 1 << 25 };

typedef struct {
    const char *code, *source;
    int32_t length;
    const char *is_word; /* Not zero for each byte that a word may hold. */
    char method_operator;
    int base_form;
    PyObject *special_receivers;
    int32_t *user_at;

    Numbering words, uses;
    PyObject *spellings;
    Integers as_qualifier;       /* By word. */
    Integers rows, last_line;    /* By use. */
    Integers starts, ends, used; /* By occurrence. */
    Integers lines;
    Integers brackets; /* The offset of each open one, and the occurrence before it. */

    int32_t previous; /* The occurrence that heads the expression which has just ended. */
    bool is_direct, starts_item, link_spans_gap;
    int link;
    Gap gap;
    int32_t line, counted_to, written_line;
} Scan;

static bool is_space(char byte) {
    return byte == ' ' || byte == '\t' || byte == '\n' || byte == '\0';
}

static bool is_at(const Scan *scan, int32_t at, const char *text) {
    size_t length = strlen(text);
    return (size_t)(scan->length - at) >= length && memcmp(scan->code + at, text, length) == 0;
}

static int32_t word_at(Scan *scan, int32_t start, int32_t end) {
    int32_t word = number_of(&scan->words, scan->code, start, end - start);
    if (word < (int32_t)scan->as_qualifier.count) {
        return word;
    }
    PyObject *spelling = PyBytes_FromStringAndSize(scan->code + start, end - start);
    if (!spelling) {
        return NONE;
    }
    PyObject *special = PyDict_GetItem(scan->special_receivers, spelling);
    append(&scan->as_qualifier, special ? (int32_t)PyLong_AsLong(special) : word);
    bool failed = PyErr_Occurred() || PyList_Append(scan->spellings, spelling) || scan->as_qualifier.failed;
    Py_DECREF(spelling);
    return failed ? NONE : word;
}

static bool is_key(const Scan *scan, int32_t at, char bracket) {
    while (at < scan->length && is_space(scan->code[at])) {
        at++;
    }
    if (is_at(scan, at, ":")) {
        return !is_at(scan, at, "::") && !is_at(scan, at, ":=");
    }
    if (is_at(scan, at, "=")) {
        return !is_at(scan, at, "==") && !is_at(scan, at, "=>");
    }
    return bracket == '{' && (is_at(scan, at, ",") || is_at(scan, at, "}"));
}

/* Fills in what stands before a word that ends at `end`. */
static void qualify(const Scan *scan, int32_t end, int32_t *row) {
    if (scan->link && (scan->gap == NO_GAP || scan->link_spans_gap)) {
        row[WORD_AND_FORM] |= scan->link;
        if (scan->previous == NONE) {
            return;
        }
        row[RECEIVER] = scan->used.items[scan->previous];
        int32_t before = scan->rows.items[row[RECEIVER] * USE_WIDTH + WORD_AND_FORM];
        int32_t qualifier = scan->as_qualifier.items[before >> FORM_BITS];
        if (!(before & MEMBER)) {
            row[QUALIFIER] = scan->is_direct || qualifier == SUPER ? qualifier : NONE;
        } else if (scan->is_direct) {
            row[QUALIFIER] = before >> FORM_BITS;
            row[WORD_AND_FORM] |= CHAINED;
        }
    } else if (scan->starts_item && scan->brackets.count) {
        const int32_t *open = scan->brackets.items + scan->brackets.count - 2;
        if (open[1] != NONE && is_key(scan, end, scan->code[open[0]])) {
            row[RECEIVER] = scan->used.items[open[1]];
        }
    }
}

static void note_line(Scan *scan, int32_t use, int32_t start) {
    for (; scan->counted_to < start; scan->counted_to++) {
        scan->line += scan->source[scan->counted_to] == '\n';
    }
    if (scan->last_line.items[use] != scan->line) {
        if (scan->written_line != scan->line) {
            append(&scan->lines, -scan->line);
        }
        append(&scan->lines, use);
        scan->written_line = scan->last_line.items[use] = scan->line;
    }
}

static bool add_occurrence(Scan *scan, int32_t start, int32_t end) {
    int32_t word = word_at(scan, start, end);
    if (word == NONE) {
        return false;
    }
    bool is_called = is_at(scan, end, "(") || is_at(scan, end, "!(") || is_at(scan, end, "::<");
    int32_t row[USE_WIDTH] = {scan->user_at[start], word << FORM_BITS | scan->base_form | is_called * CALLED,
                              NONE, NONE};
    qualify(scan, end, row);

    size_t known = scan->last_line.count;
    for (int column = 0; column < USE_WIDTH; column++) {
        append(&scan->rows, row[column]);
    }
    int32_t use = scan->rows.failed
                      ? NONE
                      : number_of(&scan->uses, scan->rows.items, (int32_t)(known * sizeof row), sizeof row);
    if (use == (int32_t)known) {
        append(&scan->last_line, 0);
    }
    if (use == NONE || scan->last_line.failed) {
        return false;
    }
    scan->rows.count = scan->last_line.count * USE_WIDTH;
    note_line(scan, use, start);
    append(&scan->starts, start);
    append(&scan->ends, end);
    append(&scan->used, use);
    return !(scan->starts.failed || scan->ends.failed || scan->used.failed || scan->lines.failed);
}

static int32_t before_bracket(const Scan *scan, char bracket) {
    if (bracket != '{') {
        return scan->gap == NO_GAP ? scan->previous : NONE;
    }
    if (scan->starts_item && scan->brackets.count) {
        const int32_t *open = scan->brackets.items + scan->brackets.count - 2;
        return scan->code[open[0]] == '{' ? open[1] : NONE;
    }
    return scan->gap == LINE_BREAK ? NONE : scan->previous;
}

/* Reads the token at an offset, which is no space. Returns where it ends, or NONE if memory ran out. */
static int32_t read_token(Scan *scan, int32_t at) {
    char byte = scan->code[at];
    int32_t end = at + 1, previous = NONE;
    int link = 0;
    if (scan->is_word[(unsigned char)byte]) {
        while (end < scan->length && scan->is_word[(unsigned char)scan->code[end]]) {
            end++;
        }
        if (byte < '0' || byte > '9') {
            previous = (int32_t)scan->used.count;
            if (!add_occurrence(scan, at, end)) {
                return NONE;
            }
        }
        scan->is_direct = true;
    } else if (byte == '?' || byte == '!') {
        return end;
    } else if (is_at(scan, at, "..")) {
        while (is_at(scan, end, ".")) {
            end++;
        }
    } else if (is_at(scan, at, "::") || is_at(scan, at, "->")) {
        end++;
        link = byte == ':' ? MEMBER | PATH : MEMBER;
    } else if (byte == '.' || byte == scan->method_operator) {
        link = MEMBER;
    } else if (byte == '(' || byte == '[' || byte == '{') {
        int32_t before = before_bracket(scan, byte);
        append(&scan->brackets, at);
        append(&scan->brackets, before);
        if (scan->brackets.failed) {
            return NONE;
        }
    } else if ((byte == ')' || byte == ']' || byte == '}') && scan->brackets.count) {
        scan->brackets.count -= 2;
        previous = scan->brackets.items[scan->brackets.count + 1];
        if (previous != NONE) {
            scan->ends.items[previous] = end;
        }
        scan->is_direct = false;
    }
    if (link) {
        previous = scan->gap == SPACES ? NONE : scan->previous;
        scan->link_spans_gap = byte == '.' && scan->gap == NO_GAP && previous != NONE;
    }
    scan->previous = previous;
    scan->link = link;
    scan->starts_item = byte == ',' || byte == '(' || byte == '{';
    scan->gap = NO_GAP;
    return end;
}

static bool paint_users(Scan *scan, const char *regions, Py_ssize_t size) {
    scan->user_at = malloc(((size_t)scan->length + 1) * sizeof *scan->user_at);
    if (!scan->user_at) {
        return false;
    }
    memset(scan->user_at, 0xff, (size_t)scan->length * sizeof *scan->user_at);
    int32_t region[3];
    for (Py_ssize_t at = 0; at + (Py_ssize_t)sizeof region <= size; at += sizeof region) {
        memcpy(region, regions + at, sizeof region);
        int32_t end = region[2] < scan->length ? region[2] : scan->length;
        for (int32_t offset = region[1] < 0 ? 0 : region[1]; offset < end; offset++) {
            scan->user_at[offset] = region[0];
        }
    }
    return true;
}

static bool read_code(Scan *scan) {
    for (int32_t at = 0; at < scan->length;) {
        if (is_space(scan->code[at])) {
            scan->gap = scan->code[at++] == '\n' || scan->gap == LINE_BREAK ? LINE_BREAK : SPACES;
        } else if ((at = read_token(scan, at)) == NONE) {
            return false;
        }
    }
    return true;
}

static PyObject *result_of(const Scan *scan) {
    Integers uses = {0}, runs = {0}, receivers = {0};
    for (size_t at = 0; at < scan->rows.count && !runs.failed; at += USE_WIDTH) {
        const int32_t *row = scan->rows.items + at;
        append(&uses, row[WORD_AND_FORM]);
        append(&uses, row[QUALIFIER]);
        append(&receivers, row[RECEIVER]);
        if (runs.count && runs.items[runs.count - 2] == row[USER]) {
            runs.items[runs.count - 1]++;
        } else {
            append(&runs, row[USER]);
            append(&runs, 1);
        }
    }
    PyObject *result = NULL;
    if (!(uses.failed || runs.failed || receivers.failed)) {
        result = Py_BuildValue("ONNNNNNN", scan->spellings, packed(&uses), packed(&runs), packed(&receivers),
                               packed(&scan->lines), packed(&scan->starts), packed(&scan->ends),
                               packed(&scan->used));
    }
    free(uses.items);
    free(runs.items);
    free(receivers.items);
    return result;
}

static void free_scan(Scan *scan) {
    Integers *arrays[] = {&scan->as_qualifier, &scan->rows, &scan->last_line, &scan->starts,
                          &scan->ends,         &scan->used, &scan->lines,     &scan->brackets};
    for (size_t each = 0; each < sizeof arrays / sizeof *arrays; each++) {
        free(arrays[each]->items);
    }
    free_numbering(&scan->words);
    free_numbering(&scan->uses);
    free(scan->user_at);
    Py_XDECREF(scan->spellings);
}

PyObject *scan_uses(PyObject *Py_UNUSED(module), PyObject *arguments) {
    Scan scan = {.previous = NONE, .line = 1};
    const char *regions;
    Py_ssize_t length, source_length, regions_size, table_size;
    if (!PyArg_ParseTuple(arguments, "y#y#y#y#ciO!", &scan.code, &length, &scan.source, &source_length,
                          &regions, &regions_size, &scan.is_word, &table_size, &scan.method_operator,
                          &scan.base_form, &PyDict_Type, &scan.special_receivers)) {
        return NULL;
    }
    if (length > LONGEST_CODE || length != source_length || table_size != 256 || scan.base_form & ~CALLED) {
        PyErr_SetString(PyExc_ValueError, "the code is too long, or an argument does not fit it");
        return NULL;
    }
    scan.length = (int32_t)length;
    scan.spellings = PyList_New(0);
    bool is_read = scan.spellings && paint_users(&scan, regions, regions_size) && read_code(&scan);
    PyObject *result = is_read ? result_of(&scan) : NULL;
    free_scan(&scan);
    return result || PyErr_Occurred() ? result : PyErr_NoMemory();
}
