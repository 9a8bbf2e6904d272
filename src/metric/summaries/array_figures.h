// What is worked out of one array, image or vector. Masked cells take no part.
#pragma once

#include "metric/periodogram.h"
#include "metric/summaries/summaries.h"

enum { MOST_CHANNELS = 8, MOST_SLABS = 16, MOST_SUMMARY_BANDS = 16 };

// Cuts the values, as [..][extent][stride], into slabs along one axis.
typedef struct {
    size_t extent, stride, slabs;
} Slicing;

struct ArrayPlan {
    const SampleForm *form;
    size_t channels; // that have figures of their own; a flat vector counts as one
    bool is_amount;  // no real value is negative, so that shares of the total mean something
    Slicing slicings[MAX_AXES];
    size_t slicing_count;
    Periodogram periodogram;
    Bands bands;
    // A total that is the same in all real samples, to within `total_slack`, or NaN.
    double fixed_total[MOST_CHANNELS], total_slack;
};

// In the data's units.
typedef struct {
    double total, mean, spread, least, greatest;
    double occupancy; // the share of values that are not zero
    double contrast;  // the spread of the difference from the next channel, on the learned scale
} ChannelFigures;

typedef struct {
    double slabs[MOST_SLABS]; // shares of the total if the values are amounts, and else sums
    double centre, width;     // of amounts, in cells
} Profile;

// On the learned scale.
typedef struct {
    double step;       // the root mean square of the differences between neighbours
    double edge;       // that across the edge, over it
    double evenness;   // their mean size over it, which sharp edges lower
    double lean;       // their skewness
    double checkering; // that from even cells over that from odd ones
} Texture;

// Every member is a double, so that a summary can name one by its place.
typedef struct {
    ChannelFigures channels[MOST_CHANNELS];
    double peak_share;
    Profile profiles[MAX_AXES];
    double spread, skewness, kurtosis; // on the learned scale
    Texture textures[MAX_AXES];
    double peaks, high_peaks; // shares of the cells that lie above all their neighbours
    double powers[MOST_SUMMARY_BANDS];
} ArrayFigures;

void measure_channel_figures(ArrayFigures *figures, const ArrayPlan *plan, const double *values);

// After that: the rest, but for the powers. It is not for points, whose values have no order.
void measure_shape_figures(ArrayFigures *figures, const ArrayPlan *plan, const double *values,
                           const float *encoded);

// The cells of one slab.
static inline Range slab_cells(Slicing slicing, size_t slab) {
    return range_part(slicing.extent, slab, slicing.slabs);
}
