#include "data/formats/csv_records.h"

#include <csv.h>
#include <errno.h>
#include <iconv.h>
#include <string.h>

#include "data/cell.h"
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

static Status next_chunk(Pool *pool, TextStream *stream, char **chunk, size_t *length) {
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
    char delimiter, line_end;
    bool is_between_records;
    size_t line, record_line;

    Field *fields;
    size_t count;
    char *texts; // of the fields, one after another
    size_t used, capacity;
    bool has_content, ends_quoted;
} Reader;

static Status fail_long_field(const Reader *reader) {
    return FAIL("line %zu: a field is past the limit of %d bytes; is a quote left open?",
                reader->record_line, MAX_FIELD_BYTES);
}

static Status fail_many_fields(const Reader *reader) {
    return FAIL("line %zu has more than %d fields, which is the limit", reader->record_line,
                MAX_COLUMNS);
}

static inline Field trimmed(const char *text, size_t length) {
    for (; length && (*text == ' ' || *text == '\t'); length--)
        text++;
    while (length && (text[length - 1] == ' ' || text[length - 1] == '\t'))
        length--;
    return (Field){text, length};
}

static Status end_record(Reader *reader) {
    const Record record = {reader->fields, reader->count, reader->record_line};
    const bool is_visited = reader->has_content && reader->wanted;
    reader->count = reader->used = reader->has_content = 0;
    reader->record_line = reader->line + 1;
    reader->wanted -= is_visited;
    return is_visited ? reader->visit(reader->context, &record) : OK;
}

static Status keep_field(Reader *reader, Field field) {
    if (field.length > MAX_FIELD_BYTES) return fail_long_field(reader);
    if (reader->count == MAX_COLUMNS) return fail_many_fields(reader);
    const size_t needed = reader->used + field.length + CELL_PADDING;
    if (needed > reader->capacity)
        TRY(POOL_GROW(reader->pool, &reader->texts, &reader->capacity, needed));
    memcpy(reader->texts + reader->used, field.text, field.length);
    reader->used += field.length;
    reader->texts[reader->used++] = '\0';
    reader->fields[reader->count++] = field;
    reader->has_content |= field.length > 0;
    return OK;
}

// `text` is NULL for a field that is empty and not quoted.
static void on_field(void *text, size_t length, void *state) {
    Reader *reader = state;
    if (reader->status != OK || !reader->wanted || (!text && reader->delimiter == ' ')) return;
    reader->ends_quoted = text;
    reader->status = keep_field(reader, trimmed(text ? text : "", length));
}

static void on_record(int terminator, void *state) {
    Reader *reader = state;
    const char *text = reader->texts;
    for (size_t i = 0; i < reader->count; text += reader->fields[i++].length + 1)
        reader->fields[i].text = text;
    reader->has_content |= reader->count == 1 && reader->ends_quoted; // "" is a lone missing value
    reader->is_between_records = terminator == reader->line_end;
    if (reader->status == OK) reader->status = end_record(reader);
}

static Status parse_with_library(Reader *reader, const char *text, size_t length) {
    reader->is_between_records = false;
    if (csv_parse(&reader->parser, text, length, on_field, on_record, reader) != length)
        return FAIL("line %zu: %s", reader->line, csv_strerror(csv_error(&reader->parser)));
    TRY(reader->status);
    const bool is_too_long = csv_get_buffer_size(&reader->parser) > MAX_FIELD_BYTES + PARSER_GROWTH;
    return is_too_long ? fail_long_field(reader) : OK;
}

// A line without quotes needs no parser. Cutting it where it lies halves the time for most files.
static Status cut_plain_line(Reader *reader, char *text, char *end) {
    const char delimiter = reader->delimiter;
    size_t count = 0, filled = 0;
    for (*end = delimiter; text <= end; count++) {
        char *stop = rawmemchr(text, delimiter);
        if (count == MAX_COLUMNS) return fail_many_fields(reader);
        const Field field = reader->fields[count] = trimmed(text, stop - text);
        text[field.text - text + field.length] = '\0';
        filled += field.length;
        text = stop + 1;
    }
    reader->count = count;
    reader->has_content = filled > 0;
    return end_record(reader);
}

// Line by line, so as to know which line a record is on. The chunk ends with a zero.
static Status parse_chunk(Reader *reader, char *chunk, size_t length) {
    if (!reader->line_end)
        reader->line_end =
            !memchr(chunk, '\n', length) && memchr(chunk, '\r', length) ? '\r' : '\n';
    for (char *const chunk_end = chunk + length; chunk < chunk_end && reader->wanted;) {
        char *end = strchrnul(chunk, reader->line_end), *special = chunk + strcspn(chunk, "\"\r\n");
        const bool is_whole = end < chunk_end;
        if (is_whole && !*end)
            return FAIL("line %zu has a zero byte, which text does not", reader->line);
        const bool is_plain = special == end || (special == end - 1 && *special == '\r');
        if (is_whole && is_plain && reader->is_between_records && reader->delimiter != ' ')
            TRY(cut_plain_line(reader, chunk, special));
        else
            TRY(parse_with_library(reader, chunk, end - chunk + is_whole));
        reader->line += is_whole;
        chunk = end + is_whole;
    }
    return OK;
}

static void free_parser(void *parser) {
    csv_free(parser);
}

Status csv_visit(const char *path, char delimiter, size_t most, RecordVisitor *visit,
                 void *context) {
    Reader reader = {.visit = visit,
                     .context = context,
                     .wanted = most,
                     .delimiter = delimiter,
                     .is_between_records = true,
                     .line = 1,
                     .record_line = 1};
    SCOPED_POOL(scratch);
    TextStream stream = {0};
    reader.pool = &scratch;
    TRY(binary_open(&scratch, &stream.file, path));
    TRY(POOL_ALLOC(&scratch, &stream.raw, CHUNK + CELL_PADDING));
    TRY(POOL_ALLOC(&scratch, &reader.fields, MAX_COLUMNS));
    if (csv_init(&reader.parser, CSV_EMPTY_IS_NULL | CSV_REPALL_NL) != 0)
        return FAIL("cannot start the CSV parser");
    TRY(pool_adopt(&scratch, &reader.parser, free_parser));
    csv_set_delim(&reader.parser, delimiter);
    csv_set_blk_size(&reader.parser, PARSER_GROWTH);

    for (size_t length = 1; length && reader.wanted;) {
        char *chunk;
        TRY(next_chunk(&scratch, &stream, &chunk, &length));
        chunk[length] = '\0';
        TRY(parse_chunk(&reader, chunk, length));
    }
    // Strict only now: a quote inside a field, as in 5" pipe, is just a character.
    if (csv_set_opts(&reader.parser, CSV_EMPTY_IS_NULL | CSV_STRICT | CSV_STRICT_FINI) != 0 ||
        (reader.wanted && csv_fini(&reader.parser, on_field, on_record, &reader) != 0))
        return FAIL("line %zu: a quote is never closed", reader.record_line);
    return reader.status;
}
