#include "data/sets/totals_fit.h"

#include <string.h>

#include "nn/extent.h"

// Means are equal if they differ by less than this share of what single values do. That allows for
// data that was stored as float32, or printed with six digits.
static const double TOLERANCE = 1e-4;
static const double FAINTEST_MEAN = 1e-9; // amount, which stands for an empty block
enum { FEWEST_SAMPLES = 4, MOST_BLOCK_SAMPLES = 256 };

// Values that crowd at the top of their range, as spins, masks and phase fields do, have a bound
// there. Scaling them to a total would carry them past it, so their totals are left to the
// networks.
static Status crowd_at_top(bool *answer, const Excerpt *excerpt, size_t channel, size_t channels) {
    SCOPED_POOL(scratch);
    const double top_part = 0.02; // of the way down to the mean, which a long tail hardly moves
    const double crowded_share = 0.02, crowd_by_chance = 4;
    const size_t count = excerpt->codec->value_count;
    double *values, mean = 0, high = -INFINITY, at_top = 0;
    const double all = (double)excerpt->count * (double)count / (double)channels;
    TRY(POOL_ALLOC(&scratch, &values, count));
    for (size_t sample = 0; sample < excerpt->count; sample++) {
        excerpt_values(values, excerpt, sample);
        for (size_t i = channel; i < count; i += channels) {
            mean += values[i] / all;
            if (values[i] > high) high = values[i];
        }
    }
    for (size_t sample = 0; sample < excerpt->count; sample++) {
        excerpt_values(values, excerpt, sample);
        for (size_t i = channel; i < count; i += channels)
            if (values[i] >= high - top_part * (high - mean)) at_top++;
    }
    *answer = at_top > crowd_by_chance + crowded_share * all;
    return OK;
}

Status totals_are_constant(bool *answers, double *means, const Excerpt *excerpt, size_t channels) {
    SCOPED_POOL(scratch);
    const size_t count = excerpt->codec->value_count, cells = count / channels;
    double *first, *values, *largest_change, *usual_change;
    TRY(POOL_ALLOC(&scratch, &first, count));
    TRY(POOL_ALLOC(&scratch, &values, count));
    TRY(POOL_ALLOC(&scratch, &largest_change, channels));
    TRY(POOL_ALLOC(&scratch, &usual_change, channels));
    excerpt_values(first, excerpt, 0);
    memset(means, 0, channels * sizeof *means);
    for (size_t sample = 0; sample < excerpt->count; sample++) {
        excerpt_values(values, excerpt, sample);
        for (size_t channel = 0; channel < channels; channel++) {
            double total = 0, change = 0;
            for (size_t i = channel; i < count; i += channels) {
                total += values[i];
                change += values[i] - first[i];
                usual_change[channel] += fabs(values[i] - first[i]);
            }
            means[channel] += total / (double)cells / (double)excerpt->count;
            largest_change[channel] = fmax(largest_change[channel], fabs(change));
        }
    }
    for (size_t channel = 0; channel < channels; channel++) {
        bool has_bound = false;
        const bool is_constant =
            excerpt->count >= FEWEST_SAMPLES &&
            largest_change[channel] < TOLERANCE * usual_change[channel] / (double)excerpt->count;
        if (is_constant) TRY(crowd_at_top(&has_bound, excerpt, channel, channels));
        answers[channel] = is_constant && !has_bound;
    }
    return OK;
}

static double range_of(const Transform *transform) {
    return transform->high - transform->low;
}

static Status fit_constant(Total *totals, const Codec *codec, const Excerpt *excerpt) {
    SCOPED_POOL(scratch);
    const size_t channels = amount_channels(&codec->form);
    bool *is_constant;
    double *means;
    TRY(POOL_ALLOC(&scratch, &is_constant, channels));
    TRY(POOL_ALLOC(&scratch, &means, channels));
    TRY(totals_are_constant(is_constant, means, excerpt, channels));
    for (size_t channel = 0; channel < channels; channel++) {
        const Transform *transform = &codec->transforms[channel];
        if (is_constant[channel])
            totals[channel] =
                (Total){TOTAL_CONSTANT,
                        .offset = log((means[channel] - transform->low) / range_of(transform))};
    }
    return OK;
}

// How far a channel of the field is from the means of the blocks, and from their sums.
typedef struct {
    double from_means, from_sums, usual_amount;
} Misfit;

static Status measure_misfits(Misfit *misfits, const Codec *codec, const Excerpt *excerpt) {
    SCOPED_POOL(scratch);
    const SampleForm *form = &codec->form;
    const size_t channels = form->channels, samples = min_size(excerpt->count, MOST_BLOCK_SAMPLES);
    const Extent fine = extent_of(grid_of_form(form), channels);
    const Extent coarse = extent_of(grid_of_field(form), channels);
    const double cells = (double)extent_points(fine) / (double)extent_points(coarse);
    double *values, *given, *sums;
    TRY(POOL_ALLOC(&scratch, &values, form->features));
    TRY(POOL_ALLOC(&scratch, &given, form->field.features));
    TRY(POOL_ALLOC(&scratch, &sums, form->field.features));
    for (size_t i = 0; i < samples; i++) {
        const size_t sample = i * excerpt->count / samples;
        excerpt_values(values, excerpt, sample);
        TRY(dataset_read_paired(excerpt->dataset, given, (Range){excerpt->indices[sample], 1}));
        memset(sums, 0, form->field.features * sizeof *sums);
        for (size_t point = 0; point < extent_points(fine); point++)
            for (size_t c = 0; c < channels; c++)
                sums[coarse_point_of(fine, coarse, point) * channels + c] +=
                    values[point * channels + c];
        for (size_t block = 0; block < extent_points(coarse); block++)
            for (size_t c = 0; c < channels; c++) {
                const size_t k = block * channels + c;
                const double mean = sums[k] / cells;
                misfits[c].from_means += fabs(given[k] - mean);
                misfits[c].from_sums += fabs(given[k] / cells - mean);
                misfits[c].usual_amount += mean - codec->transforms[c].low;
            }
    }
    return OK;
}

// Makes the field's encoded value a straight line in the level. `ratio` is the field over the mean.
static Total put_on_levels(Transform *field, const Transform *sample, double ratio) {
    const double origin = ratio * sample->low, unit = ratio * range_of(sample);
    const double highest = log((field->high - origin) / unit);
    const double lowest = log(fmax((field->low - origin) / unit, FAINTEST_MEAN));
    const double spreads_in_range = 6, spread = fmax(highest - lowest, 1) / spreads_in_range;
    *field = (Transform){CURVE_LOG,  origin,     unit,        .centre = (highest + lowest) / 2,
                         1 / spread, field->low, field->high, .least = FAINTEST_MEAN};
    return (Total){TOTAL_GIVEN, spread, field->centre};
}

static Status fit_given(Total *totals, Codec *codec, const Excerpt *excerpt) {
    SCOPED_POOL(scratch);
    const SampleForm *form = &codec->form;
    Codec *field = codec->condition.field;
    const double cells = (double)form->features / (double)form->field.features;
    Misfit *misfits;
    if (field->transform_count != form->channels || form->field.channels != form->channels ||
        cells == 1)
        return OK;
    TRY(POOL_ALLOC(&scratch, &misfits, form->channels));
    TRY(measure_misfits(misfits, codec, excerpt));
    for (size_t c = 0; c < form->channels; c++) {
        const Misfit misfit = misfits[c];
        const bool adds_up =
            fmin(misfit.from_means, misfit.from_sums) < TOLERANCE * misfit.usual_amount;
        bool has_bound = false;
        if (adds_up) TRY(crowd_at_top(&has_bound, excerpt, c, form->channels));
        if (adds_up && !has_bound)
            totals[c] = put_on_levels(&field->transforms[c], &codec->transforms[c],
                                      misfit.from_means <= misfit.from_sums ? 1 : cells);
    }
    return OK;
}

Status totals_fit_exact(Total *totals, Codec *codec, const Excerpt *excerpt) {
    if (codec->condition.field) TRY(fit_given(totals, codec, excerpt));
    // Block means settle the whole as well, and leave no room for one level over all the blocks.
    return has_total(&codec->form, TOTAL_GIVEN) ? OK : fit_constant(totals, codec, excerpt);
}
