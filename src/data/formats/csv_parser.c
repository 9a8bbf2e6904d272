#include "data/formats/csv_parser.h"

#include <endian.h>
#include <string.h>

#include "data/tables/table.h"
#include "data/values/cell.h"

enum { PARSER_GROWTH = 1 << 14 };

static Status fail_long_field(const Parser *parser) {
    return FAIL("line %zu: a field is past the limit of %d bytes; is a quote left open?",
                parser->record_line, MAX_FIELD_BYTES);
}

static Status fail_many_fields(const Parser *parser) {
    return FAIL("line %zu has more than %d fields, which is the limit", parser->record_line,
                MAX_COLUMNS);
}

static inline Field trimmed(const char *text, size_t length) {
    for (; length && (*text == ' ' || *text == '\t'); length--)
        text++;
    while (length && (text[length - 1] == ' ' || text[length - 1] == '\t'))
        length--;
    return (Field){text, length};
}

static Status end_record(Parser *parser) {
    const Record record = {parser->fields, parser->count, parser->record_line};
    const bool is_visited = parser->has_content && parser->wanted;
    parser->count = parser->used = 0;
    parser->has_content = false;
    parser->record_line = parser->line + 1;
    if (!is_visited) return OK;
    parser->wanted--;
    return parser->visitor.visit(parser->visitor.context, &record);
}

static Status keep_field(Parser *parser, Field field) {
    if (field.length > MAX_FIELD_BYTES) return fail_long_field(parser);
    if (parser->count == MAX_COLUMNS) return fail_many_fields(parser);
    const size_t needed = parser->used + field.length + CELL_PADDING;
    if (needed > parser->capacity)
        TRY(POOL_GROW(parser->pool, &parser->texts, &parser->capacity, needed));
    memcpy(parser->texts + parser->used, field.text, field.length);
    parser->used += field.length;
    parser->texts[parser->used++] = '\0';
    parser->fields[parser->count++] = field;
    parser->has_content |= field.length > 0;
    return OK;
}

// `text` is NULL for a field that is empty and not quoted.
static void on_field(void *text, size_t length, void *state) {
    Parser *parser = state;
    if (parser->status != OK || !parser->wanted || (!text && parser->delimiter == ' ')) return;
    parser->ends_quoted = text != NULL;
    parser->status = keep_field(parser, trimmed(text ? text : "", length));
}

static void on_record(int terminator, void *state) {
    Parser *parser = state;
    const char *text = parser->texts;
    for (size_t i = 0; i < parser->count; i++) {
        parser->fields[i].text = text;
        text += parser->fields[i].length + 1;
    }
    parser->has_content |= parser->count == 1 && parser->ends_quoted; // "" is a lone missing value
    parser->is_between_records = terminator == parser->line_end;
    if (parser->status == OK) parser->status = end_record(parser);
}

static Status parse_with_library(Parser *parser, const char *text, size_t length) {
    parser->is_between_records = false;
    if (csv_parse(&parser->library, text, length, on_field, on_record, parser) != length)
        return FAIL("line %zu: %s", parser->line, csv_strerror(csv_error(&parser->library)));
    TRY(parser->status);
    const bool is_too_long =
        csv_get_buffer_size(&parser->library) > MAX_FIELD_BYTES + PARSER_GROWTH;
    return is_too_long ? fail_long_field(parser) : OK;
}

// Like rawmemchr, but fields are too short to repay a call. It reads into the padding.
static inline char *find_byte(char *text, char wanted) {
    const uint64_t ones = 0x0101010101010101;
    for (uint64_t bytes;; text += sizeof bytes) {
        memcpy(&bytes, text, sizeof bytes);
        bytes = le64toh(bytes) ^ ones * (uint8_t)wanted;
        // The wanted bytes are now zero, and the first of them gets its top bit set.
        const uint64_t zeros = (bytes - ones) & ~bytes & 0x80 * ones;
        if (zeros) return text + __builtin_ctzll(zeros) / 8;
    }
}

// A line without quotes needs no parser. Cutting it where it lies halves the time for most files.
static Status cut_plain_line(Parser *parser, char *text, char *end) {
    const char delimiter = parser->delimiter;
    const bool has_blanks = memchr(text, ' ', end - text) || memchr(text, '\t', end - text);
    size_t count = 0, filled = 0;
    for (*end = delimiter; text <= end; count++) {
        char *stop = find_byte(text, delimiter);
        if (count == MAX_COLUMNS) return fail_many_fields(parser);
        Field field = {text, stop - text};
        *stop = '\0';
        if (has_blanks) {
            field = trimmed(text, field.length);
            text[field.text - text + field.length] = '\0';
        }
        parser->fields[count] = field;
        filled += field.length;
        text = stop + 1;
    }
    parser->count = count;
    parser->has_content = filled > 0;
    return end_record(parser);
}

// Line by line, so as to know which line a record is on.
Status parser_feed(Parser *parser, char *text, size_t length) {
    for (char *const text_end = text + length; text < text_end && parser->wanted;) {
        char *end = strchrnul(text, parser->line_end);
        char *special = text + strcspn(text, "\"\r\n");
        const bool is_whole = end < text_end;
        char *next = is_whole ? end + 1 : end;
        if (is_whole && !*end)
            return FAIL("line %zu has a zero byte, which text does not", parser->line);
        const bool is_plain = special == end || (special == end - 1 && *special == '\r');
        if (is_whole && is_plain && parser->is_between_records && parser->delimiter != ' ')
            TRY(cut_plain_line(parser, text, special));
        else
            TRY(parse_with_library(parser, text, next - text));
        if (is_whole) parser->line++;
        text = next;
    }
    return OK;
}

static void free_library(void *library) {
    csv_free(library);
}

Status parser_create(Pool *pool, Parser **created, char delimiter, size_t most, Visitor visitor) {
    TRY(POOL_ALLOC(pool, created, 1));
    Parser *parser = *created;
    *parser = (Parser){pool,
                       .visitor = visitor,
                       .wanted = most,
                       .delimiter = delimiter,
                       .is_between_records = true,
                       .line = 1,
                       .record_line = 1};
    TRY(POOL_ALLOC(pool, &parser->fields, MAX_COLUMNS));
    if (csv_init(&parser->library, CSV_EMPTY_IS_NULL | CSV_REPALL_NL) != 0)
        return FAIL("cannot start the CSV parser");
    csv_set_delim(&parser->library, delimiter);
    csv_set_blk_size(&parser->library, PARSER_GROWTH);
    return pool_adopt(pool, &parser->library, free_library);
}

// Strict only now: a quote inside a field, as in 5" pipe, is just a character.
Status parser_finish(Parser *parser) {
    if (csv_set_opts(&parser->library, CSV_EMPTY_IS_NULL | CSV_STRICT | CSV_STRICT_FINI) != 0 ||
        (parser->wanted && csv_fini(&parser->library, on_field, on_record, parser) != 0))
        return FAIL("line %zu: a quote is never closed", parser->record_line);
    return parser->status;
}
