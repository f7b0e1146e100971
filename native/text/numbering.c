#include "numbering.h"

#include <stdlib.h>
#include <string.h>

enum { FIRST_CAPACITY = 128 };

void append(Integers *array, int32_t item) {
    if (array->count == array->capacity) {
        size_t capacity = array->capacity ? 2 * array->capacity : FIRST_CAPACITY;
        int32_t *items = array->failed ? NULL : realloc(array->items, capacity * sizeof *items);
        if (!items) {
            array->failed = true;
            return;
        }
        array->items = items;
        array->capacity = capacity;
    }
    array->items[array->count++] = item;
}

/* FNV-1a, with its high bits folded into the low ones that pick a slot. */
static uint32_t hash_of(const unsigned char *key, int32_t length) {
    uint32_t hash = 2166136261u;
    for (int32_t at = 0; at < length; at++) {
        hash = (hash ^ key[at]) * 16777619u;
    }
    return hash ^ hash >> 15;
}

static bool grow(Numbering *table) {
    size_t capacity = table->capacity ? 4 * table->capacity : FIRST_CAPACITY;
    int32_t *slots = calloc(capacity, sizeof *slots);
    if (!slots) {
        return false;
    }
    for (size_t number = 0; number < table->hashes.count; number++) {
        size_t slot = (uint32_t)table->hashes.items[number] & (capacity - 1);
        while (slots[slot]) {
            slot = (slot + 1) & (capacity - 1);
        }
        slots[slot] = (int32_t)number + 1;
    }
    free(table->slots);
    table->slots = slots;
    table->capacity = capacity;
    return true;
}

int32_t number_of(Numbering *table, const void *keys, int32_t start, int32_t length) {
    if (2 * table->hashes.count >= table->capacity && !grow(table)) {
        return -1;
    }
    const unsigned char *bytes = keys;
    uint32_t hash = hash_of(bytes + start, length);
    size_t slot = hash & (table->capacity - 1);
    for (; table->slots[slot]; slot = (slot + 1) & (table->capacity - 1)) {
        int32_t number = table->slots[slot] - 1;
        if ((uint32_t)table->hashes.items[number] == hash && table->lengths.items[number] == length &&
            memcmp(bytes + table->starts.items[number], bytes + start, (size_t)length) == 0) {
            return number;
        }
    }
    append(&table->starts, start);
    append(&table->lengths, length);
    append(&table->hashes, (int32_t)hash);
    if (table->starts.failed || table->lengths.failed || table->hashes.failed) {
        return -1;
    }
    table->slots[slot] = (int32_t)table->hashes.count;
    return table->slots[slot] - 1;
}

void free_numbering(Numbering *table) {
    free(table->starts.items);
    free(table->lengths.items);
    free(table->hashes.items);
    free(table->slots);
}
