// A hash of what the system knows about some files. While it stays the same, so do their contents.
#pragma once

#include <stdint.h>

enum { NO_STAMP = 0 }; // the system cannot vouch for the files

// `part` says which part of the files is read, such as a dataset's name.
uint64_t stamp_start(const char *part);

void stamp_add_file(uint64_t *stamp, const char *path);
