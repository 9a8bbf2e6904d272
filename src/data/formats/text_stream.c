#include "data/formats/text_stream.h"

#include <errno.h>
#include <iconv.h>
#include <string.h>

#include "data/formats/binary_file.h"
#include "data/values/cell.h"

enum { UTF8_GROWTH = 2 }; // two bytes of UTF-16 take at most three in UTF-8

struct TextStream {
    Pool *pool;
    size_t size;
    BinaryFile *file;
    iconv_t converter; // NULL unless it is UTF-16
    char *raw, *converted;
    size_t left_over; // raw bytes of a character that the chunk cut in two
    bool has_started;
};

static void close_converter(void *converter) {
    (void)iconv_close(converter);
}

// A byte-order mark says that the text is UTF-16, or is stepped over.
static Status take_mark(TextStream *stream, char **chunk, size_t *length) {
    static const char utf8_mark[] = "\xEF\xBB\xBF";
    const size_t mark_bytes = strlen(utf8_mark);
    if (*length < mark_bytes) return OK;
    if (memcmp(*chunk, utf8_mark, mark_bytes) == 0) {
        *chunk += mark_bytes;
        *length -= mark_bytes;
        return OK;
    }
    if (memcmp(*chunk, "\xFF\xFE", 2) != 0 && memcmp(*chunk, "\xFE\xFF", 2) != 0) return OK;
    stream->converter = iconv_open("UTF-8", "UTF-16");
    if ((intptr_t)stream->converter == -1) return FAIL_ERRNO("cannot convert UTF-16");
    TRY(pool_adopt(stream->pool, stream->converter, close_converter));
    return POOL_ALLOC(stream->pool, &stream->converted, UTF8_GROWTH * stream->size + CELL_PADDING);
}

static Status convert_chunk(TextStream *stream, char **chunk, size_t *length) {
    char *in = stream->raw, *out = stream->converted;
    size_t room = UTF8_GROWTH * stream->size;
    stream->left_over += *length;
    if (iconv(stream->converter, &in, &stream->left_over, &out, &room) == (size_t)-1 &&
        errno != EINVAL)
        return FAIL("it starts as UTF-16, but is not");
    memmove(stream->raw, in, stream->left_over);
    *chunk = stream->converted;
    *length = out - stream->converted;
    return OK;
}

Status text_stream_open(Pool *pool, TextStream **stream, const char *path, size_t size) {
    TRY(POOL_ALLOC(pool, stream, 1));
    **stream = (TextStream){pool, .size = size};
    TRY(binary_open(pool, &(*stream)->file, path));
    return POOL_ALLOC(pool, &(*stream)->raw, size + CELL_PADDING);
}

Status text_stream_next(TextStream *stream, char **chunk, size_t *length) {
    TRY(binary_read_next(stream->file, stream->raw + stream->left_over, length,
                         stream->size - stream->left_over));
    *chunk = stream->raw;
    if (!stream->has_started) TRY(take_mark(stream, chunk, length));
    stream->has_started = true;
    if (stream->converter && *length) TRY(convert_chunk(stream, chunk, length));
    (*chunk)[*length] = '\0';
    return OK;
}
