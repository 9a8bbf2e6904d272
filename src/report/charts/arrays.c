#include <math.h>
#include <string.h>

#include "metric/pairwise.h"
#include "metric/wording.h"
#include "plot/picture.h"
#include "report/charts/charts.h"
#include "report/charts/comparison.h"
#include "report/html.h"

enum { MOST_VALUES = 200000, MOST_CHANNELS_SHOWN = 4, MOST_PAIRED = 16 };

// Every `stride`th value from `first` on, of enough samples, in the data's units.
static Status gather_values(Pool *pool, Numbers *numbers, const SampleSet *set, size_t first,
                            size_t stride) {
    SCOPED_POOL(scratch);
    const Codec *codec = set->space->codec;
    const size_t length = codec->value_count, each = length / stride;
    const size_t samples = min_size(set->count, divide_up(MOST_VALUES, each));
    double *values;
    TRY(POOL_ALLOC(&scratch, &values, samples * length));
    codec_decode(values, codec, set->coordinates, NULL, samples);
    TRY(numbers_sort(pool, numbers, values + first, samples * each, stride));
    numbers->total = numbers->count; // without the masked cells
    return OK;
}

// Zeros would keep amounts that span decades off a log axis. Gives their share.
static double drop_zeros(Numbers *numbers) {
    size_t zeros = 0;
    while (zeros < numbers->count && numbers->values[zeros] == 0)
        zeros++;
    numbers->values += zeros;
    numbers->count -= zeros;
    return (double)zeros / max_size(1, numbers->total);
}

static Status write_values(FILE *out, const Evaluation *e, size_t channel, size_t channels) {
    SCOPED_POOL(pool);
    const Codec *codec = e->model->codec;
    Chart chart = {"All values", .x.label = "in the data's units", .width = WIDE_WIDTH,
                   .height = WIDE_HEIGHT};
    Numbers numbers[2];
    for (int side = 0; side < 2; side++)
        TRY(gather_values(&pool, &numbers[side], set_of(e, side), channel, channels));
    if (channels > 1) TRY(pool_format(&pool, &chart.title, "Values of channel %zu", channel + 1));
    if (!codec_is_linear(codec) && numbers[REAL].count && numbers[REAL].values[0] == 0) {
        const double real = drop_zeros(&numbers[REAL]), fake = drop_zeros(&numbers[FAKE]);
        TRY(pool_format(&pool, &chart.x.label, "%s; not drawn, 0: %s real, %s generated",
                        chart.x.label, percent_of(real).text, percent_of(fake).text));
    }
    write_histogram(out, chart, numbers, value_type_is_whole(codec->type) ? 1 : 0);
    return OK;
}

static void write_spectrum(FILE *out, const Evaluation *e) {
    const Codec *codec = e->model->codec;
    const Spectrum *real = &e->reference_spectrum, *fake = &e->spectra[GENERATED];
    if (!real->bins) return;
    const bool has_units = codec_power_unit(codec) > 0;
    const double scale = has_units ? codec_power_unit(codec) : 1;
    Curves curves = {real->bins, .style = SERIES_LINE};
    for (size_t bin = 0; bin < real->bins; bin++) {
        curves.x[bin] = real->frequency[bin];
        curves.y[REAL][bin] = scale * real->power[bin];
        curves.y[FAKE][bin] = scale * fake->power[bin];
        curves.noise[bin] = hypot(real->noise[bin], fake->noise[bin]);
    }
    const Chart chart = {
        "Power spectrum",
        {frequency_unit(&codec->form), .log = true},
        {has_units ? "the data's units squared" : "on the learned scale", .log = true},
        .width = WIDE_WIDTH,
        .height = WIDE_HEIGHT};
    write_with_ratio(out, chart, &curves);
}

static void keep_nearest(void *nearest, size_t query, const float *distances, size_t count) {
    size_t best = 0;
    for (size_t i = 1; i < count; i++)
        if (distances[i] < distances[best]) best = i;
    ((size_t *)nearest)[query] = best;
}

static Status write_nearest(FILE *out, const Evaluation *e) {
    SCOPED_POOL(pool);
    const Codec *codec = e->model->codec;
    const size_t count = min_size(picture_sample_count(codec), MOST_PAIRED),
                 length = e->space.features;
    const Points real = points_part(sample_set_points(&e->real), 0, count);
    const Points generated = sample_set_points(&e->generated);
    size_t nearest[MOST_PAIRED];
    float *chosen;
    const char *caption;
    TRY(POOL_ALLOC(&pool, &chosen, count * length));
    TRY(pairwise_visit(real, generated, keep_nearest, nearest));
    for (size_t i = 0; i < count; i++)
        memcpy(chosen + i * length, point_at(generated, nearest[i]), length * sizeof *chosen);
    TRY(pool_format(&pool, &caption, "in the same places, the nearest of %zu generated ones",
                    generated.count));
    fputs("<h2>Real samples and their nearest generated ones</h2>\n<div class='pictures two'>\n",
          out);
    TRY(html_grid(out, codec, real.values, count, "real samples, chosen at random"));
    TRY(html_grid(out, codec, chosen, count, caption));
    fputs("</div>\n", out);
    return OK;
}

Status write_arrays(FILE *out, const Evaluation *e) {
    const SampleForm *form = &e->model->codec->form;
    const size_t channels = form->axes && form->kind != DATA_IMAGES ? form->channels : 1;
    fputs("<div class=charts>\n", out);
    for (size_t channel = 0; channel < min_size(channels, MOST_CHANNELS_SHOWN); channel++)
        TRY(write_values(out, e, channel, channels));
    write_spectrum(out, e);
    fputs("</div>\n", out);
    return write_nearest(out, e);
}
