/* This file flattens a walk into tables. An export may run while the workers do, since it reads only
 * folders that they have published. Two exports of one walk must not overlap.
 */
#include "walk.h"

#include <string.h>

/* These are the dtypes of tables.py and small.py in protocol/tree. */
#pragma pack(push, 1)
typedef struct {
    int64_t bytes;
    int64_t apparent;
    int64_t newest;
    uint32_t files;
    int32_t parent;
    int32_t end;
    uint8_t state;
    uint8_t holds_symlinks;
    uint32_t owner;
} FolderRow;

typedef struct {
    int64_t bytes;
    uint32_t files;
    int32_t folder;
    int32_t extension;
} TypeRow;

typedef struct {
    int64_t bytes;
    int64_t apparent;
    int64_t written;
    uint64_t inode;
    uint32_t device;
    uint32_t links;
    int32_t folder;
    int32_t extension;
    uint8_t kind;
    uint32_t owner;
} EntryRow;

typedef struct {
    int64_t bytes;
    uint32_t files;
    int32_t folder;
    uint32_t owner;
} OwnerRow;

typedef struct {
    uint32_t apparent;
    uint32_t written;
    uint32_t inode;
    int32_t extension;
    uint16_t blocks;
    uint8_t is_regular;
} SmallRow;
#pragma pack(pop)

typedef struct {
    const WalkPlan *plan;
    Buffer *tables;
    uint32_t number;
    int32_t extension_count;
    bool keeps_small;
} Export;

/* A folder whose row is written, and whose children are being written. */
typedef struct {
    const Folder *children;
    uint32_t left;
    int32_t row;
} Level;

static void write_name(Buffer *names, const char *name) {
    buffer_append(names, name, strlen(name) + 1);
}

/* Each worker has its own extensions, so a name may be written more than once. Number 0 is "none". */
static int32_t write_extension(Export *export, Extension *extension) {
    if (!extension) {
        return 0;
    }
    if (extension->exported_in != export->number) {
        extension->exported_in = export->number;
        extension->exported_as = export->extension_count++;
        write_name(&export->tables[EXTENSION_NAMES], extension->name);
    }
    return extension->exported_as;
}

static void write_entry(Export *export, const Entry *entry, int32_t folder) {
    EntryRow row = {
        .bytes = entry->bytes,
        .apparent = entry->apparent,
        .written = entry->written,
        .inode = entry->inode,
        .device = entry->device,
        .links = entry->links,
        .folder = folder,
        .extension = write_extension(export, entry->extension),
        .kind = entry->kind,
        .owner = entry->owner,
    };
    APPEND(export->tables[ENTRY_ROWS], row);
    write_name(&export->tables[ENTRY_NAMES], entry->name);
}

static void write_small_file(Export *export, const SmallFile *file) {
    SmallRow row = {
        .apparent = file->apparent,
        .written = file->written,
        .inode = file->inode,
        .extension = write_extension(export, file->extension),
        .blocks = file->blocks,
        .is_regular = file->is_regular,
    };
    APPEND(export->tables[SMALL_ROWS], row);
    write_name(&export->tables[SMALL_NAMES], file->name);
}

static void write_contents(Export *export, const Folder *folder, int32_t number) {
    for (uint32_t at = 0; at < folder->type_count; at++) {
        const TypeTotal *total = &folder->types[at];
        TypeRow row = {total->bytes, total->files, number, write_extension(export, total->extension)};
        APPEND(export->tables[TYPE_ROWS], row);
    }
    for (uint32_t at = 0; at < folder->other_owner_count; at++) {
        const OwnerTotal *total = &folder->other_owners[at];
        OwnerRow row = {total->bytes, total->files, number, total->owner};
        APPEND(export->tables[OWNER_ROWS], row);
    }
    for (uint32_t at = 0; at < folder->entry_count; at++) {
        const Entry *entry = &folder->entries[at];
        /* The plan may have been narrowed since this file was seen. */
        if (entry->kind != KEPT || needs_entry(export->plan, entry->name, entry)) {
            write_entry(export, entry, number);
        }
    }
    for (uint32_t at = 0; at < folder->small_count; at++) {
        write_small_file(export, &folder->small[at]);
    }
    for (uint32_t at = 0; at < folder->child_count; at++) {
        if (folder->children[at].state == MOUNTED) {
            Entry mount = {.name = folder->children[at].name, .owner = UNKNOWN_OWNER, .kind = MOUNT};
            write_entry(export, &mount, number);
        }
    }
}

static Level write_folder(Export *export, const Folder *folder, State state, int32_t parent) {
    Level level = {.row = COUNT(export->tables[FOLDER_ROWS], FolderRow)};
    FolderRow row = {.parent = parent, .state = state, .owner = UNKNOWN_OWNER};
    if (state != PENDING) {
        row.bytes = folder->bytes;
        row.apparent = folder->apparent;
        row.newest = folder->newest;
        row.files = folder->files;
        row.holds_symlinks = folder->holds_symlinks;
        row.owner = folder->owner;
        level.children = folder->children;
        level.left = folder->child_count;
        write_contents(export, folder, level.row);
    }
    APPEND(export->tables[FOLDER_ROWS], row);
    if (export->keeps_small) {
        uint32_t small_count = state == PENDING ? 0 : folder->small_count;
        APPEND(export->tables[SMALL_COUNTS], small_count);
    }
    write_name(&export->tables[FOLDER_NAMES], parent < 0 ? "" : folder->name);
    return level;
}

/* Writes the folders in pre-order. Returns false when out of memory. */
bool export_tables(Walk *walk, Buffer tables[TABLE_COUNT]) {
    Export export = {
        .plan = &walk->plan,
        .tables = tables,
        .number = ++walk->exports,
        .extension_count = 1,
        .keeps_small = walk->plan.keeps_small,
    };
    Buffer *rows = &tables[FOLDER_ROWS];
    Buffer levels = {0};
    write_name(&tables[EXTENSION_NAMES], "");
    Level root = write_folder(&export, &walk->root, walk->root.state, -1);
    APPEND(levels, root);
    while (levels.size && !levels.failed && !rows->failed) {
        Level *level = &ITEMS(levels, Level)[COUNT(levels, Level) - 1];
        if (level->left == 0) {
            ITEMS(*rows, FolderRow)[level->row].end = COUNT(*rows, FolderRow);
            levels.size -= sizeof(Level);
            continue;
        }
        const Folder *child = level->children++;
        level->left--;
        State state = child->state;
        if (state != MOUNTED && state != VANISHED) {
            Level below = write_folder(&export, child, state, level->row);
            APPEND(levels, below);
        }
    }
    bool failed = levels.failed;
    buffer_free(&levels);
    for (int table = 0; table < TABLE_COUNT; table++) {
        failed |= tables[table].failed;
    }
    return !failed;
}
