// The losses. Each is a sum of terms that depend on one score.
#pragma once

#include "config/settings.h"

typedef struct {
    double value, slope;
} Term;

// Beyond a `margin` above 0, a score that is on the right side of 0 earns the critic nothing more.
typedef Term TermOfScore(double score, double margin);

typedef enum { UNCONSTRAINED, CLIPPED, PENALISED, SPECTRALLY_NORMALISED } Constraint;

// Both networks descend the mean of their terms.
typedef struct {
    TermOfScore *critic_on_real, *critic_on_fake, *generator;
    Constraint constraint; // how the critic is kept Lipschitz
} Loss;

extern const Loss losses[]; // by LossKind
