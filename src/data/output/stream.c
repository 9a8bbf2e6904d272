// Every rank formats its own samples, and rank 0 writes them all.
#include "base/file_hash.h"
#include "base/files.h"
#include "comm/comm.h"
#include "data/output/side_file.h"
#include "data/output/sink.h"
#include "data/values/text.h"
#include "kernel/threads.h"

enum { PIECES = 16 };

typedef struct {
    const StreamFormat *format;
    Draft *draft; // this and the hash are on rank 0
    XXH3_state_t *hash;
} Stream;

static Status append(const Stream *stream, const char *bytes, size_t length) {
    (void)XXH3_64bits_update(stream->hash, bytes, length); // fails only for a NULL state
    if (fwrite(bytes, 1, length, stream->draft->stream) == length) return OK;
    return FAIL_ERRNO("cannot write %s", stream->draft->path);
}

static Status open_streams(Pool *pool, Output *output) {
    for (Part *part = output->parts; part < output->parts + output->part_count; part++) {
        Stream *stream;
        TRY(POOL_ALLOC(pool, &stream, 1));
        stream->format = path_has_extension(part->path, ".npy") ? &npy_stream : &csv_stream;
        part->state = stream;
        if (comm_rank() != 0) continue;
        TextBuilder *builder;
        const char *header;
        TRY(draft_open(pool, &stream->draft, part->path));
        TRY(hash_start(pool, &stream->hash));
        TRY(text_start(pool, &builder));
        stream->format->print_header(builder->stream, part, output->count);
        TRY(text_finish(&header, builder));
        TRY(append(stream, header, builder->length));
    }
    return OK;
}

// This rank's samples of a round, which its threads format in pieces.
typedef struct {
    Pool *pool;
    const Part *part;
    const double *values;
    size_t count;
    const char *bytes[PIECES];
    size_t lengths[PIECES];
} Round;

static Status format_piece(void *context, size_t piece) {
    Round *round = context;
    const Part *part = round->part;
    const Stream *stream = part->state;
    const Range rows = range_part(round->count, piece, PIECES);
    SCOPED_POOL(scratch);
    double *stored;
    TextBuilder *builder;
    TRY(POOL_ALLOC(&scratch, &stored, part->codec->value_count));
    TRY(text_start(round->pool, &builder));
    for (size_t i = rows.first; i < range_end(rows); i++)
        stream->format->print_sample(builder->stream, part,
                                     round->values + i * part->codec->value_count, stored);
    TRY(text_finish(&round->bytes[piece], builder));
    round->lengths[piece] = builder->length;
    return OK;
}

static Status write_part(const Part *part, const double *values, size_t count) {
    SCOPED_POOL(pieces);
    Round round = {&pieces, part, values, .count = count};
    TRY(threads_run(PIECES, format_piece, &round));
    for (int rank = 0; rank < comm_size(); rank++)
        for (size_t piece = 0; piece < PIECES; piece++) {
            SCOPED_POOL(scratch);
            const char *bytes = round.bytes[piece];
            size_t length = round.lengths[piece];
            TRY(comm_pass_to_first(&scratch, &bytes, &length, rank));
            if (comm_rank() == 0) TRY(append(part->state, bytes, length));
        }
    return OK;
}

static Status write_streams(Output *output, const double *const *values, Range rows) {
    for (size_t i = 0; i < output->part_count; i++)
        TRY(write_part(&output->parts[i], values[i], rows.count));
    return OK;
}

static Status verify(const Stream *stream) {
    const Draft *draft = stream->draft;
    uint64_t hash;
    if (fflush(draft->stream) != 0) return FAIL_ERRNO("cannot write %s", draft->path);
    TRY(file_hash(&hash, draft->draft_name));
    if (hash == XXH3_64bits_digest(stream->hash)) return OK;
    return FAIL("%s does not read back as it was written; is the disk full?", draft->path);
}

// The samples come last, so that their labels are there when they are.
static Status commit_streams(Output *output) {
    if (comm_rank() != 0) return OK;
    const Part *samples = &output->parts[0], *labels = &output->parts[1];
    for (size_t i = 0; i < output->part_count; i++)
        TRY(verify(output->parts[i].state));
    if (labels->path) {
        TRY(draft_commit(((Stream *)labels->state)->draft));
        TRY(side_file_claim(labels->path, samples->path));
    }
    return draft_commit(((Stream *)samples->state)->draft);
}

const Sink stream_sink = {open_streams, write_streams, commit_streams};
