// Between encoded values and amounts, which config/field_traits.h explains. Each function works on
// `count` values of one channel, and may work in place.
#pragma once

#include "config/field_traits.h"

// Added to each amount that is scaled, so that a block of nothing but zeros can be scaled too.
#define FAINTEST_AMOUNT 1e-30f

// Scaling to a total brings values back down, so before that they may be well above `highest`.
// Cutting them off there would flatten every peak.
static inline float amounts_ceiling(const AmountScale *scale) {
    return scale->highest + 2 * (scale->highest - scale->lowest);
}

// Values count as at least `lowest` and at most the ceiling, and those below the threshold as
// empty.
void amounts_decode(float *amounts, const AmountScale *scale, const float *encoded, size_t count);

// An amount of 0 is an empty cell, if the scale has those.
void amounts_encode(float *encoded, const AmountScale *scale, const float *amounts, size_t count);

// How fast each amount grows with its encoded value. An empty cell gets the slope at `lowest`, so
// that a gradient can fill it.
void amounts_slopes(float *slopes, const AmountScale *scale, const float *amounts, size_t count);

// The encoded value below which a cell is empty. That is `lowest`, but for some room to round, so
// that the tail of a generator's noise becomes empty cells and does not pile up at the threshold.
static inline float empty_below(const AmountScale *scale) {
    return scale->has_empty_cells ? scale->lowest - (scale->lowest - scale->empty) / 64
                                  : -__builtin_inff();
}

// Scaling a block of cells to a total keeps the empty ones empty and the others above the
// threshold, so only what they have above `least` is scaled.
typedef struct {
    double excess, cells, filled_cells;
} AmountSum;

static inline void amount_sum_add(AmountSum *sum, const AmountScale *scale, float amount) {
    sum->cells++;
    if (scale->has_empty_cells && amount == 0) return;
    sum->filled_cells++;
    sum->excess += amount - scale->least + FAINTEST_AMOUNT;
}

// An exact total needs at least one filled cell, and no more than it can keep above the threshold.
// Where a block has too few or too many, this fills the cells that are highest in `encoded`, and
// empties the others. The encoded value that parts them is found by halving a range.
enum { PARTING_RANGE = 16, PARTING_HALVINGS = 24 };
#define ROOM_TO_ROUND 1.001 // a total may be a whole number of thresholds
void amounts_fit_filled(float *amounts, const AmountScale *scale, const float *encoded,
                        size_t count, float level);

typedef struct {
    float factor; // of the excess
    float floor;  // what a filled cell starts from
    float fill;   // what an empty one becomes
} Rescaling;

Rescaling rescaling_to(float level, AmountSum sum, const AmountScale *scale);

static inline float rescaled(float amount, Rescaling rescaling, const AmountScale *scale) {
    if (scale->has_empty_cells && amount == 0) return rescaling.fill;
    return rescaling.floor + rescaling.factor * (amount - scale->least + FAINTEST_AMOUNT);
}
