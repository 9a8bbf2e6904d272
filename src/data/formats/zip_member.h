// One array of a NumPy .npz file, which is a zip archive of .npy files.
#pragma once

#include <stdint.h>

#include "data/formats/format.h"

typedef struct ZipMember ZipMember;

bool zip_holds_arrays(const char *path);

// Without a name, the archive must hold just one array.
Status zip_member_open(Pool *pool, ZipMember **member, const char *path, const char *name);

uint64_t zip_member_size(const ZipMember *member); // unpacked
bool zip_member_is_compressed(const ZipMember *member);

// Fails unless all the bytes are there.
Status zip_member_read(ZipMember *member, void *out, uint64_t offset, size_t bytes);

extern const Format npz_format;
