#include "metric/summaries/array_plan.h"

#include <math.h>

enum { PROBED_VALUES = 1 << 18, FEWEST_PROBES = 10, USUAL_SLABS = 8, FEWEST_SLABS = 6 };

static const double ROUNDING = 1e-5;     // of a sum of floats, as a share of the sum of their sizes
static const double CLEAR_PATTERN = 0.7; // of the difference between neighbours in a vector

const double *array_values(double *room, const SampleSet *set, size_t index) {
    const Codec *codec = set->space->codec;
    if (set->values) return set->values + index * codec->value_count;
    codec_decode(room, codec, point_at(sample_set_points(set), index), NULL, 1);
    return room;
}

// Equal slabs if some number of them fits, since the data may be made of such parts.
static Slicing slicing_of(size_t extent, size_t stride) {
    size_t slabs = min_size(extent, MOST_SLABS);
    while (slabs >= FEWEST_SLABS && extent % slabs != 0)
        slabs--;
    return (Slicing){extent, stride, extent % slabs == 0 ? slabs : USUAL_SLABS};
}

static double gap_at_lag(const double *sizes, size_t length, size_t lag) {
    double sum = 0;
    for (size_t i = lag; i < length; i++)
        sum += fabs(sizes[i] - sizes[i - lag]);
    return sum / (length - lag);
}

// A flat vector is often a grid that was stored row by row. Its typical values then repeat with the
// length of a row.
static void slice_vector(ArrayPlan *plan, const double *sizes) {
    const size_t length = plan->form->features;
    size_t period = 1;
    double least = CLEAR_PATTERN * gap_at_lag(sizes, length, 1);
    for (size_t lag = 2; lag <= MOST_SLABS && lag < length; lag++) {
        if (length % lag != 0 || !(gap_at_lag(sizes, length, lag) < least)) continue;
        least = gap_at_lag(sizes, length, lag);
        period = lag;
    }
    plan->slicings[plan->slicing_count++] = slicing_of(length / period, period);
    if (period > 1) plan->slicings[plan->slicing_count++] = slicing_of(period, 1);
}

static void slice_axes(ArrayPlan *plan) {
    size_t stride = plan->form->features;
    for (int axis = 0; axis < plan->form->axes; axis++) {
        stride /= plan->form->extent[axis];
        plan->slicings[plan->slicing_count++] = slicing_of(plan->form->extent[axis], stride);
    }
}

// Bands that grow in proportion, from one wave along the longest axis up to the finest.
static Bands growing_bands(const SampleForm *form) {
    const double longest = longest_extent(form), finest = longest / 2;
    const double growth = fmax(M_SQRT2, pow(finest, 1.0 / (MOST_SUMMARY_BANDS - 2)));
    Bands bands = {0};
    for (double waves = 1; waves <= finest && bands.count < MOST_SUMMARY_BANDS - 1;) {
        waves = fmin(fmax(waves + 1, round(waves * growth)), finest + 1);
        bands.edges[++bands.count] = (waves - 0.5) / longest;
    }
    if (bands.count && form->axes > 1) bands.edges[++bands.count] = sqrt(form->axes) / 2; // corners
    return bands;
}

// `sizes` gains the typical size of each value, on a scale that outliers do not rule.
static Status survey(ArrayPlan *plan, double *sizes, const SampleSet *probe) {
    SCOPED_POOL(scratch);
    const size_t length = plan->form->features;
    double *room, low[MOST_CHANNELS], high[MOST_CHANNELS], all_sizes = 0;
    TRY(POOL_ALLOC(&scratch, &room, length));
    for (size_t channel = 0; channel < MOST_CHANNELS; channel++)
        plan->fixed_total[channel] = low[channel] = high[channel] = NAN;
    plan->is_amount = true;
    for (size_t sample = 0; sample < probe->count; sample++) {
        const double *values = array_values(room, probe, sample);
        for (size_t i = 0; i < length; i++) {
            if (isnan(values[i])) continue;
            if (values[i] < 0) plan->is_amount = false;
            sizes[i] += sqrt(fabs(values[i]));
            all_sizes += fabs(values[i]);
        }
        ArrayFigures figures;
        measure_channel_figures(&figures, plan, values);
        for (size_t channel = 0; channel < plan->channels; channel++) {
            low[channel] = fmin(low[channel], figures.channels[channel].total);
            high[channel] = fmax(high[channel], figures.channels[channel].total);
        }
    }
    plan->total_slack = ROUNDING * all_sizes / probe->count;
    for (size_t channel = 0; channel < plan->channels; channel++)
        if (high[channel] - low[channel] <= plan->total_slack)
            plan->fixed_total[channel] = (low[channel] + high[channel]) / 2;
    return OK;
}

Status array_plan_create(Pool *pool, ArrayPlan *plan, const SampleSet *real) {
    SCOPED_POOL(scratch);
    const SampleForm *form = &real->space->codec->form;
    const SampleSet probe =
        sample_set_part(real, 0, max_size(FEWEST_PROBES, PROBED_VALUES / form->features));
    double *sizes;
    *plan = (ArrayPlan){form, .channels = form->axes ? min_size(form->channels, MOST_CHANNELS) : 1};
    TRY(POOL_ALLOC(&scratch, &sizes, form->features));
    TRY(survey(plan, sizes, &probe));
    if (form->kind == DATA_POINTS) return OK;
    if (!form->axes) {
        slice_vector(plan, sizes);
        return OK;
    }
    slice_axes(plan);
    plan->bands = growing_bands(form);
    return periodogram_create(pool, &plan->periodogram, sample_set_points(real), form);
}
