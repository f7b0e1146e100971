/* Walks a folder again and again while exporting and cancelling, for the sanitizers to watch.
 * Prints how many bytes of folder rows a whole walk gives.
 */
#include "walk.h"

#include <stdio.h>
#include <stdlib.h>

enum { ROUNDS = 30, THREADS = 8 };

static size_t export_once(Walk *walk) {
    Buffer tables[TABLE_COUNT] = {0};
    if (!export_tables(walk, tables)) {
        abort();
    }
    size_t size = tables[FOLDER_ROWS].size;
    for (int table = 0; table < TABLE_COUNT; table++) {
        buffer_free(&tables[table]);
    }
    return size;
}

static Walk *start(const char *root) {
    static const uint32_t first_steps[] = {0};
    Step steps[] = {{"*a*", true, true, KEPT}, {"*.JS", false, false, EXCLUDED}};
    const char *notable = "package.json";
    Walk *walk = walk_new(THREADS);
    APPEND(walk->plan.steps, steps);
    APPEND(walk->plan.notable, notable);
    walk->plan.large = 4096;
    walk->plan.keeps_small = true;
    walk->root.name = root;
    walk->root.steps = first_steps;
    walk->root.step_count = 1;
    if (walk_start(walk) != 0) {
        abort();
    }
    return walk;
}

int main(int count, char **arguments) {
    size_t size = 0;
    for (int round = 1; round <= ROUNDS; round++) {
        Walk *abandoned = start(arguments[count - 1]);
        export_once(abandoned);
        walk_cancel(abandoned);
        walk_release(abandoned); /* Its threads may still be running. */

        Walk *walk = start(arguments[count - 1]);
        while (!walk_wait(walk, 0.0002)) {
            export_once(walk);
        }
        size = export_once(walk);
        walk_release(walk);
    }
    printf("%zu\n", size);
}
