// A temporary file that the ranks of a node share. It has no name, so it goes when they end.
#pragma once

#include "base/pool.h"

typedef struct NodeFile NodeFile;

// Collective, and fails on all ranks or on none. The file is in $TMPDIR, or in /var/tmp if that is
// not set or is itself held in memory. All its room is reserved.
Status node_file_create(Pool *pool, NodeFile **file, size_t bytes);

Status node_file_write(const NodeFile *file, const void *in, size_t offset, size_t bytes);
Status node_file_read(const NodeFile *file, void *out, size_t offset, size_t bytes);

// A hint that these bytes will be read soon.
void node_file_expect(const NodeFile *file, size_t offset, size_t bytes);
