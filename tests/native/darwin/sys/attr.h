/* The few names of macOS's <sys/attr.h> that the stand-ins beside this folder serve. */
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef uint32_t attrgroup_t;

struct attrlist {
    uint16_t bitmapcount, reserved;
    attrgroup_t commonattr, volattr, dirattr, fileattr, forkattr;
};

typedef struct {
    attrgroup_t commonattr, volattr, dirattr, fileattr, forkattr;
} attribute_set_t;

typedef struct {
    int32_t attr_dataoffset;
    uint32_t attr_length;
} attrreference_t;

#define ATTR_BIT_MAP_COUNT 5
#define ATTR_CMN_NAME (1U << 0)
#define ATTR_CMN_OBJTYPE (1U << 3)
#define ATTR_CMN_MODTIME (1U << 10)
#define ATTR_CMN_OWNERID (1U << 15)
#define ATTR_CMN_FILEID (1U << 25)
#define ATTR_CMN_ERROR (1U << 29)
#define ATTR_CMN_RETURNED_ATTRS (1U << 31)
#define ATTR_FILE_LINKCOUNT (1U << 0)
#define ATTR_FILE_ALLOCSIZE (1U << 2)
#define ATTR_FILE_DATALENGTH (1U << 9)

int getattrlistbulk(int descriptor, void *wanted, void *buffer, size_t size, uint64_t options);
