#include "base/text_file.h"

#include <iconv.h>
#include <stdint.h>
#include <string.h>

#include "base/files.h"

enum { LARGEST_FILE = 1 << 20 };

static Status fail_as_binary(const char *path) {
    return FAIL_USAGE("%s is not a text file of under 1 MB", path);
}

// By the byte-order mark, or else by the zeros of the first character, which is taken to be ASCII.
// NULL for text with single bytes.
static const char *find_wide_encoding(const char *bytes, size_t length) {
    if (length < 4) return NULL;
    const bool is_little_endian = memcmp(bytes, "\xFF\xFE", 2) == 0 || (bytes[0] && !bytes[1]);
    if (is_little_endian) return bytes[2] || bytes[3] ? "UTF-16LE" : "UTF-32LE";
    if (!bytes[0] && !bytes[1]) return "UTF-32BE";
    return memcmp(bytes, "\xFE\xFF", 2) == 0 || !bytes[0] ? "UTF-16BE" : NULL;
}

static void close_converter(void *converter) {
    (void)iconv_close(converter);
}

static Status convert_to_utf8(Pool *pool, char **text, size_t *length, const char *encoding,
                              const char *path) {
    iconv_t converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)converter == -1) return FAIL_ERRNO("cannot convert %s from %s", path, encoding);
    TRY(pool_adopt(pool, converter, close_converter));
    char *in = *text;
    size_t left = *length, room = 2 * *length; // two bytes become three at most
    TRY(POOL_ALLOC(pool, text, room + 1));
    char *out = *text;
    if (iconv(converter, &in, &left, &out, &room) == (size_t)-1) return fail_as_binary(path);
    *length = out - *text;
    return OK;
}

static void unify_line_ends(char *text) {
    char *out = text;
    for (const char *in = text; *in; in++) {
        if (in[0] != '\r')
            *out++ = in[0];
        else if (in[1] != '\n')
            *out++ = '\n';
    }
    *out = '\0';
}

Status text_file_read(Pool *pool, const char **text, const char *path) {
    static const char byte_order_mark[] = "\xEF\xBB\xBF";
    SCOPED_POOL(scratch);
    char *bytes;
    FILE *file;
    TRY(POOL_ALLOC(&scratch, &bytes, LARGEST_FILE + 1));
    TRY(file_open(&scratch, &file, path, "rbe"));
    size_t length = fread(bytes, 1, LARGEST_FILE, file);
    if (ferror(file)) return FAIL_ERRNO("cannot read %s", path);
    if (length == LARGEST_FILE) return fail_as_binary(path);

    const char *encoding = find_wide_encoding(bytes, length);
    if (encoding) TRY(convert_to_utf8(&scratch, &bytes, &length, encoding, path));
    if (strlen(bytes) != length) return fail_as_binary(path);
    if (strncmp(bytes, byte_order_mark, strlen(byte_order_mark)) == 0)
        bytes += strlen(byte_order_mark);
    unify_line_ends(bytes);
    return pool_format(pool, text, "%s", bytes);
}
