// How good a model is, measured against real data.
//
// The real samples are cut into two halves. One is the reference. The model's samples are scored
// against it, and so is the other half, which gives the floor: what a perfect model would get.
#pragma once

#include "metric/columns.h"
#include "metric/conditions.h"
#include "metric/distances.h"
#include "metric/memorisation.h"
#include "metric/spectrum.h"
#include "report/evidence.h"

enum { GENERATED, FLOOR, SIDES }; // what is compared with the reference

typedef struct {
    const Model *model;
    const char *real_name; // of the evidence
    bool is_held_out;
    Space space;
    SampleSet reference, compared[SIDES];

    Scores scores[SIDES];
    Binning binning;
    double spread; // the reference's standard deviation along a typical direction

    // Images and fields.
    size_t components;
    Spectrum reference_spectrum, spectra[SIDES];

    ColumnErrors columns[SIDES]; // tables
    ConditionScores conditions;  // conditional models
    bool has_memorisation;
    Memorisation memorisation;
} Evaluation;

// Collective. `evidence` is for this model, and is not needed afterwards.
Status evaluate(Pool *pool, Evaluation *evaluation, const Model *model, const Evidence *evidence,
                const EvaluationOptions *options);
