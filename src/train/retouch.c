#include "train/retouch.h"

#include <math.h>
#include <string.h>

#include "comm/comm.h"
#include "data/spectrum/filter_design.h"
#include "metric/sample_set.h"
#include "nn/operation.h"
#include "nn/ops/regrade.h"
#include "train/grading.h"

// The values that are measured. Real ones are read only once, so there can be more of them.
enum {
    FAKE_VALUES = 1 << 21,
    REAL_VALUES = 1 << 23,
    FEWEST_FAKES = 32,
    FAKES_PER_REAL = 4,
    VALUES_AT_ONCE = 1 << 18
};
static const double MOST_GAIN = 2;       // in a round; more would only hide that a model is bad
static const uint64_t SEED = UINT64_MAX; // that no user's samples have

// Each correction disturbs the other, so they take turns, at first on one in so many of the fakes.
// Changing how much the mean of a sample varies also shifts all values, so a histogram must follow
// that.
typedef enum { SPECTRUM, SPECTRUM_AND_MEAN, HISTOGRAM } Correction;
static const struct {
    Correction correction;
    size_t one_in;
} rounds[] = {{HISTOGRAM, 16},        {SPECTRUM_AND_MEAN, 8}, {HISTOGRAM, 8},
              {SPECTRUM_AND_MEAN, 4}, {HISTOGRAM, 2},         {SPECTRUM, 1}};

// Of some samples, for each channel.
typedef struct {
    double *power; // [channels x points], of one sample on average
    ValueCounts *counts;
} Measures;

struct Retoucher {
    const Gan *gan;
    const Layer *filter, *regrade; // the second may be NULL
    Spectra spectra;
    FilterDesign design;
    Measures real;
    size_t fake_count;
    float *conditions; // those of real samples, for this rank's share of the fakes
};

static Status measures_create(Pool *pool, Measures *measures, const Retoucher *retoucher) {
    const size_t channels = retoucher->gan->form.channels;
    TRY(POOL_ALLOC(pool, &measures->power, channels * retoucher->spectra.points));
    return POOL_ALLOC(pool, &measures->counts, channels);
}

// Power is taken about the trend's mean under the usual condition.
static void measures_add(const Measures *measures, const Retoucher *retoucher, const float *samples,
                         size_t count, float reach) {
    const SampleForm *form = &retoucher->gan->form;
    for (size_t channel = 0; channel < form->channels; channel++) {
        spectra_add(
            measures->power + channel * retoucher->spectra.points, &retoucher->spectra,
            (ChannelOf){samples, count, channel, form->traits->trends[OF_VALUES].means[channel]});
        value_counts_add(&measures->counts[channel], reach, samples + channel,
                         count * form->features - channel, form->channels);
    }
}

static Status measures_join(const Measures *measures, const Retoucher *retoucher, size_t count) {
    const size_t channels = retoucher->gan->form.channels;
    TRY(comm_sum(measures->power, channels * retoucher->spectra.points));
    for (size_t i = 0; i < channels * retoucher->spectra.points; i++)
        measures->power[i] /= (double)count;
    return comm_sum((double *)measures->counts, channels * GRADING_BINS);
}

static Status read_reals(Retoucher *retoucher, Dataset *dataset, const size_t *indices,
                         size_t count) {
    SCOPED_POOL(scratch);
    const SampleForm *form = &retoucher->gan->form;
    const Range reals = comm_share(count), fakes = comm_share(retoucher->fake_count);
    const size_t width = condition_width(form);
    float *sample;
    TRY(POOL_ALLOC(&scratch, &sample, form->features));
    for (size_t i = reals.first; i < range_end(reals); i++) {
        TRY(dataset_read(dataset, sample, NULL, indices[i], 1));
        measures_add(&retoucher->real, retoucher, sample, 1, ENCODED_REACH);
    }
    for (size_t i = 0; width && i < fakes.count; i++)
        TRY(dataset_read(dataset, NULL, retoucher->conditions + i * width,
                         indices[(fakes.first + i) % count], 1));
    return OK;
}

static Status measure_data(Retoucher *retoucher, Dataset *dataset) {
    SCOPED_POOL(scratch);
    const SampleForm *form = &retoucher->gan->form;
    // Under a condition, the real samples are those whose conditions the fakes get.
    const size_t most = condition_width(form)
                            ? retoucher->fake_count
                            : max_size(REAL_VALUES / form->features, retoucher->fake_count);
    size_t *indices, count;
    TRY(POOL_ALLOC(&scratch, &indices, most));
    TRY(samples_pick(indices, &count, dataset, (Range){0, dataset_count(dataset)}, most,
                     (RandomStream){0, RANDOM_SUBSAMPLE, 0}));
    if (count == 0)
        return FAIL("the weights cancel in the samples that the spectrum is measured on");
    TRY(comm_agree(read_reals(retoucher, dataset, indices, count)));
    return measures_join(&retoucher->real, retoucher, count);
}

static const Layer *last_of(const Network *network, const Operation *operation) {
    for (size_t l = network->layer_count; l--;)
        if (network->layers[l].operation == operation) return &network->layers[l];
    return NULL;
}

// Far more fakes than real samples would add nothing.
static size_t count_fakes(const SampleForm *form, const Dataset *dataset) {
    const size_t useful = FAKES_PER_REAL * dataset_count(dataset);
    return max_size(min_size(FAKE_VALUES / form->features, useful), FEWEST_FAKES);
}

Status retoucher_create(Pool *pool, Retoucher **created, const Gan *gan, Dataset *dataset) {
    const SampleForm *form = &gan->form;
    const Layer *filter = last_of(&gan->generator, &retouch_op);
    *created = NULL;
    if (!filter) return OK;
    TRY(POOL_ALLOC(pool, created, 1));
    Retoucher *retoucher = *created;
    *retoucher = (Retoucher){gan, filter, last_of(&gan->generator, &regrade_op),
                             .fake_count = count_fakes(form, dataset)};
    TRY(spectra_create(pool, &retoucher->spectra, form));
    TRY(filter_design_create(pool, &retoucher->design, &retoucher->spectra,
                             &form->traits->retouching));
    TRY(measures_create(pool, &retoucher->real, retoucher));
    TRY(POOL_ALLOC(pool, &retoucher->conditions,
                   comm_share(retoucher->fake_count).count * condition_width(form)));
    return measure_data(retoucher, dataset);
}

// The first `count` fakes, as a network gives them: the generator, or the start of it.
typedef struct {
    const Gan *gan;
    Trained trained;
    size_t count;
    float reach;
} Fakes;

static Status measure_own_fakes(const Measures *measures, const Retoucher *retoucher, Fakes fakes) {
    SCOPED_POOL(scratch);
    const SampleForm *form = &retoucher->gan->form;
    const Range held = comm_share(retoucher->fake_count),
                mine = range_overlap(held, (Range){0, fakes.count});
    const size_t most = divide_up(VALUES_AT_ONCE, form->features);
    float *samples;
    TRY(POOL_ALLOC(&scratch, &samples, most * form->features));
    TRY(runners_create(&scratch, &fakes.trained.idle));
    for (Range some = {0}; range_next_piece(&some, mine, most);) {
        const float *conditions =
            retoucher->conditions + (some.first - held.first) * condition_width(form);
        TRY(infer_samples(samples, fakes.gan, fakes.trained, NULL, conditions, SEED, some));
        measures_add(measures, retoucher, samples, some.count, fakes.reach);
    }
    return OK;
}

static Status measure_fakes(Pool *pool, Measures *measures, const Retoucher *retoucher,
                            Fakes fakes) {
    TRY(measures_create(pool, measures, retoucher));
    TRY(comm_agree(measure_own_fakes(measures, retoucher, fakes)));
    return measures_join(measures, retoucher, fakes.count);
}

// NaN, from a run that has diverged, is left
// for the training loop to report.
static void correct_gains(double *gains, const double *real, const double *fake, size_t first,
                          size_t points) {
    for (size_t i = first; i < points; i++) {
        const double gain = sqrt(real[i] / fake[i]);
        gains[i] *= isnan(gain) ? 1 : fmin(fmax(gain, 1 / MOST_GAIN), MOST_GAIN);
    }
}

// `gains` [channels x points] are those of the rounds so far.
static Status correct_spectrum(double *gains, const Retoucher *retoucher, Fakes fakes,
                               Correction correction) {
    SCOPED_POOL(scratch);
    const size_t points = retoucher->spectra.points, each = retoucher->design.taps;
    float *changes = fakes.trained.statistics + retoucher->filter->statistics.first;
    const bool moves_mean = correction == SPECTRUM_AND_MEAN && retoucher->regrade &&
                            !has_exact_total(&retoucher->gan->form);
    Measures fake;
    double *taps, *work;
    TRY(POOL_ALLOC(&scratch, &taps, each));
    TRY(POOL_ALLOC(&scratch, &work, points));
    TRY(measure_fakes(&scratch, &fake, retoucher, fakes));
    for (size_t c = 0; c < retoucher->gan->form.channels; c++) {
        correct_gains(gains + c * points, retoucher->real.power + c * points,
                      fake.power + c * points, moves_mean ? 0 : 1, points);
        memcpy(work, gains + c * points, points * sizeof *work);
        filter_design_cut(taps, &retoucher->design, work);
        taps[each / 2] -= 1;
        for (size_t i = 0; i < each; i++)
            changes[c * each + i] = (float)taps[i];
    }
    return OK;
}

static Status correct_histogram(const Retoucher *retoucher, Fakes fakes) {
    SCOPED_POOL(scratch);
    const SampleForm *form = &retoucher->gan->form;
    float *moves = fakes.trained.statistics + retoucher->regrade->statistics.first;
    Gan start = *retoucher->gan;
    start.generator.layer_count = retoucher->regrade->inputs[0] + 1;
    Measures inputs, fake;
    TRY(measure_fakes(&scratch, &inputs, retoucher,
                      (Fakes){&start, fakes.trained, fakes.count, STANDARD_REACH}));
    TRY(measure_fakes(&scratch, &fake, retoucher, fakes));
    for (size_t c = 0; c < form->channels; c++)
        grading_correct(moves + c * REGRADE_KNOTS, &inputs.counts[c], &fake.counts[c],
                        &retoucher->real.counts[c],
                        exp(form->traits->trends[OF_VALUES].log_spreads[c]));
    return OK;
}

static void forget(float *statistics, const Layer *layer) {
    if (layer)
        memset(statistics + layer->statistics.first, 0,
               layer->statistics.count * sizeof *statistics);
}

Status retoucher_fit(const Retoucher *retoucher, Trained generator) {
    SCOPED_POOL(scratch);
    const size_t length = retoucher->gan->form.channels * retoucher->spectra.points;
    double *gains;
    TRY(POOL_ALLOC(&scratch, &gains, length));
    for (size_t i = 0; i < length; i++)
        gains[i] = 1;
    forget(generator.statistics, retoucher->filter);
    forget(generator.statistics, retoucher->regrade);
    for (size_t i = 0; i < COUNT_OF(rounds); i++) {
        const Fakes fakes = {retoucher->gan, generator, retoucher->fake_count / rounds[i].one_in,
                             ENCODED_REACH};
        if (rounds[i].correction != HISTOGRAM)
            TRY(correct_spectrum(gains, retoucher, fakes, rounds[i].correction));
        else if (retoucher->regrade)
            TRY(correct_histogram(retoucher, fakes));
    }
    return OK;
}
