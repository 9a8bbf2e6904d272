// A temporary file is written in two passes, so that no write is small. The first puts each tile's
// share of a band of rows, in one piece, into that band's place in the file. The second takes one
// band at a time and sorts its pieces into rows.
#include "data/sets/restack.h"

#include "base/log.h"
#include "comm/node.h"
#include "data/formats/storage.h"
#include "data/sets/node_file.h"

// A rank has two buffers of this size at most, and the reader may take a third.
enum { LARGEST_BUFFER = 32 << 20, BUFFERS = 3 };

typedef struct {
    Dataset *dataset;
    size_t value_bytes, buffer_values;
    size_t turn; // counts pieces of work, which the ranks of a node take in turns

    // Of the open file.
    bool is_shared; // among the ranks of the node
    Box whole;      // its rows that are in samples
    Tiling tiling;
    Shape band;
    size_t start; // of its samples among all, in bytes
} Restacking;

static bool take_turn(Restacking *job) {
    return !job->is_shared || job->turn++ % node_size() == (size_t)node_rank();
}

static Status switch_file(Restacking *job, size_t file) {
    Source *source = job->dataset->source;
    const Range samples = source->files[file].samples;
    TRY(source_switch_file(source, file));
    job->whole = array_box(&source->array);
    job->whole.along[0].count = samples.count * source->rows_per_sample;
    job->tiling = array_tiling(&source->array, job->buffer_values);
    job->start = samples.first * source->sample_bytes;
    job->band.axes = job->whole.axes;
    job->band.extent[0] = max_size(job->buffer_values / shape_values(&source->array.row_shape), 1);
    for (int axis = 1; axis < job->whole.axes; axis++)
        job->band.extent[axis] = job->whole.along[axis].count;
    return OK;
}

static bool tiles_are_whole_rows(const Restacking *job) {
    for (int axis = 1; axis < job->whole.axes; axis++)
        if (job->tiling.tile.extent[axis] < job->whole.along[axis].count) return false;
    return true;
}

// In bytes, among all the samples.
static size_t place_of(const Restacking *job, const Box *box) {
    return job->start + box_offset(&job->whole, box) * job->value_bytes;
}

// The bytes of a band that come before a piece of it, when each piece is in one run. Along each
// axis, those are the pieces that lie before it and are level with it along the earlier axes.
static size_t bytes_before_piece(const Restacking *job, const Box *band, const Box *piece) {
    const Strides strides = box_strides(band);
    size_t before = 0, level = 1;
    for (int axis = 0; axis < band->axes; axis++) {
        before +=
            level * (piece->along[axis].first - band->along[axis].first) * strides.along[axis];
        level *= piece->along[axis].count;
    }
    return before * job->value_bytes;
}

static Status write_pieces(const Restacking *job, const char *values, const Box *tile) {
    Box rows = job->whole;
    for (size_t i = 0; i < box_tile_count(tile, &job->band); i++) {
        const Box piece = box_tile(tile, &job->band, job->tiling.order, i);
        const size_t height = job->band.extent[0];
        rows.along[0] = (Range){piece.along[0].first / height * height, height};
        const Box band = box_overlap(&rows, &job->whole);
        TRY(node_file_write(job->dataset->copy,
                            values + box_offset(tile, &piece) * job->value_bytes,
                            place_of(job, &band) + bytes_before_piece(job, &band, &piece),
                            box_values(&piece) * job->value_bytes));
    }
    return OK;
}

static Status read_tiles(Restacking *job) {
    Dataset *dataset = job->dataset;
    SCOPED_POOL(scratch);
    char *values;
    TRY(POOL_ALLOC(&scratch, &values, shape_values(&job->tiling.tile) * job->value_bytes));
    for (size_t i = 0; i < box_tile_count(&job->whole, &job->tiling.tile); i++) {
        if (!take_turn(job)) continue;
        const Box tile = box_tile(&job->whole, &job->tiling.tile, job->tiling.order, i);
        const bool goes_straight_in = dataset->memory && tiles_are_whole_rows(job);
        char *out = goes_straight_in ? dataset->memory + place_of(job, &tile) : values;
        TRY(source_read_tile(dataset->source, out, &tile));
        if (!dataset->memory)
            TRY(write_pieces(job, values, &tile));
        else if (!goes_straight_in)
            box_copy(dataset->memory + place_of(job, &tile), box_strides(&job->whole), values,
                     box_strides(&tile), &tile, job->value_bytes);
    }
    return OK;
}

static Status sort_bands(Restacking *job) {
    if (tiles_are_whole_rows(job)) return OK;
    const NodeFile *copy = job->dataset->copy;
    const size_t most_bytes = shape_values(&job->band) * job->value_bytes;
    SCOPED_POOL(scratch);
    char *pieces, *rows;
    TRY(POOL_ALLOC(&scratch, &pieces, most_bytes));
    TRY(POOL_ALLOC(&scratch, &rows, most_bytes));
    for (size_t b = 0; b < box_tile_count(&job->whole, &job->band); b++) {
        if (!take_turn(job)) continue;
        const Box band = box_tile(&job->whole, &job->band, job->tiling.order, b);
        const size_t bytes = box_values(&band) * job->value_bytes;
        TRY(node_file_read(copy, pieces, place_of(job, &band), bytes));
        for (size_t i = 0; i < box_tile_count(&band, &job->tiling.tile); i++) {
            const Box piece = box_tile(&band, &job->tiling.tile, job->tiling.order, i);
            box_copy(rows + box_offset(&band, &piece) * job->value_bytes, box_strides(&band),
                     pieces + bytes_before_piece(job, &band, &piece), box_strides(&piece), &piece,
                     job->value_bytes);
        }
        TRY(node_file_write(copy, rows, place_of(job, &band), bytes));
    }
    return OK;
}

// A file that is no more than a rank's share is left to one rank, so that the others never open it.
static Status pass_over_files(Restacking *job, Status (*pass)(Restacking *)) {
    const Source *source = job->dataset->source;
    for (size_t file = 0; file < source->file_count; file++) {
        const Range samples = source->files[file].samples;
        const Range middle = {samples.first + samples.count / 2, min_size(samples.count, 1)};
        job->is_shared = samples.count > divide_up(source->count, node_size());
        if (!job->is_shared && !range_overlap(middle, node_share(source->count)).count) continue;
        TRY(switch_file(job, file));
        TRY(pass(job));
    }
    return node_barrier();
}

Status restack_if_scattered(Pool *pool, Dataset *dataset) {
    const size_t widest = min_size(WIDEST_BAND_BYTES, dataset->budget / 2);
    if (dataset->source->band_bytes <= widest) return OK;
    if (!dataset->memory) {
        const size_t bytes = dataset->stored_count * dataset->sample_bytes;
        if (node_file_create(pool, &dataset->copy, bytes) != OK) {
            log_warning("%s will be very slow to read, because it is not stored sample by sample "
                        "and %s; set TMPDIR to a disk with room, or raise --memory",
                        dataset->name, status_message());
            return OK;
        }
        log_note("%s is not stored sample by sample, so each node copies it to a temporary file of "
                 "%.0f MB",
                 dataset->name, (double)bytes / 0x1p20);
    }
    const size_t buffer_bytes = min_size(LARGEST_BUFFER, dataset->budget / BUFFERS / node_size());
    const size_t value_bytes = value_types[dataset->type].bytes;
    Restacking job = {dataset, value_bytes, .buffer_values = buffer_bytes / value_bytes};
    TRY(pass_over_files(&job, read_tiles));
    if (!dataset->memory) TRY(pass_over_files(&job, sort_bands));
    dataset->is_restacked = true;
    return OK;
}
