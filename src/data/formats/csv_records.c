#include "data/formats/csv_records.h"

#include <stdint.h>
#include <string.h>

#include "data/formats/csv_parser.h"
#include "data/formats/text_stream.h"
#include "data/values/cell.h"
#include "kernel/threads.h"

enum { STRETCH_BYTES = 1 << 16, STRETCHES_PER_THREAD = 4, MOST_STRETCHES = 32 };

// Whole lines, read on the guess that they start a record and bring nothing new.
typedef struct {
    char *text;
    size_t length;
    // These serve round after round, since fresh memory is slow. A failure releases them.
    Pool pool;
    Parser *ahead;
    char *copy;
    size_t capacity;
} Stretch;

typedef struct {
    Parser *parser;
    Stretch stretches[MOST_STRETCHES];
} Round;

static void release_stretches(void *round) {
    for (size_t i = 0; i < MOST_STRETCHES; i++)
        pool_release(&((Round *)round)->stretches[i].pool);
}

static Status try_stretch(Stretch *stretch, const Parser *parser) {
    const Visitor own = {parser->visitor.visit, .context = NULL};
    Pool *pool = &stretch->pool;
    if (!stretch->ahead)
        TRY(parser_create(pool, &stretch->ahead, parser->delimiter, SIZE_MAX, own));
    Parser *ahead = stretch->ahead;
    ahead->line_end = parser->line_end;
    ahead->line = 0;
    TRY(parser->visitor.ahead->start(pool, &ahead->visitor.context, parser->visitor.context));
    TRY(POOL_GROW(pool, &stretch->copy, &stretch->capacity, stretch->length + CELL_PADDING));
    return parser_feed(ahead, memcpy(stretch->copy, stretch->text, stretch->length),
                       stretch->length);
}

// A real fault shows again when the stretch is read in its turn.
static Status read_stretch(void *context, size_t index) {
    Round *round = context;
    Stretch *stretch = &round->stretches[index];
    if (try_stretch(stretch, round->parser) == OK && stretch->ahead->is_between_records) return OK;
    pool_release(&stretch->pool);
    *stretch = (Stretch){stretch->text, .length = stretch->length};
    return OK;
}

static Status take_stretch(Parser *parser, const Stretch *stretch) {
    const Visitor *visitor = &parser->visitor;
    bool accepted = false;
    if (stretch->ahead && parser->is_between_records)
        TRY(visitor->ahead->offer(&accepted, visitor->context, stretch->ahead->visitor.context));
    if (!accepted) return parser_feed(parser, stretch->text, stretch->length);
    parser->line += stretch->ahead->line;
    parser->record_line = parser->line;
    return OK;
}

// The start of the first line after `from`, or else `end`.
static char *next_line(char *from, char *end, char line_end) {
    char *found = memchr(from, line_end, end - from);
    return found ? found + 1 : end;
}

static Status feed_with_threads(Round *round, char *chunk, size_t length) {
    Parser *parser = round->parser;
    char *const end = chunk + length, *last = memrchr(chunk, parser->line_end, length);
    char *at = next_line(chunk, end, parser->line_end);
    TRY(parser_feed(parser, chunk, at - chunk));
    size_t count = 0;
    while (last && at <= last && count < MOST_STRETCHES) {
        Stretch *stretch = &round->stretches[count++];
        stretch->text = at;
        at = next_line(at + min_size(STRETCH_BYTES, last - at), end, parser->line_end);
        stretch->length = at - stretch->text;
    }
    TRY(threads_run(count, read_stretch, round));
    for (size_t i = 0; i < count; i++)
        TRY(take_stretch(parser, &round->stretches[i]));
    return parser_feed(parser, at, end - at);
}

Status csv_visit(const char *path, char delimiter, size_t most, Visitor visitor) {
    const size_t threads = visitor.ahead && most == SIZE_MAX ? omp_get_max_threads() : 1;
    const size_t stretches = min_size(threads * STRETCHES_PER_THREAD, MOST_STRETCHES);
    SCOPED_POOL(scratch);
    TextStream *stream;
    Round *round;
    TRY(text_stream_open(&scratch, &stream, path, stretches * STRETCH_BYTES));
    TRY(POOL_ALLOC(&scratch, &round, 1));
    TRY(pool_adopt(&scratch, round, release_stretches));
    TRY(parser_create(&scratch, &round->parser, delimiter, most, visitor));
    Parser *parser = round->parser;
    for (size_t length = 1; length && parser->wanted;) {
        char *chunk;
        TRY(text_stream_next(stream, &chunk, &length));
        if (!parser->line_end)
            parser->line_end =
                !memchr(chunk, '\n', length) && memchr(chunk, '\r', length) ? '\r' : '\n';
        TRY(threads > 1 ? feed_with_threads(round, chunk, length)
                        : parser_feed(parser, chunk, length));
    }
    return parser_finish(parser);
}
