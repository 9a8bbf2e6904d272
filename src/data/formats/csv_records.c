#include "data/formats/csv_records.h"

#include <csv.h>
#include <errno.h>
#include <iconv.h>
#include <string.h>

#include "data/formats/binary_file.h"

enum { CHUNK = 1 << 18, PARSER_GROWTH = 1 << 14 };

// A file as chunks of bytes, without its byte-order mark and turned from UTF-16 into UTF-8.
typedef struct {
    BinaryFile *file;
    iconv_t converter; // NULL unless it is UTF-16
    char *raw, *converted;
    size_t left_over; // raw bytes of a character that the chunk cut in two
    bool has_started;
} TextStream;

static void close_converter(void *converter) {
    (void)iconv_close(converter);
}

static Status next_chunk(Pool *pool, TextStream *stream, const char **chunk, size_t *length) {
    TRY(binary_read_next(stream->file, stream->raw + stream->left_over, length,
                         CHUNK - stream->left_over));
    *chunk = stream->raw;
    if (!stream->has_started && *length >= 3) {
        if (memcmp(*chunk, "\xEF\xBB\xBF", 3) == 0) *chunk += 3, *length -= 3;
        if (memcmp(*chunk, "\xFF\xFE", 2) == 0 || memcmp(*chunk, "\xFE\xFF", 2) == 0) {
            stream->converter = iconv_open("UTF-8", "UTF-16");
            if ((intptr_t)stream->converter == -1) return FAIL_ERRNO("cannot convert UTF-16");
            TRY(pool_adopt(pool, stream->converter, close_converter));
            TRY(POOL_ALLOC(pool, &stream->converted, 2 * (size_t)CHUNK));
        }
    }
    stream->has_started = true;
    if (!stream->converter || *length == 0) return OK;
    char *in = stream->raw, *out = stream->converted;
    size_t room = 2 * (size_t)CHUNK;
    stream->left_over += *length;
    if (iconv(stream->converter, &in, &stream->left_over, &out, &room) == (size_t)-1 &&
        errno != EINVAL)
        return FAIL("it starts as UTF-16, but is not");
    memmove(stream->raw, in, stream->left_over);
    *chunk = stream->converted;
    *length = out - stream->converted;
    return OK;
}

typedef struct {
    Pool *pool;
    struct csv_parser parser;
    RecordVisitor *visit;
    void *context;
    size_t wanted; // records
    Status status;
    char line_end;
    size_t line, record_line;

    Field *fields;
    size_t count;
    char *texts; // of the fields, one after another
    size_t used, capacity;
    bool has_content;
} Reader;

static Status fail_long_field(const Reader *reader) {
    return FAIL("line %zu: a field is past the limit of %d bytes; is a quote left open?",
                reader->record_line, MAX_FIELD_BYTES);
}

static Status keep_field(Reader *reader, const char *text, size_t length) {
    if (length > MAX_FIELD_BYTES) return fail_long_field(reader);
    if (reader->count == MAX_COLUMNS)
        return FAIL("line %zu has more than %d fields, which is the limit", reader->record_line,
                    MAX_COLUMNS);
    if (reader->used + length >= reader->capacity)
        TRY(POOL_GROW(reader->pool, &reader->texts, &reader->capacity, reader->used + length + 1));
    for (; length && *text == ' '; length--) // libcsv trims only outside quotes
        text++;
    while (length && text[length - 1] == ' ')
        length--;
    memcpy(reader->texts + reader->used, text, length);
    reader->used += length;
    reader->texts[reader->used++] = '\0';
    reader->fields[reader->count++].length = length;
    reader->has_content |= length > 0;
    return OK;
}

// `text` is NULL for a field that is empty and not quoted.
static void on_field(void *text, size_t length, void *state) {
    Reader *reader = state;
    if (reader->status != OK || !reader->wanted || (!text && reader->parser.delim_char == ' '))
        return;
    reader->has_content |= text && reader->count == 0; // "" is how a lone missing value is written
    reader->status = keep_field(reader, text ? text : "", length);
}

static void on_record(int terminator, void *state) {
    (void)terminator;
    Reader *reader = state;
    const bool is_blank =
        !reader->has_content || (reader->count > 1 && reader->used == reader->count);
    if (reader->status == OK && reader->wanted && !is_blank) {
        const char *text = reader->texts;
        for (size_t i = 0; i < reader->count; text += reader->fields[i++].length + 1)
            reader->fields[i].text = text;
        const Record record = {reader->fields, reader->count, reader->record_line};
        reader->status = reader->visit(reader->context, &record);
        reader->wanted--;
    }
    reader->count = reader->used = reader->has_content = 0;
    reader->record_line = reader->line + 1;
}

// Line by line, so as to know which line a record is on.
static Status parse_chunk(Reader *reader, const char *chunk, size_t length) {
    if (!reader->line_end)
        reader->line_end =
            !memchr(chunk, '\n', length) && memchr(chunk, '\r', length) ? '\r' : '\n';
    if (memchr(chunk, '\0', length))
        return FAIL("it has a zero byte after line %zu, so it is not text", reader->line);
    while (length && reader->wanted) {
        const char *end = memchr(chunk, reader->line_end, length);
        const size_t taken = end ? (size_t)(end - chunk) + 1 : length;
        if (csv_parse(&reader->parser, chunk, taken, on_field, on_record, reader) != taken)
            return FAIL("line %zu: %s", reader->line, csv_strerror(csv_error(&reader->parser)));
        TRY(reader->status);
        if (csv_get_buffer_size(&reader->parser) > MAX_FIELD_BYTES + PARSER_GROWTH)
            return fail_long_field(reader);
        reader->line += end != NULL;
        chunk += taken;
        length -= taken;
    }
    return OK;
}

static void free_parser(void *parser) {
    csv_free(parser);
}

Status csv_visit(const char *path, char delimiter, size_t most, RecordVisitor *visit,
                 void *context) {
    Reader reader = {
        .visit = visit, .context = context, .wanted = most, .line = 1, .record_line = 1};
    SCOPED_POOL(scratch);
    TextStream stream = {0};
    reader.pool = &scratch;
    TRY(binary_open(&scratch, &stream.file, path));
    TRY(POOL_ALLOC(&scratch, &stream.raw, CHUNK));
    TRY(POOL_ALLOC(&scratch, &reader.fields, MAX_COLUMNS));
    if (csv_init(&reader.parser, CSV_EMPTY_IS_NULL | CSV_REPALL_NL) != 0)
        return FAIL("cannot start the CSV parser");
    TRY(pool_adopt(&scratch, &reader.parser, free_parser));
    csv_set_delim(&reader.parser, delimiter);
    csv_set_blk_size(&reader.parser, PARSER_GROWTH);

    for (size_t length = 1; length && reader.wanted;) {
        const char *chunk;
        TRY(next_chunk(&scratch, &stream, &chunk, &length));
        TRY(parse_chunk(&reader, chunk, length));
    }
    // Strict only now: a quote inside a field, as in 5" pipe, is just a character.
    if (csv_set_opts(&reader.parser, CSV_EMPTY_IS_NULL | CSV_STRICT | CSV_STRICT_FINI) != 0 ||
        (reader.wanted && csv_fini(&reader.parser, on_field, on_record, &reader) != 0))
        return FAIL("line %zu: a quote is never closed", reader.record_line);
    return reader.status;
}
