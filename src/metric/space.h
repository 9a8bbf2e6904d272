// The coordinates in which the distance between two samples is Euclidean.
#pragma once

#include "data/sets/dataset.h"

typedef enum {
    UNITS_OWN,      // the data's
    UNITS_STANDARD, // each value divided by its standard deviation
    UNITS_NETWORK,  // for arrays: pixels from 0 to 1, and fields on the scale they are learned on
} Units;

// A number is one coordinate. In a table, it has a second one that says whether it is missing, and
// a category is one-hot, so that two that differ are 1 apart. A column that is not learned, or
// that a model is conditioned on, has none.
typedef struct {
    const Codec *codec;
    Units units;
    size_t features;
    double unit;           // multiplies a distance between coordinates into those units
    double *centre, *gain; // of each value; they keep what differs within the digits of a float
    Range *coordinates;    // of each value
} Space;

// Fits the centres and gains to all of `datasets` alike, which share the first one's codec.
Status space_fit(Pool *pool, Space *space, Units units, Dataset *const *datasets, size_t count);

// The coordinates of one sample.
void space_embed(float *point, const Space *space, const double *values);

// Such as "standard deviations".
const char *space_units_text(const Space *space);

// Whether samples are a few values, which sample sets keep in the data's units.
static inline bool codec_has_rows(const Codec *codec) {
    return codec->form.kind == DATA_TABLE || codec->form.kind == DATA_POINTS;
}

// Whether an array is learned as it is, but for a scale and a shift.
bool codec_is_linear(const Codec *codec);

// What takes a power on the learned scale into the data's units squared, or 0 if nothing does.
double codec_power_unit(const Codec *codec);

// Whether the codec's own units make sense together: it has no categories or dates.
bool codec_is_all_numbers(const Codec *codec);
