// The generator and critic that fit a form of data.
#pragma once

#include "nn/network.h"

// The generator reads a latent followed by the condition. The critic is given the last `appended`
// floats of the condition as extra channels at every point. It takes the `projected` classes before
// them at its output instead: the score is output 0 plus the output of the sample's class.
typedef struct {
    Network generator, critic;
    SampleForm form;
    size_t latent, appended, projected;
    float temperature;
} Gan;

Status gan_build(Gan *gan, const NetworkOptions *options, const SampleForm *form);

Status gan_describe(Pool *pool, const char **text, const Gan *gan);
