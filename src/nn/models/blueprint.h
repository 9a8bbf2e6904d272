// An architecture is a file here and a row in nn/gan.c. It writes the lines that a user could have
// written for --networks.
#pragma once

#include "nn/network.h"

typedef struct {
    Pool *pool;
    Network *network;
    const NetworkOptions *options;
    size_t width;
    const char *activation; // of the hidden layers
    bool has_norm;
    int module; // the next layer's index in the equivalent torch.nn.Sequential, which names it
} Blueprint;

typedef struct {
    Status (*generator)(Blueprint *plan);
    Status (*critic)(Blueprint *plan);
} Builders;

extern const Builders mlp_builders, dcgan_builders, resnet_builders, field_builders,
    profile_builders;

// First weights that keep a signal's size through a ReLU, and through no activation.
#define BEFORE_ACTIVATION "gain=2.4"
#define ON_TRUNK "gain=1.7"

Status blueprint_line(Blueprint *plan, const char *format, ...) PRINTF_LIKE(2);

// Adds a layer that is named as in a torch.nn.Sequential, and the activation. With `is_normed`,
// batch norm comes between them.
Status blueprint_hidden(Blueprint *plan, bool is_normed, const char *format, ...) PRINTF_LIKE(3);

// Starts a generator with the latent, followed by any condition or a table's lead.
Status blueprint_latent(Blueprint *plan);

// Ends the generator of a table as --levels asks.
Status blueprint_finish_row(Blueprint *plan);

// Starts a critic with the sample, as --fourier and --levels ask it to be seen.
Status blueprint_sample(Blueprint *plan);

// Adds the `part` of the condition, such as "numbers", as channels at every point of the last
// layer.
Status blueprint_append(Blueprint *plan, const char *part);

// Ends a critic whose last layer has a common score and then one for each class.
Status blueprint_project(Blueprint *plan);

// What a generator ends with: "tanh" or nothing.
const char *blueprint_ending(const Blueprint *plan);

// Axes of this length or more get halved.
enum { SMALLEST_HALVED = 6 };

bool grid_can_halve(Sizes grid);
Sizes grid_halved(Sizes grid);

// Such as "4x3". For the setting of a kernel, the second gives "4" in place of "4x4".
ExtentText sizes_text(Sizes sizes);
ExtentText short_sizes_text(Sizes sizes);
