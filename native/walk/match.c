/* This file matches one glob against many names, in one pass and with no backtracking. */
#include "walk.h"

/* Bit n of the state says that the name so far fits the glob's first n characters. */
size_t match_names(const Glob *glob, const unsigned char *names, size_t size, Fit *fits) {
    size_t count = 0;
    uint64_t state = 1;
    unsigned char bits_seen = 0;
    for (const unsigned char *letter = names; letter < names + size; letter++) {
        if (*letter) {
            state = (state << 1 & glob->accepts[*letter & 127]) | (state & glob->stars);
            bits_seen |= *letter;
            continue;
        }
        fits[count++] = bits_seen > 127 ? NOT_ASCII : state >> glob->length & 1;
        state = 1;
        bits_seen = 0;
    }
    return count;
}
