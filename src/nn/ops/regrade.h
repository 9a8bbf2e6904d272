// `regrade` does nothing in training. In a finished generator it moves each value a little, so that
// the samples have the data's histogram. train/retouch.c measures how far.
#pragma once

// A channel's statistics are the moves at this many standard values, which are evenly spaced about
// 0. Values between them are moved in proportion, and those beyond as the outermost.
enum { REGRADE_KNOTS = 49 };
#define REGRADE_STEP 0.25f

static inline float regrade_knot(int knot) {
    return REGRADE_STEP * ((float)knot - (REGRADE_KNOTS - 1) / 2.0f);
}
