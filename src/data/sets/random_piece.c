#include "data/sets/random_piece.h"

#include "kernel/random.h"

struct PieceCutter {
    const Dataset *dataset;
    uint64_t seed;
    bool *is_for_training; // each stored piece
    char *sample, *field, *fetched;
};

Status piece_cutter_create(Pool *pool, PieceCutter **created, const Dataset *dataset,
                           uint64_t seed) {
    const size_t field_bytes = dataset->paired ? dataset->paired->sample_bytes : 0;
    TRY(POOL_ALLOC(pool, created, 1));
    PieceCutter *cutter = *created;
    *cutter = (PieceCutter){dataset, .seed = seed};
    TRY(POOL_ALLOC(pool, &cutter->is_for_training, dataset->stored_count));
    for (size_t i = 0; i < dataset_count(dataset); i++)
        cutter->is_for_training[dataset_stored_index(dataset, i)] = true;
    TRY(POOL_ALLOC(pool, &cutter->sample, dataset->sample_bytes));
    TRY(POOL_ALLOC(pool, &cutter->field, field_bytes));
    return POOL_ALLOC(pool, &cutter->fetched, max_size(dataset->sample_bytes, field_bytes));
}

// The same place in the box of any data set of the pair. It starts at a cell of the coarser one.
static Box random_region(const PieceCutter *cutter, const Dataset *dataset, uint64_t position) {
    const Dataset *data = cutter->dataset;
    const Cutting *own = &dataset->source->cutting;
    const Cutting *coarsest = &(data->paired ? data->paired : data)->source->cutting;
    Box region = box_of_shape(&own->piece);
    for (int axis = 0; axis < data->codec->form.axes; axis++) {
        const int at = cutting_stored_axis(own, axis), coarse = cutting_stored_axis(coarsest, axis);
        const size_t places = coarsest->box.extent[coarse] - coarsest->piece.extent[coarse] + 1;
        const uint64_t bits =
            random_bits((RandomStream){cutter->seed, RANDOM_CROP, axis}, position);
        region.along[at].first =
            bits % places * (own->box.extent[at] / coarsest->box.extent[coarse]);
    }
    return region;
}

static Status assemble(char *out, const PieceCutter *cutter, const Dataset *dataset, Box region,
                       const size_t *met, size_t count) {
    const size_t bytes = value_types[dataset->type].bytes;
    for (size_t i = 0; i < count; i++) {
        const Box piece = cutting_piece(&dataset->source->cutting, met[i]);
        const Box shared = box_overlap(&piece, &region);
        const char *stored = cutter->fetched;
        if (dataset->memory)
            stored = dataset->memory + met[i] * dataset->sample_bytes;
        else
            TRY(dataset_fetch(dataset, cutter->fetched, (Range){met[i], 1}));
        box_copy(out + box_offset(&region, &shared) * bytes, box_strides(&region),
                 stored + box_offset(&piece, &shared) * bytes, box_strides(&piece), &shared, bytes);
    }
    return OK;
}

Status piece_cutter_cut(PieceCutter *cutter, const void **sample, const void **field, size_t index,
                        uint64_t position) {
    const Dataset *data = cutter->dataset, *paired = data->paired;
    const Box region = random_region(cutter, data, position);
    size_t met[MOST_PIECES_MET];
    const size_t count = cutting_pieces_met(met, &data->source->cutting, index, &region);
    bool is_allowed = true;
    for (size_t i = 0; i < count; i++)
        is_allowed &= cutter->is_for_training[met[i]];
    *sample = cutter->sample;
    *field = cutter->field;
    if (!is_allowed) {
        if (paired) TRY(dataset_fetch(paired, cutter->field, (Range){index, 1}));
        return dataset_fetch(data, cutter->sample, (Range){index, 1});
    }
    if (paired)
        TRY(assemble(cutter->field, cutter, paired, random_region(cutter, paired, position), met,
                     count));
    return assemble(cutter->sample, cutter, data, region, met, count);
}
