/* A growing array of integers, and a table that numbers byte strings in order of first appearance. */

#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A failed allocation sets `failed`, after which nothing more is added. All zeros is an empty array. */
typedef struct {
    int32_t *items;
    size_t count, capacity;
    bool failed;
} Integers;

void append(Integers *array, int32_t item);

/* The keys stay in the caller's memory, which may move. All zeros is an empty table. */
typedef struct {
    Integers starts, lengths, hashes;
    int32_t *slots; /* A key's number plus one, or zero. */
    size_t capacity;
} Numbering;

/* Returns the number of the key at `keys + start`, which is the next one if it is new, or -1 if memory ran
 * out. */
int32_t number_of(Numbering *table, const void *keys, int32_t start, int32_t length);

void free_numbering(Numbering *table);
