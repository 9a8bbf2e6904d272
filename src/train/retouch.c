#include "train/retouch.h"

#include <math.h>
#include <string.h>

#include "comm/comm.h"
#include "data/spectrum/filter_design.h"
#include "metric/sample_set.h"
#include "nn/operation.h"

// The values that are measured. Real ones are read only once, so there can be more of them.
enum { FAKE_VALUES = 1 << 21, REAL_VALUES = 1 << 23, FEWEST_FAKES = 32, VALUES_AT_ONCE = 1 << 18 };
// The layers after the filter are not linear, so rough rounds on some of the fakes come first.
static const size_t round_shares[] = {8, 4, 1}; // one in so many
static const double MOST_GAIN = 2;       // in a round; more would only hide that a model is bad
static const uint64_t SEED = UINT64_MAX; // that no user's samples have

struct Retoucher {
    const Gan *gan;
    const Layer *layer;
    Spectra spectra;
    FilterDesign design;
    double *real;  // [channels x points]: the mean power of a sample
    double *means; // of each channel
    size_t fake_count;
    float *conditions; // those of real samples, for this rank's share of the fakes
};

static void add_samples(double *power, const Retoucher *retoucher, const float *samples,
                        size_t count) {
    for (size_t channel = 0; channel < retoucher->gan->form.channels; channel++)
        spectra_add(power + channel * retoucher->spectra.points, &retoucher->spectra,
                    (ChannelOf){samples, count, channel, retoucher->means[channel]});
}

static Status average_over_ranks(double *power, const Retoucher *retoucher, size_t count) {
    const size_t length = retoucher->gan->form.channels * retoucher->spectra.points;
    TRY(comm_sum(power, length));
    for (size_t i = 0; i < length; i++)
        power[i] /= (double)count;
    return OK;
}

// The value of a channel's trend at the usual condition.
static void find_means(Retoucher *retoucher) {
    const SampleForm *form = &retoucher->gan->form;
    memcpy(retoucher->means, form->traits->trends[OF_VALUES].means,
           form->channels * sizeof(double));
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
        add_samples(retoucher->real, retoucher, sample, 1);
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
    return average_over_ranks(retoucher->real, retoucher, count);
}

Status retoucher_create(Pool *pool, Retoucher **created, const Gan *gan, Dataset *dataset) {
    const SampleForm *form = &gan->form;
    const Layer *layer = last_layer(&gan->generator);
    *created = NULL;
    while (layer > gan->generator.layers && layer->operation != &retouch_op)
        layer--;
    if (layer->operation != &retouch_op) return OK;
    TRY(POOL_ALLOC(pool, created, 1));
    Retoucher *retoucher = *created;
    *retoucher =
        (Retoucher){gan, layer, .fake_count = max_size(FAKE_VALUES / form->features, FEWEST_FAKES)};
    TRY(spectra_create(pool, &retoucher->spectra, form));
    TRY(filter_design_create(pool, &retoucher->design, &retoucher->spectra,
                             &form->traits->colouring));
    TRY(POOL_ALLOC(pool, &retoucher->real, form->channels * retoucher->spectra.points));
    TRY(POOL_ALLOC(pool, &retoucher->means, form->channels));
    TRY(POOL_ALLOC(pool, &retoucher->conditions,
                   comm_share(retoucher->fake_count).count * condition_width(form)));
    find_means(retoucher);
    return measure_data(retoucher, dataset);
}

static Status measure_own_fakes(double *power, const Retoucher *retoucher, Trained generator,
                                size_t count) {
    SCOPED_POOL(scratch);
    const SampleForm *form = &retoucher->gan->form;
    const Range held = comm_share(retoucher->fake_count),
                mine = range_overlap(held, (Range){0, count});
    const size_t most = divide_up(VALUES_AT_ONCE, form->features);
    float *samples;
    TRY(POOL_ALLOC(&scratch, &samples, most * form->features));
    TRY(runners_create(&scratch, &generator.idle));
    memset(power, 0, form->channels * retoucher->spectra.points * sizeof *power);
    for (Range some = {0}; range_next_piece(&some, mine, most);) {
        const float *conditions =
            retoucher->conditions + (some.first - held.first) * condition_width(form);
        TRY(infer_samples(samples, retoucher->gan, generator, NULL, conditions, SEED, some));
        add_samples(power, retoucher, samples, some.count);
    }
    return OK;
}

// The mean of a sample is not the filter's to change. NaN, from a run that has diverged, is left
// for the training loop to report.
static void correct_gains(double *gains, const double *real, const double *fake, size_t points) {
    for (size_t i = 1; i < points; i++) {
        const double gain = sqrt(real[i] / fake[i]);
        gains[i] *= isnan(gain) ? 1 : fmin(fmax(gain, 1 / MOST_GAIN), MOST_GAIN);
    }
}

Status retoucher_fit(const Retoucher *retoucher, Trained generator) {
    SCOPED_POOL(scratch);
    const size_t channels = retoucher->gan->form.channels, points = retoucher->spectra.points;
    const size_t each = retoucher->design.taps;
    float *changes = generator.statistics + retoucher->layer->statistics.first;
    double *fake, *gains, *taps;
    TRY(POOL_ALLOC(&scratch, &fake, channels * points));
    TRY(POOL_ALLOC(&scratch, &gains, channels * points));
    TRY(POOL_ALLOC(&scratch, &taps, each));
    memset(changes, 0, channels * each * sizeof *changes);
    for (size_t i = 0; i < channels * points; i++)
        gains[i] = 1;
    for (size_t round = 0; round < COUNT_OF(round_shares); round++) {
        const size_t count = retoucher->fake_count / round_shares[round];
        TRY(comm_agree(measure_own_fakes(fake, retoucher, generator, count)));
        TRY(average_over_ranks(fake, retoucher, count));
        for (size_t c = 0; c < channels; c++) {
            correct_gains(gains + c * points, retoucher->real + c * points, fake + c * points,
                          points);
            memcpy(fake + c * points, gains + c * points, points * sizeof *gains); // to work in
            filter_design_cut(taps, &retoucher->design, fake + c * points);
            taps[each / 2] -= 1;
            for (size_t i = 0; i < each; i++)
                changes[c * each + i] = (float)taps[i];
        }
    }
    return OK;
}
