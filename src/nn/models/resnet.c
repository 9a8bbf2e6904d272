// Residual networks. On a grid there is a block at each size below the sample's, with 3-wide
// kernels. On flat vectors the blocks are dense, and there are --depth of them.
#include "nn/models/blueprint.h"

enum { WIDEST_MULTIPLE = 4, MOST_LEVELS = 32 };

// First weights that make a block start close to doing nothing.
#define ENDING_BLOCK "gain=0.5"

// The sizes that blocks work at, from the largest down.
typedef struct {
    Sizes grid[MOST_LEVELS];
    size_t channels[MOST_LEVELS], count;
} Levels;

static Levels plan_levels(const Blueprint *plan) {
    Levels levels = {.count = 0};
    Sizes grid = grid_of_form(&plan->network->form);
    size_t channels = plan->width;
    do {
        levels.grid[levels.count] = grid = grid_halved(grid);
        levels.channels[levels.count++] = channels;
        channels = min_size(2 * channels, WIDEST_MULTIPLE * plan->width);
    } while (grid_can_halve(grid));
    return levels;
}

static bool has_grid(const Blueprint *plan) {
    return plan->network->form.axes > 0;
}

static bool is_generator(const Blueprint *plan) {
    return plan->network->latent != NO_LAYER;
}

// In the generator, the condition scales and shifts the inside of each block.
static Status add_inner_half(Blueprint *plan, const char *operation, int block) {
    const size_t channels = last_layer(plan->network)->out.channels;
    const bool is_modulated = is_generator(plan) && condition_width(&plan->network->form);
    const char *activation = is_modulated ? "" : plan->activation;
    if (plan->has_norm) {
        TRY(blueprint_line(plan, "inner%d = %s " BEFORE_ACTIVATION, block, operation));
        TRY(blueprint_line(plan, "norm%d = batchnorm %s", block, activation));
    } else {
        TRY(blueprint_line(plan, "inner%d = %s " BEFORE_ACTIVATION " bias %s", block, operation,
                           activation));
    }
    if (!is_modulated) return OK;
    const char *inner = last_layer(plan->network)->name;
    TRY(blueprint_line(plan, "style%d = dense condition channels=%zu " ENDING_BLOCK, block,
                       2 * channels));
    return blueprint_line(plan, "styled%d = modulate %s style%d %s", block, inner, block,
                          plan->activation);
}

static Status add_blocks(Blueprint *plan, int64_t count) {
    const char *operation = has_grid(plan) ? "conv kernel=3" : "dense";
    for (int64_t i = 0; i < count; i++) {
        const char *trunk = last_layer(plan->network)->name;
        const int block = ++plan->module;
        TRY(add_inner_half(plan, operation, block));
        TRY(blueprint_line(plan, "block%d = %s " ENDING_BLOCK " skip=%s", block, operation, trunk));
    }
    return OK;
}

// Channels change on the smaller grid, where that is cheap.
static Status set_channels(Blueprint *plan, size_t channels, size_t level) {
    if (last_layer(plan->network)->out.channels == channels) return OK;
    return blueprint_line(plan, "mix%zu = conv channels=%zu kernel=1 " ON_TRUNK, level, channels);
}

static size_t outermost_channels(const Blueprint *plan) {
    return divide_up(plan->width, 2);
}

static Status build_flat_generator(Blueprint *plan) {
    TRY(blueprint_line(plan, "start = dense channels=%zu " ON_TRUNK " bias", plan->width));
    TRY(add_blocks(plan, plan->options->depth));
    TRY(blueprint_line(plan, "out = dense channels=sample bias %s", blueprint_ending(plan)));
    return blueprint_finish_row(plan);
}

static Status build_generator(Blueprint *plan) {
    TRY(blueprint_latent(plan));
    if (!has_grid(plan)) return build_flat_generator(plan);
    const Levels levels = plan_levels(plan);
    TRY(blueprint_line(plan, "start = dense grid=%s channels=%zu " ON_TRUNK " bias",
                       sizes_text(levels.grid[levels.count - 1]).text,
                       levels.channels[levels.count - 1]));
    for (size_t level = levels.count; level--;) {
        TRY(add_blocks(plan, 1 + plan->options->extra_layers));
        TRY(set_channels(plan, level ? levels.channels[level - 1] : outermost_channels(plan),
                         level));
        TRY(blueprint_line(plan, "up%zu = upsample grid=%s", level,
                           level ? sizes_text(levels.grid[level - 1]).text : "sample"));
    }
    TRY(blueprint_line(plan, "detail = conv kernel=3 " ON_TRUNK " bias %s", plan->activation));
    return blueprint_line(plan, "out = conv channels=sample kernel=3 bias %s",
                          blueprint_ending(plan));
}

static Status build_flat_critic(Blueprint *plan) {
    if (condition_width(&plan->network->form)) TRY(blueprint_append(plan, "condition"));
    TRY(blueprint_line(plan, "start = dense channels=%zu " BEFORE_ACTIVATION " bias %s",
                       plan->width, plan->activation));
    TRY(add_blocks(plan, plan->options->depth));
    return blueprint_line(plan, "out = dense channels=1 bias");
}

static Status build_critic(Blueprint *plan) {
    const SampleForm *form = &plan->network->form;
    TRY(blueprint_sample(plan));
    if (!has_grid(plan)) return build_flat_critic(plan);
    const Levels levels = plan_levels(plan);
    if (form->numbers) TRY(blueprint_append(plan, "numbers"));
    TRY(blueprint_line(plan, "start = conv channels=%zu kernel=3 " BEFORE_ACTIVATION " bias %s",
                       outermost_channels(plan), plan->activation));
    for (size_t level = 0; level < levels.count; level++) {
        TRY(blueprint_line(plan, "down%zu = downsample grid=%s", level,
                           sizes_text(levels.grid[level]).text));
        TRY(set_channels(plan, levels.channels[level], level));
        TRY(add_blocks(plan, 1 + plan->options->extra_layers));
    }
    TRY(blueprint_line(plan, "features = reshape %s", plan->activation));
    TRY(blueprint_line(plan, "out = dense channels=%zu bias", 1 + form->classes));
    return blueprint_project(plan);
}

const Builders resnet_builders = {build_generator, build_critic};
