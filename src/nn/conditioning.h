// How latents, samples and conditions enter the networks, and how a score leaves the critic.
#pragma once

#include "nn/architecture.h"

// Throughout, `conditions` are [rows x condition_width].

// Draws the latents of samples `rows` of the stream, unless they are given.
void gan_generator_inputs(float *inputs, const Gan *gan, const float *latents, RandomStream stream,
                          const float *conditions, Range rows);

// NULL `conditions` count as zeros.
void gan_critic_inputs(float *inputs, const Gan *gan, const float *samples, const float *conditions,
                       size_t rows);

// The adjoint of the above: the part of a gradient that belongs to the samples.
void gan_sample_gradient(float *gradient, const Gan *gan, const float *input_gradient, size_t rows);

// The score of one sample from the critic's outputs, and the adjoint of that.
float gan_score(const Gan *gan, const float *outputs, const float *condition);
void gan_score_gradient(float *output_gradient, const Gan *gan, float slope,
                        const float *condition);
