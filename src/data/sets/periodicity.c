#include "data/sets/periodicity.h"

#include "data/values/axes.h"
#include "data/values/seam.h"

enum { PROBED_VALUES = 1 << 19, FEWEST_PROBES = 8, SHORTEST_AXIS = 4 };

static const double LEAST_CORRELATION = 0.05; // below which neighbours are like distant cells

static Status read_encoded(float *sample, char *stored, const Codec *codec, const Dataset *dataset,
                           size_t index) {
    TRY(dataset_fetch(dataset, stored, (Range){index, 1}));
    codec_encode_stored(sample, codec, stored, dataset->type, 0);
    return OK;
}

// The ends meet if the step between them is more like that between neighbours than distant cells.
static Status wraps_round(bool *answer, const Codec *codec, const Dataset *dataset, int axis) {
    SCOPED_POOL(scratch);
    const SampleForm *form = &codec->form;
    const size_t probes =
        min_size(dataset->usable_count, max_size(FEWEST_PROBES, PROBED_VALUES / form->features));
    char *stored;
    float *first, *last;
    Seam seam = {0};
    TRY(POOL_ALLOC(&scratch, &stored, dataset->sample_bytes));
    TRY(POOL_ALLOC(&scratch, &first, form->features));
    TRY(POOL_ALLOC(&scratch, &last, form->features));
    for (size_t i = 0; i < probes; i++) {
        const size_t index =
            dataset_spread_index(dataset, i, probes, min_size(probes, FEWEST_PROBES));
        const PieceRow row = cutting_row(&dataset->source->cutting, index, axis);
        TRY(read_encoded(first, stored, codec, dataset, row.first));
        if (row.last != row.first) TRY(read_encoded(last, stored, codec, dataset, row.last));
        seam_add(&seam, first, row.last != row.first ? last : first, form, axis);
    }
    *answer = seam.beside < (1 - LEAST_CORRELATION) * seam.distant &&
              seam.across <= VISIBLE_JUMP * seam.beside &&
              seam.across < (seam.beside + seam.distant) / 2;
    return OK;
}

Status periodicity_find(Codec *codec, const Dataset *dataset, const char *option) {
    SampleForm *form = &codec->form;
    if (option) return status_in(axes_parse(form->is_periodic, option, form->axes), "--periodic");
    // A plain background makes the edges of pictures alike.
    if (form->kind != DATA_FIELDS || form->masked) return OK;
    for (int axis = 0; axis < form->axes; axis++)
        if (form->extent[axis] >= SHORTEST_AXIS && !codec->window)
            TRY(wraps_round(&form->is_periodic[MAX_AXES - form->axes + axis], codec, dataset,
                            axis));
    return OK;
}
