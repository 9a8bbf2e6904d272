// Random changes to the images that the critic sees in training, real and fake alike: a shift, a
// blank box, and new colours (Zhao et al. 2020). They keep it from learning a small set by heart.
//
// The generator's gradient passes back through the changes, so it is never asked to imitate them.
// Each is also left out some of the time, so that two different sets of images cannot look the same
// once they are changed (Karras et al. 2020).
#pragma once

#include "config/settings.h"
#include "kernel/random.h"
#include "nn/extent.h"

// The changes to the images `rows` of a minibatch, which follow from the stream and the row alone.
typedef struct {
    AugmentStrength strength;
    Extent image;
    RandomStream stream;
    Range rows;
} Augmentation;

// Both arrays are [rows.count x image].
void augment_images(float *changed, const float *images, const Augmentation *augmentation);

// From the gradient at the changed images, which is overwritten, to that at the images.
void augment_backward(float *gradient, float *at_changed, const Augmentation *augmentation);
