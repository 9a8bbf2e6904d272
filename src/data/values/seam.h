// How the two ends of an axis fit together, beside the steps elsewhere along it.
#pragma once

#include "config/sample_form.h"

// Sums of the squared difference between two slices across the axis.
typedef struct {
    double across;  // from the last slice to the first
    double beside;  // between each of those and its neighbour, on average
    double inside;  // between any neighbours, on average
    double distant; // between the first slice and the middle one
} Seam;

// A step across the seam can be seen if it is this many times another one.
#define VISIBLE_JUMP 1.5

// `first` holds the start of the axis and `last` its end. They differ only if they are pieces.
void seam_add(Seam *seam, const float *first, const float *last, const SampleForm *form, int axis);
