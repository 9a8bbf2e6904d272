// Sizes and sets of axes as users type them.
#pragma once

#include "data/values/shape.h"

// Such as "10x4x9": up to three sizes, the slowest axis first.
Status sizes_parse(Shape *sizes, const char *text);

// The same for exactly this many axes. A single number serves for all.
Status sizes_parse_for(Shape *sizes, const char *text, int axes);

// Such as "hw", "all" or "none", for a sample whose `axes` are the last of d, h and w. `chosen` is
// for all three.
Status axes_parse(bool chosen[MAX_AXES], const char *text, int axes);

typedef struct {
    char text[MAX_AXES + 1];
} AxesText;
AxesText axes_text(const bool chosen[MAX_AXES]);
