// Charts of real and generated figures, over a panel with the ratio of the two.
#pragma once

#include "plot/chart.h"
#include "report/evaluation.h"

enum { REAL, FAKE };
enum { SMALL_WIDTH = 336, SMALL_HEIGHT = 210, WIDE_WIDTH = 512, WIDE_HEIGHT = 260 };
enum { MOST_PLACES = 64 };

extern const char *const side_names[2];
extern const Colour side_colours[2];

static inline const SampleSet *set_of(const Evaluation *e, int side) {
    return side == REAL ? &e->real : &e->generated;
}

typedef struct {
    size_t count;
    double x[MOST_PLACES], y[2][MOST_PLACES];
    double noise[MOST_PLACES]; // the ratio's standard error as a share of it, or 0 if unknown
    SeriesStyle style;
} Curves;

// `chart` has no series. Figures that may be negative get their difference in place of a ratio.
void write_with_ratio(FILE *out, Chart chart, const Curves *curves);

typedef struct {
    double *values; // sorted
    size_t count;
    size_t total; // with the samples that have no value
} Numbers;

// Takes every `stride`th of `total` values.
Status numbers_sort(Pool *pool, Numbers *numbers, const double *values, size_t total,
                    size_t stride);

// The range of both sides without their farthest outliers, which would squeeze all else together.
Axis bulk_of(const Numbers numbers[2]);

// Bins hold equally many multiples of `grain`, if that is not 0; other bins would make a comb.
// Positive values that span decades get a log axis.
void write_histogram(FILE *out, Chart chart, const Numbers numbers[2], double grain);
