/* getattrlistbulk on Linux, as its manual page describes it. BULK_FAULT names a way in which it misbehaves.
 */
#define _GNU_SOURCE
#include <sys/attr.h>

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { LONGEST_ENTRY = 512 };

static bool has_fault(const char *name) {
    const char *fault = getenv("BULK_FAULT");
    return fault && strcmp(fault, name) == 0;
}

static uint32_t type_of(mode_t mode) {
    return S_ISREG(mode) ? 1 : S_ISDIR(mode) ? 2 : S_ISLNK(mode) ? 5 : 7;
}

#define PACK(group, attribute, Type, value)                                                                  \
    if (offered.group & (attribute)) {                                                                       \
        Type copy = value;                                                                                   \
        at = mempcpy(at, &copy, sizeof copy);                                                                \
    }

/* Returns the length of the entry. */
static uint32_t pack_entry(int descriptor, const char *name, const struct attrlist *wanted, char *start) {
    struct stat status = {0};
    uint32_t error = fstatat(descriptor, name, &status, AT_SYMLINK_NOFOLLOW) ? errno : 0;
    if (has_fault("entry-errors") && S_ISREG(status.st_mode) && status.st_ino % 3 == 0) {
        error = EIO;
    }
    attribute_set_t offered = {.commonattr = wanted->commonattr & ~ATTR_CMN_ERROR};
    if (error) {
        offered.commonattr = wanted->commonattr & (ATTR_CMN_RETURNED_ATTRS | ATTR_CMN_ERROR | ATTR_CMN_NAME);
    } else if (!S_ISDIR(status.st_mode)) {
        offered.fileattr = wanted->fileattr;
    }
    if (has_fault("fewer-attributes")) {
        offered.commonattr &= ~ATTR_CMN_OWNERID;
        offered.fileattr &= ~ATTR_FILE_ALLOCSIZE;
    }
    char *at = mempcpy(start + sizeof(uint32_t), &offered, sizeof offered);
    PACK(commonattr, ATTR_CMN_ERROR, uint32_t, error)
    char *reference = at;
    at += sizeof(attrreference_t);
    PACK(commonattr, ATTR_CMN_OBJTYPE, uint32_t, type_of(status.st_mode))
    PACK(commonattr, ATTR_CMN_MODTIME, struct timespec, status.st_mtim)
    PACK(commonattr, ATTR_CMN_OWNERID, uid_t, status.st_uid)
    PACK(commonattr, ATTR_CMN_FILEID, uint64_t, status.st_ino)
    PACK(fileattr, ATTR_FILE_LINKCOUNT, uint32_t, status.st_nlink)
    PACK(fileattr, ATTR_FILE_ALLOCSIZE, off_t, status.st_blocks * 512 + (has_fault("sizes") ? 4096 : 0))
    PACK(fileattr, ATTR_FILE_DATALENGTH, off_t, status.st_size)
    attrreference_t named = {has_fault("name-offset") ? 100000 : at - reference, strlen(name) + 1};
    memcpy(reference, &named, sizeof named);
    at = mempcpy(at, name, named.attr_length);
    uint32_t length = (at - start + 7) & ~7;
    uint32_t told = has_fault("length") ? UINT32_MAX : length;
    memcpy(start, &told, sizeof told);
    return length;
}

int getattrlistbulk(int descriptor, void *attributes, void *buffer, size_t size, uint64_t options) {
    const struct attrlist *wanted = attributes;
    attrgroup_t required = ATTR_CMN_NAME | ATTR_CMN_RETURNED_ATTRS;
    if (wanted->bitmapcount != ATTR_BIT_MAP_COUNT || (wanted->commonattr & required) != required || options) {
        return errno = EINVAL, -1;
    }
    if (has_fault("unsupported") || (has_fault("midway") && lseek(descriptor, 0, SEEK_CUR) != 0)) {
        return errno = ENOTSUP, -1;
    }
    if (faccessat(descriptor, ".", X_OK, AT_EACCESS) != 0) {
        return -1;
    }
    /* A Linux entry is at least 24 bytes, so the reply to this many always fits. */
    _Alignas(struct dirent64) char names[1024];
    if (size < sizeof names / 24 * LONGEST_ENTRY) {
        return errno = ERANGE, -1;
    }
    int count = 0;
    for (char *at = buffer; count == 0;) {
        long filled = syscall(SYS_getdents64, descriptor, names, sizeof names);
        if (filled <= 0) {
            return filled;
        }
        const struct dirent64 *entry = NULL;
        for (long offset = 0; offset < filled; offset += entry->d_reclen) {
            entry = (const void *)(names + offset);
            bool is_dots = strcmp(entry->d_name, ".") == 0 || strcmp(entry->d_name, "..") == 0;
            if (!is_dots && !(has_fault("names") && entry->d_type == DT_DIR)) {
                at += pack_entry(descriptor, entry->d_name, wanted, at);
                count++;
            }
        }
    }
    return count;
}
