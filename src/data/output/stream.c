// Every rank formats its own samples, and rank 0 writes them all.
#include <string.h>
#include <xxhash.h>

#include "base/files.h"
#include "comm/comm.h"
#include "data/output/sink.h"
#include "data/text.h"

enum { CHECKED_BYTES = 1 << 20 };

typedef struct {
    const StreamFormat *format;
    double *stored; // one sample
    Draft *draft;   // this and the hash are on rank 0
    XXH3_state_t *hash;
} Stream;

static void free_hash(void *hash) {
    (void)XXH3_freeState(hash);
}

static Status start_hash(Pool *pool, XXH3_state_t **hash) {
    *hash = XXH3_createState();
    TRY(pool_adopt(pool, *hash, free_hash));
    return XXH3_64bits_reset(*hash) == XXH_OK ? OK : FAIL("out of memory");
}

static Status append(const Stream *stream, const char *bytes, size_t length) {
    (void)XXH3_64bits_update(stream->hash, bytes, length); // fails only for a NULL state
    if (fwrite(bytes, 1, length, stream->draft->stream) == length) return OK;
    return FAIL_ERRNO("cannot write %s", stream->draft->path);
}

static Status open_streams(Pool *pool, Output *output) {
    for (Part *part = output->parts; part < output->parts + output->part_count; part++) {
        Stream *stream;
        TRY(POOL_ALLOC(pool, &stream, 1));
        TRY(POOL_ALLOC(pool, &stream->stored, part->codec->value_count));
        stream->format = path_has_extension(part->path, ".npy") ? &npy_stream : &csv_stream;
        part->state = stream;
        if (comm_rank() != 0) continue;
        TextBuilder *builder;
        const char *header;
        TRY(draft_open(pool, &stream->draft, part->path));
        TRY(start_hash(pool, &stream->hash));
        TRY(text_start(pool, &builder));
        stream->format->print_header(builder->stream, part, output->count);
        TRY(text_finish(&header, builder));
        TRY(append(stream, header, builder->length));
    }
    return OK;
}

static Status write_part(const Part *part, const double *values, size_t count) {
    const Stream *stream = part->state;
    SCOPED_POOL(scratch);
    TextBuilder *builder;
    const char *bytes;
    TRY(text_start(&scratch, &builder));
    for (size_t i = 0; i < count; i++)
        stream->format->print_sample(builder->stream, part, values + i * part->codec->value_count,
                                     stream->stored);
    TRY(text_finish(&bytes, builder));

    const size_t ranks = comm_size();
    size_t *lengths, longest = 1;
    char *all;
    TRY(POOL_ALLOC(&scratch, &lengths, ranks));
    lengths[comm_rank()] = builder->length;
    TRY(comm_gather_shares(lengths, ranks, sizeof *lengths));
    for (size_t rank = 0; rank < ranks; rank++)
        longest = max_size(longest, lengths[rank]);
    TRY(POOL_ALLOC(&scratch, &all, ranks * longest));
    memcpy(all + comm_rank() * longest, bytes, builder->length);
    TRY(comm_gather_shares(all, ranks, longest));
    for (size_t rank = 0; comm_rank() == 0 && rank < ranks; rank++)
        TRY(append(stream, all + rank * longest, lengths[rank]));
    return OK;
}

static Status write_streams(Output *output, const double *const *values, Range rows) {
    for (size_t i = 0; i < output->part_count; i++)
        TRY(write_part(&output->parts[i], values[i], rows.count));
    return OK;
}

static Status verify(const Stream *stream) {
    SCOPED_POOL(scratch);
    XXH3_state_t *hash;
    FILE *file;
    char *buffer;
    if (fflush(stream->draft->stream) != 0)
        return FAIL_ERRNO("cannot write %s", stream->draft->path);
    TRY(start_hash(&scratch, &hash));
    TRY(POOL_ALLOC(&scratch, &buffer, CHECKED_BYTES));
    TRY(file_open(&scratch, &file, stream->draft->draft_name, "rbe"));
    for (size_t length; (length = fread(buffer, 1, CHECKED_BYTES, file));)
        (void)XXH3_64bits_update(hash, buffer, length);
    if (XXH3_64bits_digest(hash) == XXH3_64bits_digest(stream->hash)) return OK;
    return FAIL("%s does not read back as it was written; is the disk full?", stream->draft->path);
}

// The samples come last, so that their labels are there when they are.
static Status commit_streams(Output *output) {
    for (size_t i = 0; comm_rank() == 0 && i < output->part_count; i++)
        TRY(verify(output->parts[i].state));
    for (size_t i = output->part_count; comm_rank() == 0 && i-- > 0;)
        TRY(draft_commit(((Stream *)output->parts[i].state)->draft));
    return OK;
}

const Sink stream_sink = {open_streams, write_streams, commit_streams};
