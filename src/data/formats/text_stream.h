// A text file, which may be gzipped, as chunks of bytes: without its byte-order mark, and turned
// from UTF-16 into UTF-8.
#pragma once

#include "base/pool.h"

typedef struct TextStream TextStream;

// `size` is how many bytes of the file go into a chunk.
Status text_stream_open(Pool *pool, TextStream **stream, const char *path, size_t size);

// The length is 0 at the end. A chunk may be changed, ends with a zero, and has CELL_PADDING.
Status text_stream_next(TextStream *stream, char **chunk, size_t *length);
