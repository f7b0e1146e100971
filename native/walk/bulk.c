/* This file lists a folder with macOS's getattrlistbulk, which gives the sizes of many files in one call.
 *
 * It is written from the manual pages, so it trusts nothing: a walk, which stays on one volume, uses it only
 * once its first folders have agreed with readdir and fstatat, and goes on checking a sample of files. After
 * any difference or error, the rest of that walk uses those two.
 */
#include "walk.h"

#ifdef WALK_BULK

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/attr.h>
#include <time.h>
#include <unistd.h>

enum { TRIAL_FOLDERS = 4, TRIAL_FILES = 64, SAMPLE_EVERY = 64, BATCH_BYTES = 32 * 1024 };

/* These are `enum vtype` of <sys/vnode.h>. */
enum { TYPE_FILE = 1, TYPE_FOLDER = 2, TYPE_LINK = 5 };

static const attrgroup_t COMMON = ATTR_CMN_OBJTYPE | ATTR_CMN_MODTIME | ATTR_CMN_OWNERID | ATTR_CMN_FILEID;
static const attrgroup_t OF_FILES = ATTR_FILE_LINKCOUNT | ATTR_FILE_ALLOCSIZE | ATTR_FILE_DATALENGTH;

typedef struct {
    const char *name;
    bool is_folder;
    bool has_status; /* Otherwise fstatat is asked. */
    struct stat status;
} Listed;

/* A whole folder. It is read before any entry is visited, so that a failure leaves nothing half counted. */
typedef struct {
    Buffer entries; /* Listed */
    Arena names;
    time_t began;
} Listing;

/* Reading */

typedef struct {
    const char *at;
    const char *end;
    bool overran;
} Cursor;

/* Attributes are aligned to only 4 bytes, so each is copied out. One that was not returned takes no room. */
static void take(Cursor *cursor, bool returned, void *value, size_t size) {
    if (returned && !(cursor->overran |= size > (size_t)(cursor->end - cursor->at))) {
        memcpy(value, cursor->at, size);
        cursor->at += size;
    }
}

#define TAKE(cursor, returned, value) take(cursor, (returned) != 0, &(value), sizeof(value))

/* Returns the name, or NULL if it does not lie whole within its entry. */
static const char *take_name(Cursor *cursor) {
    const char *base = cursor->at;
    attrreference_t name = {0};
    TAKE(cursor, true, name);
    if (cursor->overran || name.attr_dataoffset < 0 || name.attr_dataoffset >= cursor->end - base) {
        return NULL;
    }
    const char *text = base + name.attr_dataoffset;
    return *text && memchr(text, '\0', (size_t)(cursor->end - text)) ? text : NULL;
}

static bool read_entry(Cursor *cursor, Listing *listing) {
    attribute_set_t returned = {0};
    uint32_t error = 0, type = 0, owner = 0, links = 0;
    struct timespec written = {0};
    uint64_t inode = 0;
    off_t allocated = 0, length = 0;

    /* This is the order of the manual page. */
    TAKE(cursor, true, returned);
    TAKE(cursor, returned.commonattr & ATTR_CMN_ERROR, error);
    const char *name = returned.commonattr & ATTR_CMN_NAME ? take_name(cursor) : NULL;
    TAKE(cursor, returned.commonattr & ATTR_CMN_OBJTYPE, type);
    TAKE(cursor, returned.commonattr & ATTR_CMN_MODTIME, written);
    TAKE(cursor, returned.commonattr & ATTR_CMN_OWNERID, owner);
    TAKE(cursor, returned.commonattr & ATTR_CMN_FILEID, inode);
    TAKE(cursor, returned.fileattr & ATTR_FILE_LINKCOUNT, links);
    TAKE(cursor, returned.fileattr & ATTR_FILE_ALLOCSIZE, allocated);
    TAKE(cursor, returned.fileattr & ATTR_FILE_DATALENGTH, length);
    if (!name || cursor->overran) {
        return false;
    }
    bool is_whole = (returned.commonattr & COMMON) == COMMON && (returned.fileattr & OF_FILES) == OF_FILES;
    Listed entry = {
        .name = arena_copy(&listing->names, name, strlen(name) + 1),
        .is_folder = !error && type == TYPE_FOLDER,
        /* The names of a hard link are matched by device and inode, which only fstatat is sure to give. */
        .has_status = !error && is_whole && links == 1 && (type == TYPE_FILE || type == TYPE_LINK),
    };
    entry.status.st_mode = type == TYPE_LINK ? S_IFLNK : S_IFREG;
    entry.status.st_nlink = 1;
    entry.status.st_ino = inode;
    entry.status.st_uid = owner;
    entry.status.st_size = length;
    entry.status.st_blocks = allocated / BLOCK_BYTES + (allocated % BLOCK_BYTES != 0);
    entry.status.st_mtime = written.tv_sec;
    APPEND(listing->entries, entry);
    return true;
}

/* Returns an errno, or 0. */
static int read_listing(Walk *walk, int descriptor, Listing *listing) {
    struct attrlist wanted = {
        .bitmapcount = ATTR_BIT_MAP_COUNT,
        .commonattr = ATTR_CMN_RETURNED_ATTRS | ATTR_CMN_ERROR | ATTR_CMN_NAME | COMMON,
        .fileattr = OF_FILES,
    };
    _Alignas(8) char batch[BATCH_BYTES];
    listing->began = time(NULL);
    while (!walk->cancelled) {
        int count = getattrlistbulk(descriptor, &wanted, batch, sizeof batch, 0);
        if (count <= 0) {
            return count ? errno : 0;
        }
        for (const char *start = batch; count > 0; count--) {
            Cursor cursor = {start, batch + sizeof batch, false};
            uint32_t length = 0;
            TAKE(&cursor, true, length);
            if (length < sizeof length || length > (size_t)(cursor.end - start)) {
                return EBADMSG;
            }
            cursor.end = start += length;
            if (!read_entry(&cursor, listing)) {
                return EBADMSG;
            }
        }
        if (listing->entries.failed || listing->names.failed) {
            return ENOMEM;
        }
    }
    return ECANCELED;
}

/* Checking */

typedef enum { SAME, DIFFERENT, CHANGED_MEANWHILE } Comparison;

static void distrust(Walk *walk, const char *because) {
    if (!atomic_exchange(&walk->distrusts_bulk, true)) {
        listing_record.last_cause = because;
        listing_record.fallbacks++;
    }
}

static Comparison compare_file(int descriptor, const Listed *entry, time_t began) {
    struct stat real;
    if (fstatat(descriptor, entry->name, &real, AT_SYMLINK_NOFOLLOW) != 0) {
        return CHANGED_MEANWHILE;
    }
    const struct stat *told = &entry->status;
    if ((real.st_mode & S_IFMT) == told->st_mode && real.st_nlink == told->st_nlink &&
        real.st_ino == told->st_ino && real.st_uid == told->st_uid && real.st_size == told->st_size &&
        real.st_blocks == told->st_blocks && real.st_mtime == told->st_mtime) {
        return SAME;
    }
    return real.st_ctime >= began ? CHANGED_MEANWHILE : DIFFERENT;
}

/* Sums of these are equal for the same entries in any order. */
static uint64_t fingerprint(const char *name, bool is_folder) {
    uint64_t hash = 14695981039346656037U + is_folder;
    for (; *name; name++) {
        hash = (hash ^ (unsigned char)*name) * 1099511628211U;
    }
    return hash;
}

static Comparison compare_names(int descriptor, const Listing *listing) {
    int copy = openat(descriptor, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    DIR *folder = copy < 0 ? NULL : fdopendir(copy);
    if (!folder) {
        if (copy >= 0) {
            close(copy);
        }
        return CHANGED_MEANWHILE;
    }
    uint64_t difference = 0;
    for (const struct dirent *entry; (entry = readdir(folder));) {
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0) {
            difference += fingerprint(entry->d_name, entry->d_type == DT_DIR);
        }
    }
    closedir(folder);
    for (size_t at = 0; at < COUNT(listing->entries, Listed); at++) {
        const Listed *entry = &ITEMS(listing->entries, Listed)[at];
        difference -= fingerprint(entry->name, entry->is_folder);
    }
    struct stat status;
    if (difference == 0) {
        return SAME;
    }
    return fstat(descriptor, &status) || status.st_ctime >= listing->began ? CHANGED_MEANWHILE : DIFFERENT;
}

/* Says whether a listing can be used. On trial, all of it is compared, and afterwards a sample. */
static bool holds_up(Worker *worker, const Listing *listing) {
    Walk *walk = worker->walk;
    bool on_trial = walk->agreed_folders < TRIAL_FOLDERS || walk->agreed_files < TRIAL_FILES;
    Comparison found = on_trial ? compare_names(worker->descriptor, listing) : SAME;
    if (found == DIFFERENT) {
        distrust(walk, "its names differed from readdir's");
    }
    int64_t agreed = 0;
    for (size_t at = 0; found == SAME && at < COUNT(listing->entries, Listed); at++) {
        const Listed *entry = &ITEMS(listing->entries, Listed)[at];
        if (entry->has_status && (on_trial || ++worker->files_listed % SAMPLE_EVERY == 0)) {
            found = compare_file(worker->descriptor, entry, listing->began);
            agreed++;
        }
        if (found == DIFFERENT) {
            distrust(walk, "its figures differed from fstatat's");
        }
    }
    if (found == SAME && on_trial) {
        walk->agreed_files += agreed;
        walk->agreed_folders++;
    }
    return found == SAME;
}

/* Visits each entry of the worker's folder, and says so. If it does not, the folder is as yet unread. */
bool list_in_bulk(Worker *worker) {
    Walk *walk = worker->walk;
    if (walk->distrusts_bulk) {
        return false;
    }
    Listing listing = {0};
    int error = read_listing(walk, worker->descriptor, &listing);
    if (error && error != EACCES && error != EPERM && error != ENOENT && error != ECANCELED) {
        distrust(walk, error == EBADMSG ? "its reply was malformed" : "the call failed");
    }
    bool usable = !error && holds_up(worker, &listing);
    for (size_t at = 0; usable && at < COUNT(listing.entries, Listed); at++) {
        const Listed *entry = &ITEMS(listing.entries, Listed)[at];
        visit_entry(worker, entry->name, entry->is_folder, entry->has_status ? &entry->status : NULL);
    }
    if (usable) {
        listing_record.bulk_folders++;
    } else {
        lseek(worker->descriptor, 0, SEEK_SET);
    }
    buffer_free(&listing.entries);
    arena_free(&listing.names);
    return usable;
}

#endif
