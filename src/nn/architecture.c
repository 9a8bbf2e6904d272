#include "nn/architecture.h"

enum { SMALLEST_HALVED = 6, WIDEST_MULTIPLE = 8 };
static const double MOST_PARAMETERS = 2e9;

// What an architecture builds a network from. `channels` are those of the sample side, `vector` is
// the length of the other side: the latent and condition, or the scores.
typedef struct {
    const NetworkOptions *options;
    const SampleForm *form;
    bool is_generator, has_norm;
    size_t width, channels, vector;
    Activation hidden, last;
} Blueprint;

static ConvShape point_shape(size_t large_channels, size_t small_channels) {
    return (ConvShape){{UNIT_AXIS, UNIT_AXIS, UNIT_AXIS}, large_channels, small_channels};
}

static void build_mlp(Network *network, const Blueprint *plan) {
    const size_t sample = plan->form->features + plan->channels - plan->form->channels;
    size_t inputs = plan->is_generator ? plan->vector : sample;
    for (int64_t i = 0; i < plan->options->depth; i++, inputs = plan->width) {
        const bool has_norm = plan->has_norm && (plan->is_generator || i > 0);
        network_add(network, (Layer){point_shape(inputs, plan->width), .has_bias = !has_norm,
                                     .has_norm = has_norm, .activation = plan->hidden});
    }
    network_add(network, (Layer){point_shape(inputs, plan->is_generator ? sample : plan->vector),
                                 .has_bias = true, .activation = plan->last});
}

typedef enum { HALVE, KEEP_SIZE, COVER } Reach;

// The convolution that follows `before`, on the way from the sample to the vector.
static ConvShape next_shape(ConvShape before, size_t channels, Reach reach) {
    ConvShape shape = point_shape(before.small_channels, channels);
    for (int i = 0; i < MAX_AXES; i++) {
        const size_t size = before.axes[i].small;
        if (reach == COVER)
            shape.axes[i] = (ConvAxis){size, 1, .kernel = size, .stride = 1};
        else if (reach == HALVE && size >= SMALLEST_HALVED)
            shape.axes[i] = (ConvAxis){size, size / 2, .kernel = 4, .stride = 2, .pad = 1};
        else if (size > 1)
            shape.axes[i] = (ConvAxis){size, size, .kernel = 3, .stride = 1, .pad = 1};
    }
    return shape;
}

static bool can_halve(ConvShape shape) {
    return max_size(shape.axes[0].small, max_size(shape.axes[1].small, shape.axes[2].small)) >=
           SMALLEST_HALVED;
}

// The generator is the critic's mirror image.
static void build_dcgan(Network *network, const Blueprint *plan) {
    ConvShape shapes[MAX_LAYERS], shape = point_shape(0, plan->channels);
    size_t count = 0;
    network->axes = plan->form->axes;
    for (int i = 0; i < network->axes; i++)
        shape.axes[MAX_AXES - network->axes + i].small = plan->form->extent[i];

    shapes[count++] = shape = next_shape(shape, plan->width, HALVE);
    for (int64_t i = 0; i < plan->options->extra_layers; i++)
        shapes[count++] = shape = next_shape(shape, plan->width, KEEP_SIZE);
    while (can_halve(shape) && count + 1 < MAX_LAYERS)
        shapes[count++] = shape = next_shape(
            shape, min_size(2 * shape.small_channels, WIDEST_MULTIPLE * plan->width), HALVE);
    shapes[count++] = next_shape(shape, plan->vector, COVER);

    for (size_t i = 0; i < count; i++) {
        const bool is_last = i + 1 == count;
        network_add(network,
                    (Layer){shapes[plan->is_generator ? count - 1 - i : i],
                            .upward = plan->is_generator,
                            .has_norm = plan->has_norm && !is_last && (plan->is_generator || i > 0),
                            .activation = is_last ? plan->last : plan->hidden});
    }
}

static void (*const builders[])(Network *, const Blueprint *) = {
    [ARCH_MLP] = build_mlp,
    [ARCH_DCGAN] = build_dcgan,
};

Status gan_build(Gan *gan, const NetworkOptions *options, const SampleForm *form) {
    *gan = (Gan){.generator.architecture = options->arch,
                 .critic.architecture = options->critic_arch,
                 .form = *form,
                 .latent = options->latent,
                 .projected = options->critic_arch == ARCH_DCGAN ? form->classes : 0,
                 .temperature = (float)options->temperature};
    gan->appended = condition_width(form) - gan->projected;
    builders[options->arch](
        &gan->generator,
        &(Blueprint){options, form, .is_generator = true,
                     .has_norm = options->batch_norm & NORM_GENERATOR, .width = options->width,
                     .channels = form->channels, .vector = gan->latent + condition_width(form),
                     .hidden = options->activation, .last = form->bounded ? TANH : NO_ACTIVATION});
    builders[options->critic_arch](
        &gan->critic,
        &(Blueprint){options, form, .has_norm = options->batch_norm & NORM_CRITIC,
                     .width = options->critic_width, .channels = form->channels + gan->appended,
                     .vector = 1 + gan->projected, .hidden = options->critic_activation,
                     .last = NO_ACTIVATION});
    const double largest = max_size(gan->generator.parameter_count, gan->critic.parameter_count);
    if (largest > MOST_PARAMETERS)
        return FAIL_USAGE(
            "a network would have %.3g parameters, and the limit is %g; lower --width", largest,
            MOST_PARAMETERS);
    return OK;
}

static Status describe(Pool *pool, const char **text, const Network *network) {
    const Layer *first = network->layers;
    TRY(pool_format(pool, text, "%s %zu", architecture_names[network->architecture],
                    first->upward ? first->shape.small_channels : first->shape.large_channels));
    for (const Layer *layer = first; layer <= last_layer(network); layer++)
        TRY(pool_format(pool, text, "%s-%zu", *text, layer->channels));
    return pool_format(pool, text, "%s, %s%s, %zu parameters", *text,
                       network->layer_count > 1 ? activation_names[first->activation] : "linear",
                       network->statistics_count ? ", batch norm" : "", network_size(network));
}

Status gan_describe(Pool *pool, const char **text, const Gan *gan) {
    const char *generator, *critic;
    TRY(describe(pool, &generator, &gan->generator));
    TRY(describe(pool, &critic, &gan->critic));
    return pool_format(pool, text, "generator  %s\ncritic     %s", generator, critic);
}
