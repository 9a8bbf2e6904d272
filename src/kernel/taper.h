// Weights that fade a sample out towards its ends. Without them, the jump from one end to the other
// would leak the power of the strongest frequencies into all others.
#pragma once

#include <math.h>

// At a place from 0 to 1 along one of `axes`. A signal gets Blackman and Harris's window, which
// leaks less than 1e-9 of a peak's power. Hann's blurs less, which suits the few frequencies along
// the side of a map.
static inline double taper_weight(double place, int axes) {
    const double angle = 2 * M_PI * place;
    if (axes > 1) return 0.5 - 0.5 * cos(angle);
    return 0.35875 - 0.48829 * cos(angle) + 0.14128 * cos(2 * angle) - 0.01168 * cos(3 * angle);
}
