/* This file measures one folder: it applies the rules to each entry, and totals the files. */
#include "walk.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

/* Sizes can be anything on a hostile file system, so sums wrap rather than overflow. */
static void add(int64_t *total, int64_t amount) {
    *total = (int64_t)((uint64_t)*total + (uint64_t)amount);
}

/* Only its own worker writes a counter, so no locked instruction is needed. */
static void count(_Atomic int64_t *counter, int64_t amount) {
    int64_t total = atomic_load_explicit(counter, memory_order_relaxed);
    add(&total, amount);
    atomic_store_explicit(counter, total, memory_order_relaxed);
}

static bool has_vanished(int error) {
    return error == ENOENT || error == ENOTDIR || error == ELOOP;
}

/* Extensions */

static Extension **find_slot(Extension **slots, size_t capacity, const char *name) {
    size_t hash = 0;
    for (const char *letter = name; *letter; letter++) {
        hash = (hash ^ (unsigned char)*letter) * 16777619;
    }
    size_t at = (hash ^ hash >> 16) & (capacity - 1);
    while (slots[at] && strcmp(slots[at]->name, name) != 0) {
        at = (at + 1) & (capacity - 1);
    }
    return &slots[at];
}

static bool make_room_for_extension(Worker *worker) {
    if (worker->extension_count * 2 < worker->extension_capacity) {
        return true;
    }
    size_t capacity = worker->extension_capacity ? worker->extension_capacity * 2 : 256;
    Extension **slots = calloc(capacity, sizeof *slots);
    if (!slots) {
        worker->arena.failed = true;
        return false;
    }
    for (size_t at = 0; at < worker->extension_capacity; at++) {
        if (worker->extensions[at]) {
            *find_slot(slots, capacity, worker->extensions[at]->name) = worker->extensions[at];
        }
    }
    free(worker->extensions);
    worker->extensions = slots;
    worker->extension_capacity = capacity;
    return true;
}

/* Where a name ends without the numbers that follow it, as in ".1.3" or "-20240501". */
static const char *before_trailing_numbers(const char *name) {
    const char *end = name + strlen(name);
    for (;;) {
        const char *digits = end;
        while (digits > name && digits[-1] >= '0' && digits[-1] <= '9') {
            digits--;
        }
        if (digits == end || digits == name || (digits[-1] != '.' && digits[-1] != '-')) {
            return end;
        }
        end = digits - 1;
    }
}

/* The same rule as `extension_of` in native/builder.py. NULL when out of memory. */
static Extension *extension_of(Worker *worker, const char *name) {
    Extension wanted = {0};
    const char *end = before_trailing_numbers(name);
    const char *dot = end > name ? end - 1 : name;
    while (dot > name && *dot != '.') {
        dot--;
    }
    if (dot != name && end - (dot + 1) <= MAX_EXTENSION) {
        for (size_t at = 0; dot + 1 + at < end; at++) {
            char letter = dot[at + 1];
            wanted.name[at] = letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter;
        }
    }
    if (!make_room_for_extension(worker)) {
        return NULL;
    }
    Extension **slot = find_slot(worker->extensions, worker->extension_capacity, wanted.name);
    if (!*slot) {
        *slot = arena_copy(&worker->arena, &wanted, sizeof wanted);
        worker->extension_count++;
    }
    return *slot;
}

/* Rules */

static void keep_step(Worker *worker, uint32_t step) {
    size_t kept = COUNT(worker->steps, uint32_t);
    if (kept == 0 || ITEMS(worker->steps, uint32_t)[kept - 1] != step) {
        APPEND(worker->steps, step);
    }
}

/* As `WalkPlan.advance`: the outcome for this name, leaving the steps for its entries in the worker. */
static Kind advance_rules(Worker *worker, const char *name, bool is_folder) {
    const Folder *folder = worker->folder;
    worker->steps.size = 0;
    for (uint32_t at = 0; at < folder->step_count; at++) {
        uint32_t number = folder->steps[at];
        const Step *step = &ITEMS(worker->walk->plan.steps, Step)[number];
        if (step->at_any_depth) {
            keep_step(worker, number);
        }
        if ((is_folder || !step->folders_only) && fnmatch(step->glob, name, FNM_NOESCAPE) == 0) {
            if (step->outcome != KEPT) {
                return step->outcome;
            }
            keep_step(worker, number + 1);
        }
    }
    return KEPT;
}

static bool fits_notable_pattern(const WalkPlan *plan, const char *name) {
    const NamePattern *patterns = ITEMS(plan->notable_patterns, NamePattern);
    size_t length = strlen(name);
    for (size_t at = 0; at < COUNT(plan->notable_patterns, NamePattern); at++) {
        const NamePattern *pattern = &patterns[at];
        if (length < pattern->start_length + pattern->end_length) {
            continue;
        }
        /* One byte settles almost every name, without a call. */
        const char *end = name + length - pattern->end_length;
        bool may_fit = pattern->start_length ? *name == *pattern->start : *end == *pattern->end;
        if (may_fit && memcmp(name, pattern->start, pattern->start_length) == 0 &&
            memcmp(end, pattern->end, pattern->end_length) == 0) {
            return true;
        }
    }
    return false;
}

static bool is_notable(const WalkPlan *plan, const char *name) {
    const char **names = ITEMS(plan->notable, const char *);
    size_t low = 0;
    size_t high = COUNT(plan->notable, const char *);
    while (low < high) {
        size_t middle = (low + high) / 2;
        int order = (unsigned char)name[0] - (unsigned char)names[middle][0];
        order = order ? order : strcmp(name, names[middle]);
        if (order == 0) {
            return true;
        }
        if (order < 0) {
            high = middle;
        } else {
            low = middle + 1;
        }
    }
    return fits_notable_pattern(plan, name);
}

/* Entries */

bool needs_entry(const WalkPlan *plan, const char *name, const Entry *file) {
    int64_t large = plan->large; /* Read before the names, which are complete once this is not 0. */
    bool is_large = large == 0 || file->bytes >= large || file->apparent >= large;
    return file->links > 1 || is_large || file->written > UINT32_MAX || is_notable(plan, name);
}

static void add_child(Worker *worker, const char *name, State state) {
    Folder *parent = worker->folder;
    Buffer *steps = &worker->steps;
    bool same_steps = COUNT(*steps, uint32_t) == parent->step_count &&
                      (steps->size == 0 || memcmp(steps->data, parent->steps, steps->size) == 0);
    Folder child = {
        .name = arena_copy(&worker->arena, name, strlen(name) + 1),
        .parent = parent,
        .steps = same_steps ? parent->steps : arena_copy(&worker->arena, steps->data, steps->size),
        .step_count = COUNT(*steps, uint32_t),
        .depth = parent->depth + 1,
        .owner = UNKNOWN_OWNER,
        .state = state,
    };
    APPEND(worker->children, child);
}

static void add_entry(Worker *worker, const char *name, Entry entry) {
    entry.name = arena_copy(&worker->arena, name, strlen(name) + 1);
    APPEND(worker->entries, entry);
}

static void add_to_other_owner(Worker *worker, const Entry *file) {
    /* Files of one owner tend to come together, so the search starts at the latest owner. */
    for (size_t left = COUNT(worker->owners, OwnerTotal); left > 0; left--) {
        OwnerTotal *total = &ITEMS(worker->owners, OwnerTotal)[left - 1];
        if (total->owner == file->owner) {
            add(&total->bytes, file->bytes);
            total->files++;
            return;
        }
    }
    OwnerTotal first = {file->bytes, 1, file->owner};
    APPEND(worker->owners, first);
}

static void add_small_file(Worker *worker, const char *name, const Entry *file, const struct stat *status) {
    SmallFile small = {
        .name = arena_copy(&worker->arena, name, strlen(name) + 1),
        .extension = file->extension,
        .apparent = (uint32_t)file->apparent,
        .written = (uint32_t)file->written,
        .inode = (uint32_t)status->st_ino,
        .blocks = (uint16_t)status->st_blocks,
        .is_regular = S_ISREG(status->st_mode),
    };
    APPEND(worker->small, small);
}

static void add_file(Worker *worker, const char *name, const struct stat *status) {
    Folder *folder = worker->folder;
    const WalkPlan *plan = &worker->walk->plan;
    bool linked = status->st_nlink > 1;
    Entry file = {
        .extension = extension_of(worker, name),
        .bytes = (int64_t)((uint64_t)status->st_blocks * BLOCK_BYTES),
        .apparent = status->st_size,
        .written = status->st_mtime > 0 ? status->st_mtime : 0,
        .inode = linked || plan->keeps_small ? status->st_ino : 0,
        .device = linked ? (uint32_t)status->st_dev : 0,
        .links = linked ? status->st_nlink : 1,
        .owner = status->st_uid,
    };
    if (!file.extension) {
        return;
    }
    if (needs_entry(plan, name, &file)) {
        add_entry(worker, name, file);
    } else if (plan->keeps_small) {
        add_small_file(worker, name, &file, status);
    }
    folder->holds_symlinks |= S_ISLNK(status->st_mode);
    if (file.written > folder->newest) {
        folder->newest = file.written;
    }
    count(&worker->files_seen, 1);
    count(&worker->bytes_seen, linked ? file.bytes / file.links : file.bytes);
    if (linked) {
        return; /* Which name its size is counted under is settled when all are known. */
    }
    if (file.extension->files++ == 0) {
        APPEND(worker->tallied, file.extension);
    }
    add(&file.extension->bytes, file.bytes);
    add(&folder->bytes, file.bytes);
    add(&folder->apparent, file.apparent);
    folder->files++;
    if (file.owner != folder->owner) {
        add_to_other_owner(worker, &file);
    }
}

/* `known_status` is NULL unless the listing has already measured this file. */
void visit_entry(Worker *worker, const char *name, bool known_folder, const struct stat *known_status) {
    struct stat status;
    /* Rules come first: an excluded mount may be one that hangs whoever touches it. */
    Kind kind = advance_rules(worker, name, known_folder);
    bool is_folder = known_folder;
    if (kind == KEPT && !known_folder && !known_status) {
        if (fstatat(worker->descriptor, name, &status, AT_SYMLINK_NOFOLLOW) != 0) {
            worker->denied |= !has_vanished(errno);
            return;
        }
        /* A file's device is not checked: in an overlay, it is that of the file's layer. */
        is_folder = S_ISDIR(status.st_mode);
        if (is_folder) {
            kind = advance_rules(worker, name, true);
        }
    }
    if (kind == EXCLUDED) {
        add_entry(worker, name, (Entry){.owner = UNKNOWN_OWNER, .kind = EXCLUDED});
    } else if (kind == MOUNT || is_folder) {
        add_child(worker, name, kind == MOUNT ? MOUNTED : PENDING);
    } else {
        add_file(worker, name, known_status ? known_status : &status);
    }
}

/* Folders */

static int by_name(const void *left, const void *right) {
    return strcmp(((const Folder *)left)->name, ((const Folder *)right)->name);
}

static int by_file_name(const void *left, const void *right) {
    return strcmp(((const SmallFile *)left)->name, ((const SmallFile *)right)->name);
}

static int by_kind_and_name(const void *left, const void *right) {
    const Entry *first = left;
    const Entry *second = right;
    return first->kind != second->kind ? (int)first->kind - (int)second->kind
                                       : strcmp(first->name, second->name);
}

static bool is_out_of_memory(const Worker *worker) {
    return worker->arena.failed || worker->descent.failed || worker->children.failed ||
           worker->entries.failed || worker->tallied.failed || worker->types.failed || worker->steps.failed ||
           worker->owners.failed || worker->small.failed;
}

static void *keep_sorted(Worker *worker, Buffer *items, size_t item_size,
                         int (*order)(const void *, const void *)) {
    if (items->size > item_size && !is_out_of_memory(worker)) {
        qsort(items->data, items->size / item_size, item_size, order);
    }
    return arena_copy(&worker->arena, items->data, items->size);
}

static void keep_findings(Worker *worker, Folder *folder) {
    for (size_t at = 0; at < COUNT(worker->tallied, Extension *); at++) {
        Extension *extension = ITEMS(worker->tallied, Extension *)[at];
        TypeTotal total = {extension, extension->bytes, extension->files};
        APPEND(worker->types, total);
        extension->bytes = 0;
        extension->files = 0;
    }
    folder->types = arena_copy(&worker->arena, worker->types.data, worker->types.size);
    folder->type_count = COUNT(worker->types, TypeTotal);
    folder->other_owners = arena_copy(&worker->arena, worker->owners.data, worker->owners.size);
    folder->other_owner_count = COUNT(worker->owners, OwnerTotal);
    worker->owners.size = 0;
    folder->children = keep_sorted(worker, &worker->children, sizeof(Folder), by_name);
    folder->child_count = COUNT(worker->children, Folder);
    folder->entries = keep_sorted(worker, &worker->entries, sizeof(Entry), by_kind_and_name);
    folder->entry_count = COUNT(worker->entries, Entry);
    folder->small = keep_sorted(worker, &worker->small, sizeof(SmallFile), by_file_name);
    folder->small_count = COUNT(worker->small, SmallFile);
    worker->small.size = 0;
    worker->tallied.size = worker->types.size = worker->children.size = worker->entries.size = 0;
}

/* A folder that cannot be opened still has a size of its own, which du counts. */
static int examine_folder(Worker *worker, const Folder *folder, struct stat *status) {
    worker->descriptor = open_folder(worker, folder);
    if (worker->descriptor >= 0) {
        return fstat(worker->descriptor, status);
    }
    if (has_vanished(errno) || !folder->parent) {
        return -1;
    }
    int parent = open_folder(worker, folder->parent);
    return parent < 0 ? -1 : fstatat(parent, folder->name, status, AT_SYMLINK_NOFOLLOW);
}

static State measure_folder(Worker *worker, Folder *folder) {
    struct stat status;
    if (examine_folder(worker, folder, &status) != 0) {
        return folder->parent && has_vanished(errno) ? VANISHED : UNREADABLE;
    }
    if (status.st_dev != worker->walk->device) {
        return folder->parent ? MOUNTED : UNREADABLE;
    }
    folder->bytes = (int64_t)((uint64_t)status.st_blocks * BLOCK_BYTES);
    folder->apparent = status.st_size;
    folder->owner = status.st_uid;
    count(&worker->folders_seen, 1);
    count(&worker->bytes_seen, folder->bytes);
    if (worker->descriptor < 0) {
        return UNREADABLE;
    }
    worker->folder = folder;
    worker->denied = false;
    int error = list_folder(worker);
    keep_findings(worker, folder);
    if (error == ECANCELED) {
        return PENDING;
    }
    return worker->denied || (error && !has_vanished(error)) ? UNREADABLE : LISTED;
}

/* Measures a folder, publishes it, and queues its sub-folders on this worker. */
void visit_folder(Worker *worker, Folder *folder) {
    State state = measure_folder(worker, folder);
    if (!is_out_of_memory(worker)) {
        atomic_store_explicit(&folder->state, state, memory_order_release);
        for (uint32_t left = folder->child_count; left > 0; left--) {
            Folder *child = &folder->children[left - 1];
            if (child->state == PENDING) {
                APPEND(worker->pending, child);
            }
        }
    }
    if (is_out_of_memory(worker) || worker->pending.failed) {
        worker->walk->out_of_memory = true;
        walk_cancel(worker->walk);
    }
}
