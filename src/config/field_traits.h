// What is measured of arrays before training, so that the networks need not learn it: the mean and
// spread that a condition predicts, totals, and the spectrum. data/sets/traits_fit.h finds it.
#pragma once

#include "config/sample_form.h"

typedef enum { CURVE_LINEAR, CURVE_LOG, CURVE_ASINH, CURVE_COUNT } Curve;

// An "amount" is a value less the lowest of its channel, as a share of the channel's range. Unlike
// encoded values, amounts add up. A "level" is the logarithm of a mean amount.
//     amount = size * curve^-1(slope * encoded + offset) - base
typedef struct {
    Curve curve;
    float slope, offset, size, base;
    float lowest, highest; // of the encoded values, apart from empty cells
    float least;           // the amount at `lowest`
    bool has_empty_cells;  // which have no amount, and are encoded as `empty`
    float empty;
} AmountScale;

// Where the total of a channel comes from.
typedef enum {
    TOTAL_FREE,     // from its cells, however they come out
    TOTAL_DRAWN,    // as in the data, given the condition; the cells are then scaled to it
    TOTAL_CONSTANT, // it is the same in every sample
    TOTAL_GIVEN,    // the condition is a field of block means
} TotalKind;

static inline bool total_is_exact(TotalKind kind) {
    return kind == TOTAL_CONSTANT || kind == TOTAL_GIVEN;
}

// A constant or given level is slope * (the encoded condition) + offset.
typedef struct {
    TotalKind kind;
    double slope, offset;
} Total;

// The functions of a condition that trends are sums of: 1, the classes, and each number x with
// powers of tanh(x / 2), which stay bounded beyond the training range.
typedef struct {
    size_t classes, numbers, powers;
    bool has_pairs; // the products of two numbers too
} TrendBasis;

enum { MOST_TREND_TERMS = 128 };

size_t trend_term_count(const TrendBasis *basis);

// `condition` is encoded, and starts with all the `form_classes`, which the basis may leave out.
void trend_terms(double *terms, const TrendBasis *basis, const float *condition,
                 size_t form_classes);

// The mean and the logarithm of the spread of `count` quantities, given the condition.
typedef struct {
    size_t count;
    double *means, *log_spreads; // [terms x count]
} FittedTrend;

// A drawn level, less its trend, has quantiles at normal scores that are this far apart.
enum { QUANTILES_OF_TOTAL = 15 };
#define QUANTILE_STEP 0.5f

typedef enum { OF_VALUES, OF_SUMS, OF_TOTALS, OF_QUANTILES, TREND_KINDS } TrendKind;
extern const char *const trend_names[]; // ends with NULL

// A symmetric kernel for each channel.
typedef struct {
    size_t radius[MAX_AXES]; // z, y, x
    double *taps;            // [channels][z][y][x], or NULL if there is no filter
} Filter;

static inline size_t filter_points(const Filter *filter) {
    return (2 * filter->radius[0] + 1) * (2 * filter->radius[1] + 1) * (2 * filter->radius[2] + 1);
}

struct FieldTraits {
    bool is_stationary; // no place in a sample differs from another, on average

    // One for each of amount_channels(), or NULL where values cannot be added up.
    AmountScale *scales;
    Total *totals;

    // That of the values has one quantity for each channel if they are stationary, and otherwise
    // for each feature. That of the sums is for nn/ops/sums.c.
    TrendBasis basis;
    FittedTrend trends[TREND_KINDS];

    // From white noise to the spectrum of stationary values, and back.
    Filter colouring, whitening;
    Filter retouching; // only its radius; each checkpoint has taps of its own
    // Values may pass the ends of the observed range. Cutting off the peaks of a signal with a
    // steep spectrum would drown its faint frequencies.
    bool has_open_ends;
};

// The features of a flat sample are added up together, and the channels of a grid apart.
static inline size_t amount_channels(const SampleForm *form) {
    return form->axes ? form->channels : 1;
}

// Whether some channel's total is of this kind.
bool has_total(const SampleForm *form, TotalKind kind);

static inline bool has_exact_total(const SampleForm *form) {
    return has_total(form, TOTAL_CONSTANT) || has_total(form, TOTAL_GIVEN);
}
