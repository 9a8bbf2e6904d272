// The generator and critic that fit a form of data.
#pragma once

#include "nn/network.h"

typedef struct {
    Network generator, critic;
    SampleForm form;
    size_t latent; // floats
    float temperature;
    const char *text; // both networks, as --networks reads them
} Gan;

// From the text that a checkpoint has recorded, or else from the --networks file, or else from the
// architectures that the options name.
Status gan_build(Pool *pool, Gan *gan, const NetworkOptions *options, const SampleForm *form);

// A line on each network.
Status gan_describe(Pool *pool, const char **text, const Gan *gan);
