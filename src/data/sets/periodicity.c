#include "data/sets/periodicity.h"

#include "data/values/axes.h"

enum { PROBED_VALUES = 1 << 19, FEWEST_PROBES = 8, SHORTEST_AXIS = 4 };

// The ends meet if the step from one to the other is at most this many times that between
// neighbours, and nearer to that than to the step between distant cells.
static const double VISIBLE_JUMP = 1.5;
static const double LEAST_CORRELATION = 0.05; // below which neighbours are like distant cells

// Sums of squared differences between slices across one axis.
typedef struct {
    double neighbours, distant, ends;
} Steps;

static double squared_gap(const float *a, const float *b, size_t count) {
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += (a[i] - b[i]) * (a[i] - b[i]);
    return sum;
}

// `first` holds the start of the axis and `last` its end. They are [lines][extent][stride].
static void add_steps(Steps *steps, const float *first, const float *last, const SampleForm *form,
                      int axis) {
    const size_t extent = form->extent[axis];
    size_t stride = form->channels;
    for (int later = axis + 1; later < form->axes; later++)
        stride *= form->extent[later];
    for (size_t start = 0; start < form->features; start += extent * stride) {
        const float *line = first + start, *end = last + start + (extent - 1) * stride;
        steps->neighbours += squared_gap(line, line + stride, stride) / 2;
        steps->neighbours += squared_gap(end, end - stride, stride) / 2;
        steps->distant += squared_gap(line, line + extent / 2 * stride, stride);
        steps->ends += squared_gap(line, end, stride);
    }
}

static Status read_encoded(float *sample, char *stored, const Codec *codec, const Dataset *dataset,
                           size_t index) {
    TRY(dataset_fetch(dataset, stored, (Range){index, 1}));
    codec_encode_stored(sample, codec, stored, dataset->type, 0);
    return OK;
}

static Status wraps_round(bool *answer, const Codec *codec, const Dataset *dataset, int axis) {
    SCOPED_POOL(scratch);
    const SampleForm *form = &codec->form;
    const size_t probes =
        min_size(dataset->usable_count, max_size(FEWEST_PROBES, PROBED_VALUES / form->features));
    char *stored;
    float *first, *last;
    Steps steps = {0};
    TRY(POOL_ALLOC(&scratch, &stored, dataset->sample_bytes));
    TRY(POOL_ALLOC(&scratch, &first, form->features));
    TRY(POOL_ALLOC(&scratch, &last, form->features));
    for (size_t i = 0; i < probes; i++) {
        const size_t index =
            dataset_spread_index(dataset, i, probes, min_size(probes, FEWEST_PROBES));
        const PieceRow row = cutting_row(&dataset->source->cutting, index, axis);
        TRY(read_encoded(first, stored, codec, dataset, row.first));
        if (row.last != row.first) TRY(read_encoded(last, stored, codec, dataset, row.last));
        add_steps(&steps, first, row.last != row.first ? last : first, form, axis);
    }
    *answer = steps.neighbours < (1 - LEAST_CORRELATION) * steps.distant &&
              steps.ends <= VISIBLE_JUMP * steps.neighbours &&
              steps.ends < (steps.neighbours + steps.distant) / 2;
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
