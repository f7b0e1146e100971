/* A multi-threaded folder walker. Only module.c knows of Python.
 *
 *   pool.c      starts the threads and shares folders among them
 *   visit.c     measures one folder
 *   system.c    opens and lists folders: a Linux fast path, and plain POSIX
 *   bulk.c      lists folders on macOS, for as long as that agrees with plain POSIX
 *   export.c    flattens what has been measured into the tables of protocol/tree/tables.py
 *   match.c     matches a glob against the names that a walk exported
 *   memory.c    growable buffers and arenas
 */
#pragma once

#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#define _DARWIN_C_SOURCE 1
#define _FILE_OFFSET_BITS 64

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/stat.h>

#if defined(__linux__) && !defined(WALK_PORTABLE)
#define WALK_LINUX 1
#elif defined(__APPLE__) && !defined(WALK_PORTABLE)
#define WALK_BULK 1
#endif

enum {
    MAX_THREADS = 64,
    MAX_EXTENSION = 16,
    BLOCK_BYTES = 512,
    /* Ancestors that a thread keeps open. Eight threads stay well inside macOS's limit of 256. */
    OPEN_LEVELS = 12,
};

/* Memory. A failure sticks, so callers check once, when a folder is done. */

typedef struct {
    char *data;
    size_t size;
    size_t capacity;
    bool failed;
} Buffer;

typedef struct {
    struct Chunk *newest;
    bool failed;
} Arena;

#define ITEMS(buffer, Type) ((Type *)(void *)(buffer).data)
#define COUNT(buffer, Type) ((buffer).size / sizeof(Type))
#define APPEND(buffer, item) buffer_append(&(buffer), &(item), sizeof(item))

void buffer_append(Buffer *buffer, const void *bytes, size_t size);
void buffer_free(Buffer *buffer);
void *arena_copy(Arena *arena, const void *bytes, size_t size);
void arena_free(Arena *arena);

/* What is measured. The first three states and the kinds are those of protocol/tree/tables.py. */

typedef enum { LISTED, UNREADABLE, PENDING, MOUNTED, VANISHED } State;
typedef enum { KEPT, EXCLUDED, MOUNT } Kind;

#define UNKNOWN_OWNER UINT32_MAX

typedef struct {
    int64_t bytes; /* With `files`, the tally for the folder that its worker is in. */
    uint32_t files;
    uint32_t exported_in; /* With `exported_as`, the exporter's own notes. */
    int32_t exported_as;
    char name[MAX_EXTENSION + 1];
} Extension;

typedef struct {
    Extension *extension;
    int64_t bytes;
    uint32_t files;
} TypeTotal;

typedef struct {
    int64_t bytes;
    uint32_t files;
    uint32_t owner;
} OwnerTotal;

typedef struct {
    const char *name;
    Extension *extension;
    int64_t bytes;
    int64_t apparent;
    int64_t written;
    uint64_t inode;
    uint32_t device;
    uint32_t links;
    uint32_t owner;
    Kind kind;
} Entry;

/* A file that needs no Entry. */
typedef struct {
    const char *name;
    Extension *extension;
    uint32_t apparent;
    uint32_t written;
    uint32_t inode;
    uint16_t blocks;
    bool is_regular;
} SmallFile;

/* Written by one worker, and readable by anyone once `state` has left PENDING. */
typedef struct Folder {
    const char *name;
    struct Folder *parent;
    struct Folder *children;
    TypeTotal *types;
    OwnerTotal *other_owners; /* For the files that its own owner does not own. */
    Entry *entries;
    SmallFile *small;
    const uint32_t *steps; /* The rule steps that apply to its entries. */
    int64_t bytes;
    int64_t apparent;
    int64_t newest;
    uint32_t files;
    uint32_t child_count;
    uint32_t type_count;
    uint32_t other_owner_count;
    uint32_t entry_count;
    uint32_t small_count;
    uint32_t step_count;
    uint32_t depth;
    uint32_t owner;
    bool holds_symlinks;
    _Atomic State state;
} Folder;

/* What to measure: `WalkPlan` in native/plan.py. */

typedef struct {
    const char *glob;
    bool at_any_depth;
    bool folders_only;
    Kind outcome; /* KEPT where the rule goes on to the next step. */
} Step;

/* A name with one `*`, as the text before it and the text after it. */
typedef struct {
    const char *start;
    const char *end;
    size_t start_length;
    size_t end_length;
} NamePattern;

typedef struct {
    Arena arena;
    Buffer steps;            /* Step */
    Buffer notable;          /* const char *, sorted */
    Buffer notable_patterns; /* NamePattern */
    _Atomic int64_t large;   /* At most 1 MiB, so that a smaller file fits a SmallFile. */
    bool keeps_small;
    int niceness; /* Added to each thread's, where threads have their own. */
} WalkPlan;

/* The threads. */

typedef struct {
    struct Walk *walk;
    Arena arena;
    Buffer pending; /* Folder *, deepest last */
    struct {
        const Folder *folder;
        int descriptor;
    } open[OPEN_LEVELS];
    Buffer descent; /* const Folder *, on the way to being opened */

    Extension **extensions; /* An open-addressed set. */
    size_t extension_count;
    size_t extension_capacity;

    /* The folder being visited. */
    Folder *folder;
    int descriptor;
    bool denied;
    uint32_t files_listed; /* For bulk.c's sample. */
    Buffer children;       /* Folder */
    Buffer entries;        /* Entry */
    Buffer small;          /* SmallFile */
    Buffer tallied;        /* Extension * */
    Buffer types;          /* TypeTotal */
    Buffer steps;          /* uint32_t */
    Buffer owners;         /* OwnerTotal */

    _Atomic int64_t files_seen;
    _Atomic int64_t folders_seen;
    _Atomic int64_t bytes_seen;
    char padding[64]; /* Keeps the next worker off this cache line. */
} Worker;

typedef struct Walk {
    WalkPlan plan;
    Folder root;
    dev_t device;
    bool marks_last_entry;
    uint32_t exports;

    /* What bulk.c has learnt of this volume. */
    _Atomic int64_t agreed_folders;
    _Atomic int64_t agreed_files;
    _Atomic bool distrusts_bulk;

    pthread_mutex_t lock;
    pthread_cond_t work_arrived;
    pthread_cond_t thread_left;
    Buffer shared; /* Folder * */
    int busy;
    int running;
    int owners;
    _Atomic int idle; /* Nonzero while a thread waits for a shared folder. */
    _Atomic bool cancelled;
    _Atomic bool out_of_memory;

    int worker_count;
    Worker workers[];
} Walk;

enum {
    FOLDER_ROWS,
    FOLDER_NAMES,
    TYPE_ROWS,
    EXTENSION_NAMES,
    ENTRY_ROWS,
    ENTRY_NAMES,
    OWNER_ROWS,
    SMALL_ROWS,
    SMALL_NAMES,
    SMALL_COUNTS,
    TABLE_COUNT
};

/* A glob of `length` characters besides its stars. Bit n of a mask stands for the nth of them, from 1. */
typedef struct {
    uint64_t accepts[128]; /* For each ASCII letter, the characters that it fits. */
    uint64_t stars;        /* The characters that a star follows. Bit 0 is the start. */
    unsigned length;
} Glob;

typedef uint8_t Fit; /* 0 or 1, or NOT_ASCII for a name that was not judged. */
enum { NOT_ASCII = 2 };

/* How all the walks of this process have listed their folders, for `health`. */
typedef struct {
    const char *call;
    _Atomic int64_t bulk_folders;
    _Atomic int64_t fallbacks;
    const char *_Atomic last_cause;
} ListingRecord;

extern ListingRecord listing_record;

/* pool.c */
Walk *walk_new(int threads);
int walk_start(Walk *walk);
bool walk_wait(Walk *walk, double seconds);
void walk_cancel(Walk *walk);
void walk_release(Walk *walk);

/* visit.c */
bool needs_entry(const WalkPlan *plan, const char *name, const Entry *file);
void visit_folder(Worker *worker, Folder *folder);
void visit_entry(Worker *worker, const char *name, bool known_folder, const struct stat *known_status);

/* system.c */
int examine_root(Walk *walk);
void begin_thread(const WalkPlan *plan);
void end_thread(Worker *worker);
int open_folder(Worker *worker, const Folder *folder);
int list_folder(Worker *worker);

/* bulk.c */
bool list_in_bulk(Worker *worker);

/* match.c */
size_t match_names(const Glob *glob, const unsigned char *names, size_t size, Fit *fits);

/* export.c */
bool export_tables(Walk *walk, Buffer tables[TABLE_COUNT]);
