#include "metric/space.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "kernel/random.h"
#include "metric/line.h"

enum { PROBE_VALUES = 1 << 22, FEWEST_PROBES = 4, CENTRE_PROBES = 32, SPREAD_PROBES = 20000 };

static const Column *column_at(const Codec *codec, size_t value) {
    return codec->form.kind == DATA_TABLE ? &codec->columns[value] : NULL;
}

bool codec_is_all_numbers(const Codec *codec) {
    for (size_t i = 0; codec->form.kind == DATA_TABLE && i < codec->value_count; i++)
        if (codec->columns[i].kind == COLUMN_CATEGORY || codec->columns[i].kind == COLUMN_DATE)
            return false;
    return true;
}

bool codec_is_linear(const Codec *codec) {
    for (size_t i = 0; i < codec->transform_count; i++)
        if (codec->transforms[i].curve != CURVE_LINEAR || codec->transforms[i].gap != 0)
            return false;
    return true;
}

double codec_power_unit(const Codec *codec) {
    if (!codec_is_linear(codec) || codec->transform_count != 1) return 0;
    return pow(codec->transforms->unit / codec->transforms->gain, 2);
}

static size_t coordinate_count(const Codec *codec, size_t value, bool any_missing) {
    const Column *column = column_at(codec, value);
    if (!column) return codec->form.masked && codec->form.masked[value] ? 0 : 1;
    if (!column_is_learned(column) || column->condition >= 0) return 0;
    if (column->kind == COLUMN_CATEGORY) return column->category_count + 2; // unknown, missing
    return any_missing || column->missing_share > 0 ? 2 : 1;
}

// A few samples of each data set: [*rows x value_count].
static Status read_probes(Pool *pool, double **values, size_t *rows, const Space *space,
                          Dataset *const *datasets, size_t count) {
    const size_t width = space->codec->value_count;
    const bool needs_many = space->units == UNITS_STANDARD || space->codec->form.kind == DATA_TABLE;
    const size_t wanted = needs_many ? SPREAD_PROBES : CENTRE_PROBES;
    const size_t each = min_size(wanted, max_size(FEWEST_PROBES, PROBE_VALUES / width));
    TRY(POOL_ALLOC(pool, values, count * each * width));
    *rows = 0;
    for (size_t set = 0; set < count; set++) {
        const size_t available = dataset_count(datasets[set]);
        for (size_t i = 0; i < min_size(each, available); i++) {
            const size_t index =
                random_permuted((RandomStream){0, RANDOM_SUBSAMPLE, 0}, i, available);
            TRY(dataset_read_values(datasets[set], *values + (*rows)++ * width, NULL, index, 1));
        }
    }
    return OK;
}

static double standard_deviation(const double *values, size_t count, double centre) {
    double mean = 0, variance = 0;
    for (size_t i = 0; i < count; i++)
        mean += (values[i] - centre) / count;
    for (size_t i = 0; i < count; i++)
        variance += pow(values[i] - centre - mean, 2) / count;
    return sqrt(variance);
}

// The centre is the median, which an outlier cannot drag away.
static Status fit_values(Space *space, Dataset *const *datasets, size_t count) {
    SCOPED_POOL(pool);
    const size_t width = space->codec->value_count;
    double *probes, *sorted, widest = 0;
    size_t rows;
    TRY(read_probes(&pool, &probes, &rows, space, datasets, count));
    TRY(POOL_ALLOC(&pool, &sorted, rows));
    for (size_t i = 0; i < width; i++) {
        const size_t present = line_sort_present(sorted, probes + i, rows, width);
        const size_t coordinates = coordinate_count(space->codec, i, present < rows);
        space->coordinates[i] = (Range){space->features, coordinates};
        space->features += coordinates;
        if (!present || !coordinates) continue;
        space->centre[i] = sorted[present / 2];
        const double spread = standard_deviation(sorted, present, space->centre[i]);
        space->gain[i] = spread > 0 ? 1 / spread : 1;
        widest = fmax(widest, spread);
    }
    if (!space->features) return FAIL("the table has no column of numbers, dates or categories");
    if (space->units == UNITS_STANDARD) return OK;
    space->unit = widest > 0 ? exp2(ilogb(widest)) : 1; // a power of two loses nothing
    for (size_t i = 0; i < width; i++)
        space->gain[i] = 1 / space->unit;
    return OK;
}

Status space_fit(Pool *pool, Space *space, Units units, Dataset *const *datasets, size_t count) {
    const Codec *codec = dataset_codec(datasets[0]);
    *space = (Space){.codec = codec, .units = units, .unit = 1};
    if (units == UNITS_NETWORK) {
        space->features = codec->form.features;
        space->unit = codec->form.kind == DATA_IMAGES ? 0.5 : 1; // encoded pixels span 2
        return OK;
    }
    TRY(POOL_ALLOC(pool, &space->centre, codec->value_count));
    TRY(POOL_ALLOC(pool, &space->gain, codec->value_count));
    TRY(POOL_ALLOC(pool, &space->coordinates, codec->value_count));
    return fit_values(space, datasets, count);
}

void space_embed(float *point, const Space *space, const double *values) {
    const Codec *codec = space->codec;
    if (space->units == UNITS_NETWORK) {
        codec_encode(point, codec, values, 1);
        return;
    }
    memset(point, 0, space->features * sizeof *point);
    for (size_t i = 0; i < codec->value_count; i++) {
        const Range range = space->coordinates[i];
        const Column *column = column_at(codec, i);
        if (!range.count) continue;
        if (column && column->kind == COLUMN_CATEGORY) {
            const size_t level = isnan(values[i]) ? range.count - 1 : (size_t)values[i];
            point[range.first + level] = M_SQRT1_2 / space->unit; // so that two levels are 1 apart
        } else if (!isnan(values[i])) {
            point[range.first] = (values[i] - space->centre[i]) * space->gain[i];
        } else if (range.count > 1) {
            point[range.first + 1] = 1 / space->unit;
        }
    }
}

const char *space_units_text(const Space *space) {
    if (space->units == UNITS_OWN) return "the data's own units";
    if (space->units == UNITS_STANDARD) return "standard deviations";
    const Codec *codec = space->codec;
    if (codec->form.kind == DATA_IMAGES && codec->type != VALUE_UINT8)
        return "shares of each channel's range";
    return codec->form.kind == DATA_IMAGES ? "pixel values from 0 to 1"
                                           : "the scale on which the values are learned";
}
