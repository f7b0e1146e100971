/* This file opens and lists folders, with a fast path for Linux and plain POSIX elsewhere. */
#include "walk.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#ifdef WALK_LINUX
#include <sys/syscall.h>
#include <sys/vfs.h>
#elif defined(__APPLE__)
#include <sys/mount.h>
#endif

#if defined(WALK_LINUX)
ListingRecord listing_record = {.call = "getdents64"};
#elif defined(WALK_BULK)
ListingRecord listing_record = {.call = "getattrlistbulk"};
#else
ListingRecord listing_record = {.call = "readdir"};
#endif

static const int OPEN_FLAGS = O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC;

static bool is_self_or_parent(const char *name) {
    return name[0] == '.' && (name[1] == '\0' || (name[1] == '.' && name[2] == '\0'));
}

/* Opens one component at a time from the nearest open ancestor, so that no path is too long and no
 * link is followed. The descriptor stays the worker's. Returns -1 with errno set on failure. */
int open_folder(Worker *worker, const Folder *folder) {
    worker->descent.size = 0;
    while (folder && worker->open[folder->depth % OPEN_LEVELS].folder != folder) {
        APPEND(worker->descent, folder);
        folder = folder->parent;
    }
    if (worker->descent.failed) {
        errno = ENOMEM;
        return -1;
    }
    int descriptor = folder ? worker->open[folder->depth % OPEN_LEVELS].descriptor : AT_FDCWD;
    for (size_t left = COUNT(worker->descent, Folder *); left > 0; left--) {
        folder = ITEMS(worker->descent, const Folder *)[left - 1];
        descriptor = openat(descriptor, folder->name, OPEN_FLAGS);
        if (descriptor < 0) {
            return -1;
        }
        size_t level = folder->depth % OPEN_LEVELS;
        if (worker->open[level].folder) {
            close(worker->open[level].descriptor);
        }
        worker->open[level].folder = folder;
        worker->open[level].descriptor = descriptor;
    }
    return descriptor;
}

void end_thread(Worker *worker) {
    for (size_t level = 0; level < OPEN_LEVELS; level++) {
        if (worker->open[level].folder) {
            close(worker->open[level].descriptor);
        }
    }
}

/* Returns an errno, or 0. */
int examine_root(Walk *walk) {
    int descriptor = open(walk->root.name, OPEN_FLAGS);
    if (descriptor < 0) {
        return errno;
    }
    struct stat status = {0};
    int error = fstat(descriptor, &status) ? errno : 0;
    walk->device = status.st_dev;
#ifdef WALK_LINUX
    enum { EXT4_MAGIC = 0xEF53 };
    struct statfs volume;
    walk->marks_last_entry = fstatfs(descriptor, &volume) == 0 && volume.f_type == EXT4_MAGIC;
#elif defined(__APPLE__)
    /* What a file server does with getattrlistbulk is no part of its manual page. */
    struct statfs volume;
    walk->distrusts_bulk = fstatfs(descriptor, &volume) != 0 || !(volume.f_flags & MNT_LOCAL);
#endif
    close(descriptor);
    return error;
}

#ifdef WALK_LINUX

/* Threads that share a descriptor table contend on it. The private one starts empty, or it would
 * hold the daemon's sockets open. Where the call is missing, sharing is merely slower.
 * ThreadSanitizer knows of only one table, and would take equal numbers for one descriptor. */
void begin_thread(const WalkPlan *plan) {
    if (plan->niceness) {
        setpriority(PRIO_PROCESS, 0, getpriority(PRIO_PROCESS, 0) + plan->niceness);
    }
#if defined(SYS_close_range) && !defined(__SANITIZE_THREAD__)
    enum { UNSHARE = 2 };
    syscall(SYS_close_range, STDERR_FILENO + 1, ~0U, UNSHARE);
#endif
}

/* Calls visit_entry for each name in the worker's folder. Returns an errno, or 0. */
int list_folder(Worker *worker) {
    _Alignas(struct dirent64) char batch[32 * 1024];
    while (!worker->walk->cancelled) {
        long size = syscall(SYS_getdents64, worker->descriptor, batch, sizeof batch);
        if (size <= 0) {
            return size ? errno : 0;
        }
        const struct dirent64 *entry = NULL;
        for (long offset = 0; offset < size; offset += entry->d_reclen) {
            entry = (const void *)(batch + offset);
            if (!is_self_or_parent(entry->d_name)) {
                visit_entry(worker, entry->d_name, entry->d_type == DT_DIR, NULL);
            }
        }
        /* ext4 gives its last entry this offset, which saves the call that would return nothing. */
        if (worker->walk->marks_last_entry && entry->d_off == INT64_MAX) {
            return 0;
        }
    }
    return ECANCELED;
}

#else

void begin_thread(const WalkPlan *plan) {
    (void)plan;
#ifdef IOPOL_TYPE_VFS_MATERIALIZE_DATALESS_FILES
    /* Listing a cloud placeholder would otherwise download it. */
    setiopolicy_np(IOPOL_TYPE_VFS_MATERIALIZE_DATALESS_FILES, IOPOL_SCOPE_THREAD,
                   IOPOL_MATERIALIZE_DATALESS_FILES_OFF);
#endif
}

int list_folder(Worker *worker) {
#ifdef WALK_BULK
    if (list_in_bulk(worker)) {
        return 0;
    }
#endif
    int copy = fcntl(worker->descriptor, F_DUPFD_CLOEXEC, 0); /* closedir takes its descriptor along. */
    if (copy < 0) {
        return errno;
    }
    DIR *listing = fdopendir(copy);
    if (!listing) {
        int error = errno;
        close(copy);
        return error;
    }
    int error = ECANCELED;
    while (!worker->walk->cancelled) {
        errno = 0;
        const struct dirent *entry = readdir(listing);
        if (!entry) {
            error = errno;
            break;
        }
        if (!is_self_or_parent(entry->d_name)) {
            visit_entry(worker, entry->d_name, entry->d_type == DT_DIR, NULL);
        }
    }
    closedir(listing);
    return error;
}

#endif
