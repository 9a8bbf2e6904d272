// The generator's last stage. It clears the masked features, and turns the logits of each one-hot
// run into a category by the Gumbel trick.
//
// In training, a temperature above 0 softens the draw (Gumbel-softmax). At 0 the critic sees the
// draw itself, and the gradient is the ReinMax estimate (Liu et al. 2023).
#pragma once

#include "nn/gan.h"

// A draw for sampling is exactly one-hot.
typedef enum { FOR_TRAINING, FOR_SAMPLING } DrawUse;

// In place on [rows.count x features], for samples `rows` of the stream. `noise` is scratch of the
// same size.
void head_draw(float *samples, float *noise, const Gan *gan, RandomStream stream, Range rows,
               DrawUse use);

// From the gradient at the training `samples` to that at the logits, in place.
void head_backward(float *gradient, const float *samples, const Gan *gan, size_t rows);
