// Samples in the data's own units, for the library and for the `sample` command.
#pragma once

#include "train/model.h"

typedef struct {
    uint64_t seed, first; // sample i is number first + i of the sequence that `seed` names
    size_t count;
    const float *latents;     // [count x latent], or NULL to draw them
    const double *conditions; // [count x condition_value_count], or NULL to draw them
} Draw;

// Room for up to `count` samples, which draw_samples() fills.
typedef struct {
    double *values;     // [count x value_count]
    double *conditions; // [count x condition_value_count]
    float *encoded, *encoded_conditions;
} Drawn;

Status drawn_create(Pool *pool, Drawn *drawn, const Codec *codec, size_t count);

// The first step of draw_samples(), which fills both kinds of conditions.
Status drawn_set_conditions(const Drawn *drawn, const Codec *codec, Draw draw);

Status draw_samples(const Drawn *drawn, const Model *model, Draw draw);

// Gives a table's identifiers the numbers of `rows`, counted from 1.
void number_identifiers(double *values, const Codec *codec, Range rows);
