// The shape of one stored sample, and which of its axes is what.
#pragma once

#include "base/pool.h"
#include "config/sample_form.h"

enum { MAX_STORED_AXES = MAX_AXES + 2, MAX_SAMPLE_VALUES = 1 << 28 };

typedef struct {
    int axes;
    size_t extent[MAX_STORED_AXES];
} Shape;

typedef enum { CHANNELS_NONE, CHANNELS_FIRST, CHANNELS_LAST } ChannelAxis;

// SIZE_MAX if the product overflows.
size_t shape_values(const Shape *shape);

// Refuses an array that has no axes, or more than a Shape holds.
Status shape_check_axes(size_t axes);

bool shape_equal(const Shape *a, const Shape *b);

// Such as "28 x 28".
typedef struct {
    char text[MAX_STORED_AXES * sizeof "18446744073709551615 x "];
} ShapeText;
ShapeText shape_text(const Shape *shape);

// Whether --layout (which may be NULL) says that each file is one sample.
bool layout_lacks_sample_axis(const char *layout);

// Whether it says that the samples lie along the last axis.
bool layout_puts_samples_last(const char *layout);

// Follows --layout or, where that is NULL, the shape if it leaves no doubt.
Status layout_find_channels(ChannelAxis *channels, const Shape *shape, const char *layout);

// Fills in the axes, extent, channels and features.
Status layout_fill_form(SampleForm *form, const Shape *shape, ChannelAxis channels);
