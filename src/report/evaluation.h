// How good a model is, measured against real data.
//
// The detector and the summaries compare all the real samples with as many generated ones. For the
// distances, the real samples are cut into two halves. One is the reference. The model's samples
// are scored against it, and so is the other half, which gives the floor: what a perfect model
// would get.
#pragma once

#include "metric/columns.h"
#include "metric/conditions.h"
#include "metric/detector/detector.h"
#include "metric/distances.h"
#include "metric/group_copies.h"
#include "metric/memorisation.h"
#include "metric/spectrum.h"
#include "metric/summaries/responses.h"
#include "metric/summaries/tells.h"
#include "report/evidence.h"

enum { GENERATED, FLOOR, SIDES }; // what is compared with the reference

typedef struct {
    const Model *model;
    const char *real_name, *generated_name; // the second is NULL for the model's own samples
    const char **part_names;                // of the condition
    bool is_held_out, is_weighted, has_negative_weights;
    Space space;
    SampleSet real, generated;
    double independent; // how many separate pieces of evidence the real samples are

    Yardstick yardstick;
    Summarised summarised; // the generated samples
    Detection detection;
    Tells tells;
    Response *responses; // for each part of the condition
    size_t *rule_breaks; // the generated samples that break each of the yardstick's rules

    bool has_memorisation;
    Memorisation memorisation;
    GroupCopies group_copies; // if its column_count is not 0

    // A brief evaluation has none of the rest.
    SampleSet reference, compared[SIDES];
    Scores scores[SIDES];
    Binning binning;
    double spread; // the reference's standard deviation along a typical direction

    // Images and fields.
    size_t components;
    Spectrum reference_spectrum, spectra[SIDES];

    ColumnErrors columns[SIDES]; // tables
    ConditionScores conditions;  // conditional models
} Evaluation;

// Collective. `evidence` is for this model, and is not needed afterwards.
Status evaluate(Pool *pool, Evaluation *evaluation, const Model *model, const Evidence *evidence,
                const EvaluationOptions *options);

// The same without the distances, whose cost grows with the square of the samples.
Status evaluate_briefly(Pool *pool, Evaluation *evaluation, const Model *model,
                        const Evidence *evidence, size_t samples);
