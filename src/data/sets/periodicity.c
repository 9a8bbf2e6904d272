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

// The mean of the slice halfway along an axis, less that of the first, over some samples.
typedef struct {
    double sum, squares, count;
} Rise;

static void rise_add(Rise *rise, const float *sample, const SampleForm *form, int axis) {
    const size_t extent = form->extent[axis];
    size_t stride = form->channels; // the sample is [lines][extent][stride]
    for (int later = axis + 1; later < form->axes; later++)
        stride *= form->extent[later];
    double mean = 0;
    for (const float *line = sample; line < sample + form->features; line += extent * stride)
        for (size_t i = 0; i < stride; i++)
            mean +=
                (line[extent / 2 * stride + i] - line[i]) * (double)extent / (double)form->features;
    *rise = (Rise){rise->sum + mean, rise->squares + mean * mean, rise->count + 1};
}

// Ends are also alike if both are faint, as a shower's are. Then the middle is always another
// thing.
static bool has_a_middle(Rise rise) {
    const double standard_errors = 5, least_share = 0.25; // of the mean square
    const double mean = rise.sum / rise.count, square = rise.squares / rise.count;
    return mean * mean > least_share * square &&
           mean * mean * (rise.count - 1) >
               standard_errors * standard_errors * (square - mean * mean);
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
    Rise rise = {0};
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
        rise_add(&rise, first, form, axis);
    }
    // Pieces come from too few boxes to tell a middle from chance.
    *answer = (form->is_piece || !has_a_middle(rise)) &&
              seam.beside < (1 - LEAST_CORRELATION) * seam.distant &&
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
