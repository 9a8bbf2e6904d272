#include "nn/gan.h"

#include <string.h>
#include <strings.h>

#include "base/text_file.h"
#include "nn/models/blueprint.h"
#include "nn/models/physical.h"
#include "nn/notation.h"
#include "nn/operation.h"

static const Builders *const models[] = {[ARCH_MLP] = &mlp_builders,
                                         [ARCH_DCGAN] = &dcgan_builders,
                                         [ARCH_RESNET] = &resnet_builders,
                                         [ARCH_FIELD] = &field_builders,
                                         [ARCH_PROFILE] = &profile_builders};

static Status build_from_options(Pool *pool, Gan *gan, const NetworkOptions *options) {
    Blueprint generator = {pool,
                           &gan->generator,
                           options,
                           .width = options->width,
                           .activation = activation_names[options->activation],
                           .has_norm = options->batch_norm & NORM_GENERATOR};
    Blueprint critic = {pool,
                        &gan->critic,
                        options,
                        .width = options->critic_width,
                        .activation = activation_names[options->critic_activation],
                        .has_norm = options->batch_norm & NORM_CRITIC};
    if (gan->form.field.features &&
        (options->arch != ARCH_FIELD || options->critic_arch != ARCH_FIELD))
        return FAIL_USAGE("a field as the condition needs --arch field, or --networks");
    TRY(models[options->arch]->generator(&generator));
    TRY(physical_keep_rules(&generator));
    return models[options->critic_arch]->critic(&critic);
}

static bool has_operation(const Network *network, const Operation *operation) {
    for (size_t l = 0; l < network->layer_count; l++)
        if (network->layers[l].operation == operation) return true;
    return false;
}

// The network that a heading such as [critic] opens, or NULL if the line is no heading.
static Network *network_of_heading(Gan *gan, const char *line) {
    if (strcasecmp(line, "[generator]") == 0) return &gan->generator;
    return strcasecmp(line, "[critic]") == 0 ? &gan->critic : NULL;
}

static char *without_comment(char *line) {
    line += strspn(line, " \t");
    size_t length = strcspn(line, "#");
    while (length && strchr(" \t", line[length - 1]))
        length--;
    line[length] = '\0';
    return line;
}

static Status read_line(Pool *pool, Gan *gan, Network **network, const char *line, int number) {
    Network *opened = network_of_heading(gan, line);
    if (opened) {
        *network = opened;
        return opened->layer_count ? FAIL_USAGE("this heading stands twice") : OK;
    }
    if (!*network || *line == '[')
        return FAIL_USAGE("expected the heading [generator] or [critic]");
    TRY(notation_add_line(pool, *network, line));
    Layer *layer = &(*network)->layers[(*network)->layer_count - 1];
    const Operation *operation = layer->operation;
    layer->line_number = number;
    if (*network == &gan->generator && operation == &sample_op)
        return FAIL_USAGE("only the critic sees a sample");
    if (operation == &retouch_op &&
        (*network == &gan->critic || !same_grid(layer->in[0], layer->out)))
        return FAIL_USAGE("it is for the generator, and must wrap on every axis");
    if (operation == &regrade_op &&
        (!has_operation(*network, &retouch_op) || extent_floats(layer->out) != gan->form.features))
        return FAIL_USAGE("it comes after a retouch, on the grid of a sample");
    if (*network == &gan->critic && (operation == &latent_op || operation == &noise_op))
        return FAIL_USAGE("only the generator has random inputs");
    return OK;
}

static Status check_all_are_read(const Layer **faulty, const Network *network) {
    for (*faulty = network->layers; *faulty < last_layer(network); ++*faulty)
        if (!(*faulty)->readers) return FAIL_USAGE("no later layer reads it");
    return (*faulty)->is_learned ? OK : FAIL_USAGE("the network has no parameters");
}

// A network that ignored the condition would train without complaint, and be wrong.
static Status check_reads_condition(const Network *network) {
    if (has_operation(network, &condition_op)) return OK;
    const bool lacks_classes = network->form.classes && !has_operation(network, &classes_op);
    const bool lacks_numbers = network->form.numbers && !has_operation(network, &numbers_op);
    if (network->form.field.features && !has_operation(network, &field_op))
        return FAIL_USAGE("the data has a field as its condition, but the network ends without "
                          "reading it; add a field layer");
    if (!lacks_classes && !lacks_numbers) return OK;
    return FAIL_USAGE("the data has a condition, but the network ends without reading its %s; "
                      "add a condition layer, or give --condition none",
                      lacks_classes ? "classes" : "numbers");
}

// Each of these names the layer that is at fault.
typedef Status Check(const Layer **faulty, const Network *network);

static Status check_generator(const Layer **faulty, const Network *network) {
    const SampleForm *form = &network->form;
    const Extent sample = extent_of(grid_of_form(form), form->channels),
                 out = last_layer(network)->out;
    TRY(check_all_are_read(faulty, network));
    if (extent_floats(out) != form->features || (out.axes && !same_grid(out, sample)))
        return FAIL_USAGE("the generator ends in %s, but a sample is %s", extent_text(out).text,
                          extent_text(sample).text);
    if (form->one_hot_count && last_layer(network)->activation != NO_ACTIVATION)
        return FAIL_USAGE("a table's categories are drawn from logits, so the generator must end "
                          "without an activation");
    if (network->latent == NO_LAYER)
        return FAIL_USAGE("the generator ends without reading a latent");
    return check_reads_condition(network);
}

static bool goes_round_view(const Network *network, int input) {
    return input != NO_LAYER && input < network->view && network->layers[input].sees_sample;
}

static Status check_view(const Layer **faulty, const Network *network) {
    const Layer *view = &network->layers[network->view];
    for (*faulty = view + 1; *faulty <= last_layer(network); ++*faulty) {
        const Layer *layer = *faulty;
        if (layer->operation->lacks_tangent && layer->sees_sample)
            return FAIL_USAGE("%s must come before the line that has penalty-here",
                              layer->operation->name);
        if (goes_round_view(network, layer->inputs[0]) ||
            goes_round_view(network, layer->inputs[1]) || goes_round_view(network, layer->skip))
            return FAIL_USAGE("it sees the sample other than through %s, where the penalty is",
                              view->name);
    }
    return OK;
}

static Status check_critic(const Layer **faulty, const Network *network) {
    const Extent out = last_layer(network)->out;
    TRY(check_all_are_read(faulty, network));
    if (extent_floats(out) != 1)
        return FAIL_USAGE("the critic ends in %s, but a score is 1 value", extent_text(out).text);
    if (network->sample == NO_LAYER) return FAIL_USAGE("the critic ends without reading a sample");
    TRY(check_reads_condition(network));
    return check_view(faulty, network);
}

static Status check_network(const Network *network, Check *check, const char *origin) {
    const Layer *faulty;
    const Status status = check(&faulty, network);
    if (status == OK) return OK;
    return status_in(status, "%s, line %d (%s)", origin, faulty->line_number, faulty->line);
}

static Status build_from_text(Pool *pool, Gan *gan, const char *text, const char *origin) {
    SCOPED_POOL(scratch);
    Network *network = NULL;
    TRY(pool_format(&scratch, &text, "%s", text));
    char *rest = (char *)text;
    for (int number = 1; rest; number++) {
        const char *line = without_comment(strsep(&rest, "\n"));
        if (!*line) continue;
        TRY(status_in(read_line(pool, gan, &network, line, number), "%s, line %d (%.100s)", origin,
                      number, line));
    }
    if (!gan->generator.layer_count || !gan->critic.layer_count)
        return FAIL_USAGE("%s needs layers under both [generator] and [critic]", origin);
    TRY(check_network(&gan->generator, check_generator, origin));
    return check_network(&gan->critic, check_critic, origin);
}

Status gan_build(Pool *pool, Gan *gan, const NetworkOptions *options, const SampleForm *form) {
    SCOPED_POOL(scratch);
    const char *text, *generator, *critic;
    *gan =
        (Gan){network_start(options->networks ? "custom" : architecture_names[options->arch], form),
              network_start(options->networks ? "custom" : architecture_names[options->critic_arch],
                            form),
              *form, .temperature = (float)options->temperature};
    if (options->recorded) {
        TRY(build_from_text(pool, gan, options->recorded, "the checkpoint's networks"));
    } else if (options->networks) {
        TRY(text_file_read(&scratch, &text, options->networks));
        TRY(build_from_text(pool, gan, text, options->networks));
    } else {
        TRY(build_from_options(pool, gan, options));
    }
    gan->latent = network_randoms(&gan->generator);
    TRY(notation_print(&scratch, &generator, &gan->generator));
    TRY(notation_print(&scratch, &critic, &gan->critic));
    return pool_format(pool, &gan->text, "[generator]\n%s\n[critic]\n%s", generator, critic);
}

// The channels before and after a layer's matrix.
static size_t channels_before(const Layer *layer) {
    const ConvShape *shape = &layer->weight.shape;
    return layer->operation == &deconv_op ? shape->small_channels : shape->large_channels;
}

static size_t channels_after(const Layer *layer) {
    const ConvShape *shape = &layer->weight.shape;
    return layer->operation == &deconv_op ? shape->large_channels : shape->small_channels;
}

// Gives the widths of a short network, and for a long one only the count of its matrices.
static Status describe(Pool *pool, const char **text, const Network *network) {
    enum { MOST_LISTED = 8 };
    const char *widths = "", *activation = NULL;
    size_t matrices = 0;
    for (const Layer *layer = network->layers; layer <= last_layer(network); layer++) {
        if (!activation && layer->activation != NO_ACTIVATION && layer != last_layer(network))
            activation = activation_names[layer->activation];
        if (!layer->weight.is_matrix || matrices++ >= MOST_LISTED) continue;
        if (!*widths) TRY(pool_format(pool, &widths, "%zu", channels_before(layer)));
        TRY(pool_format(pool, &widths, "%s-%zu", widths, channels_after(layer)));
    }
    if (matrices > MOST_LISTED) TRY(pool_format(pool, &widths, "of %zu layers", matrices));
    return pool_format(pool, text, "%s %s, %s%s, %zu parameters", network->kind, widths,
                       activation ? activation : "linear",
                       network->has_batch_norm ? ", batch norm" : "", network_size(network));
}

Status gan_describe(Pool *pool, const char **text, const Gan *gan) {
    const char *generator, *critic;
    TRY(describe(pool, &generator, &gan->generator));
    TRY(describe(pool, &critic, &gan->critic));
    return pool_format(pool, text, "generator  %s\ncritic     %s", generator, critic);
}
