#include "data/sets/traits_fit.h"

#include "data/encoding/codec_totals.h"
#include "data/sets/quantiles_fit.h"
#include "data/sets/totals_fit.h"
#include "data/sets/trend_fit.h"
#include "data/spectrum/filter_fit.h"
#include "nn/ops/physical.h"

// A trend in each cell needs enough samples that it shows none of them.
enum { FEWEST_FOR_EACH_CELL = 64, SHORTEST_STATIONARY_AXIS = 8, MOST_FILTERED_CHANNELS = 16 };

// The share of the variance that may lie between places, beyond what chance gives.
static const double STATIONARY_WITHIN = 0.01;
// Flat features are parts of a total if none is most of it, and a condition explains most of it.
static const double LARGEST_PART = 0.5, UNEXPLAINED_SPREAD = 0.3;

static Status spread_of(double *spread, const SampleForm *form, const Excerpt *excerpt,
                        const float *values) {
    SCOPED_POOL(scratch);
    Regression regression;
    FittedTrend trend;
    TRY(regression_create(&scratch, &regression, form, excerpt->conditions, excerpt->count));
    TRY(trend_fit(&scratch, &trend, &regression, (Quantities){values, 1, .count = 1}));
    *spread = trend_usual_spread(&trend, &regression, 0);
    return OK;
}

static Status condition_sets_total(bool *answer, const Excerpt *excerpt) {
    SCOPED_POOL(scratch);
    const SampleForm *form = &excerpt->codec->form, unconditional = {.features = 1};
    double *values, *shares, given, plain;
    float *logarithms;
    *answer = false;
    TRY(POOL_ALLOC(&scratch, &values, form->features));
    TRY(POOL_ALLOC(&scratch, &shares, form->features));
    TRY(POOL_ALLOC(&scratch, &logarithms, excerpt->count));
    for (size_t sample = 0; sample < excerpt->count; sample++) {
        double total = 0;
        excerpt_values(values, excerpt, sample);
        for (size_t i = 0; i < form->features; i++) {
            if (!(values[i] >= 0)) return OK;
            total += values[i];
        }
        // A few empty samples, such as particles that missed, are taken to be like their neighbour.
        logarithms[sample] = total > 0 ? (float)log(total) : logarithms[max_size(sample, 1) - 1];
        for (size_t i = 0; total > 0 && i < form->features; i++)
            if ((shares[i] += values[i] / total) > LARGEST_PART * (double)excerpt->count) return OK;
    }
    TRY(spread_of(&given, form, excerpt, logarithms));
    TRY(spread_of(&plain, &unconditional, excerpt, logarithms));
    *answer = given < UNEXPLAINED_SPREAD * plain;
    return OK;
}

Status features_share_total(bool *answer, const Excerpt *excerpt) {
    const SampleForm *form = &excerpt->codec->form;
    double mean;
    TRY(totals_are_constant(answer, &mean, excerpt, 1));
    if (*answer || form->kind != DATA_FIELDS || !condition_width(form)) return OK;
    return condition_sets_total(answer, excerpt);
}

// Of one channel's values, and of their squares about the mean.
typedef enum { OF_VALUE, OF_SQUARE } Moment;

// The share of the variance that lies between the cells' means. By chance it is 1 / count.
static Status variance_between_cells(double *share, const float *samples, size_t count, Cells cells,
                                     Moment moment) {
    SCOPED_POOL(scratch);
    const double all = (double)(count * cells.cells);
    double *sums, centre = 0, mean = 0, square = 0, between = 0;
    TRY(POOL_ALLOC(&scratch, &sums, cells.cells));
    for (size_t i = 0; i < count * cells.cells; i++)
        centre += samples[i * cells.channels] / all;
    for (size_t sample = 0; sample < count; sample++)
        for (size_t cell = 0; cell < cells.cells; cell++) {
            const double offset = samples[(sample * cells.cells + cell) * cells.channels] - centre;
            const double x = moment == OF_SQUARE ? offset * offset : offset;
            sums[cell] += x;
            mean += x;
            square += x * x;
        }
    mean /= all;
    for (size_t cell = 0; cell < cells.cells; cell++)
        between += pow(sums[cell] / (double)count - mean, 2) / (double)cells.cells;
    const double variance = square / all - mean * mean;
    *share = variance > 0 ? between / variance : 0;
    return OK;
}

static Status find_stationary(bool *answer, const SampleForm *form, const float *samples,
                              size_t count) {
    const Cells cells = {form->features / form->channels, form->channels, NULL};
    const double chance = 3 / (double)count;
    *answer = form->axes > 0 && !form->masked;
    if (form->is_piece) return OK; // pieces come from anywhere
    for (int axis = 0; axis < form->axes; axis++)
        *answer &= form->extent[axis] >= SHORTEST_STATIONARY_AXIS;
    for (size_t channel = 0; channel < form->channels; channel++)
        for (Moment moment = OF_VALUE; *answer && moment <= OF_SQUARE; moment++) {
            double share;
            TRY(variance_between_cells(&share, samples + channel, count, cells, moment));
            *answer = share < STATIONARY_WITHIN + chance;
        }
    return OK;
}

// Several channels' totals would have to be drawn together, so those are left to the networks.
static Status fit_sums(Pool *pool, FieldTraits *traits, const SampleForm *form,
                       const Regression *regression, const float *samples) {
    SCOPED_POOL(scratch);
    const size_t count = sums_count(form);
    float *sums, *levels, *workspace;
    TRY(POOL_ALLOC(&scratch, &sums, regression->rows * count));
    TRY(POOL_ALLOC(&scratch, &levels, regression->rows));
    TRY(POOL_ALLOC(&scratch, &workspace, form->features));
    for (size_t row = 0; row < regression->rows; row++) {
        sums_measure(sums + row * count, workspace, form, samples + row * form->features);
        levels[row] = sums[row * count];
    }
    TRY(trend_fit(pool, &traits->trends[OF_SUMS], regression,
                  (Quantities){sums, 1, .count = count}));
    if (has_exact_total(form) || amount_channels(form) > 1 ||
        regression->rows < FEWEST_FOR_EACH_CELL)
        return OK;
    traits->totals->kind = TOTAL_DRAWN;
    TRY(trend_fit(pool, &traits->trends[OF_TOTALS], regression,
                  (Quantities){levels, 1, .count = 1}));
    return quantiles_fit(pool, &traits->trends[OF_QUANTILES], &traits->trends[OF_TOTALS],
                         regression, levels);
}

// Values that crowd at an end of their range, which is -1 to 1, have a bound there.
static bool has_wall(const float *values, size_t count) {
    const float near_end = 0.98f, crowd = 0.005f;
    size_t near = 0;
    for (size_t i = 0; i < count; i++)
        if (fabsf(values[i]) > near_end) near++;
    return (float)near > crowd * (float)count;
}

static bool has_only_amounts(const Codec *codec) {
    for (size_t i = 0; i < codec->transform_count; i++)
        if (codec->transforms[i].low < 0) return false;
    return codec->form.traits->scales != NULL;
}

Status traits_fit(Pool *pool, Codec *codec, const Excerpt *excerpt) {
    SCOPED_POOL(scratch);
    SampleForm *form = &codec->form, labelled = *form;
    FieldTraits *traits;
    Regression regression;
    float *samples;
    TRY(POOL_ALLOC(pool, &traits, 1));
    form->traits = traits;
    TRY(codec_find_amounts(pool, traits, codec));
    if (traits->scales) TRY(totals_fit_exact(traits->totals, codec, excerpt));
    TRY(excerpt_encode(&scratch, &samples, excerpt));
    TRY(find_stationary(&traits->is_stationary, form, samples, excerpt->count));

    labelled.field.features = 0; // a trend is in the classes and numbers alone
    TRY(regression_create(&scratch, &regression, &labelled, excerpt->conditions, excerpt->count));
    traits->basis = regression.basis;
    const bool is_for_each_cell = !traits->is_stationary && excerpt->count >= FEWEST_FOR_EACH_CELL;
    const size_t count = is_for_each_cell ? form->features : form->channels;
    TRY(trend_fit(pool, &traits->trends[OF_VALUES], &regression,
                  (Quantities){samples, form->features / count, count, .share_a_unit = true}));
    if (!traits->is_stationary)
        return has_only_amounts(codec) ? fit_sums(pool, traits, form, &regression, samples) : OK;
    if (form->channels > MOST_FILTERED_CHANNELS) return OK;
    TRY(filters_fit(pool, traits, form, samples, excerpt->count));
    traits->has_open_ends = traits->colouring.taps && !codec->is_whole &&
                            !has_wall(samples, excerpt->count * form->features);
    return OK;
}
