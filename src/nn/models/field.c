// Fully convolutional networks for stationary signals, maps and volumes. No layer knows where it
// is, so a generator can make a field of any size. It takes fresh noise and the condition at each
// scale, and the critic's score is a mean over space at each scale.
#include <stdio.h>

#include "nn/models/field_levels.h"
#include "nn/models/physical.h"

enum { NOISE_CHANNELS = 4, STYLE_WIDTH = 32 };

// A critic that started with steep slopes would send the generator off at random.
#define QUIET "gain=0.01"

// --width is the channels at half the size of a sample.
static size_t channels_at(const Blueprint *plan, size_t level) {
    if (level == 0) return divide_up(plan->width, 2);
    return level == 1 ? plan->width : 2 * plan->width;
}

static bool has_labels(const Blueprint *plan) {
    return plan->network->form.classes || plan->network->form.numbers;
}

static bool is_filtered(const SampleForm *form) {
    return form->traits && form->traits->whitening.taps;
}

static bool is_coloured(const SampleForm *form) {
    return form->traits && form->traits->colouring.taps;
}

static const char *last_name(const Blueprint *plan) {
    return last_layer(plan->network)->name;
}

typedef struct {
    char text[sizeof "wrap=dhw"];
} WrapText;

static WrapText wrap_text(const FieldLevels *levels) {
    WrapText wrap = {"wrap="};
    char *end = wrap.text + sizeof "wrap=" - 1, *const first = end;
    for (int axis = 0; axis < MAX_AXES; axis++)
        if (levels->wraps[axis]) *end++ = "dhw"[axis];
    return end > first ? wrap : (WrapText){""};
}

typedef struct {
    char text[3 * sizeof(ExtentText) + sizeof "kernel= stride= pad="];
} StrideText;

// Kernels that overlap by about half, so that every point is covered alike.
static StrideText stride_text(Sizes factor) {
    Sizes kernel = factor, pad = factor;
    for (int axis = 0; axis < factor.count; axis++) {
        pad.along[axis] = max_size(factor.along[axis] / 2, 1);
        kernel.along[axis] += 2 * pad.along[axis];
    }
    StrideText strided;
    snprintf(strided.text, sizeof strided.text, "kernel=%s stride=%s pad=%s",
             short_sizes_text(kernel).text, short_sizes_text(factor).text,
             short_sizes_text(pad).text);
    return strided;
}

// Leaves `style` for classes and numbers, or else `guide`, the field on the grid of a sample.
static Status add_condition(Blueprint *plan) {
    if (has_labels(plan)) {
        TRY(blueprint_line(plan, "condition = condition"));
        return blueprint_line(plan, "style = dense channels=%d " BEFORE_ACTIVATION " bias %s",
                              STYLE_WIDTH, plan->activation);
    }
    if (!plan->network->form.field.features) return OK;
    TRY(blueprint_line(plan, "field = field"));
    return blueprint_line(plan, "guide = upsample grid=sample");
}

// Adds fresh noise to the last layer, and any field of the condition.
static Status add_inputs(Blueprint *plan, const FieldLevels *levels, size_t level) {
    const char *trunk = last_name(plan);
    const ExtentText grid = sizes_text(levels->grid[level]);
    const size_t channels = channels_at(plan, level);
    if (plan->network->form.field.features) {
        if (level)
            TRY(blueprint_line(plan, "guide%zu = downsample guide grid=%s", level, grid.text));
        TRY(blueprint_line(plan, "guided%zu = conv %s channels=%zu %s skip=%s", level,
                           level ? last_name(plan) : "guide", channels, wrap_text(levels).text,
                           trunk));
        trunk = last_name(plan);
    }
    TRY(blueprint_line(plan, "noise%zu = noise grid=%s channels=%d", level, grid.text,
                       NOISE_CHANNELS));
    // What is to be coloured should start nearly white.
    const double gain = level == 0 && is_coloured(&plan->network->form) ? 2 : 0.2;
    return blueprint_line(plan, "noisy%zu = conv kernel=1 channels=%zu gain=%g skip=%s", level,
                          channels, gain, trunk);
}

// Classes and numbers scale and shift the inside of a block. The trunk itself has no activation,
// which keeps fine lines smooth.
static Status add_block(Blueprint *plan, const FieldLevels *levels) {
    const char *trunk = last_name(plan);
    const size_t channels = last_layer(plan->network)->out.channels;
    const bool is_styled = has_labels(plan) && plan->network->latent != NO_LAYER;
    const int block = ++plan->module;
    TRY(blueprint_line(plan, "inner%d = conv %s " BEFORE_ACTIVATION " bias %s", block,
                       wrap_text(levels).text, is_styled ? "" : plan->activation));
    if (is_styled) {
        TRY(blueprint_line(plan, "style%d = dense style channels=%zu gain=0.3", block,
                           2 * channels));
        TRY(blueprint_line(plan, "styled%d = modulate inner%d style%d %s", block, block, block,
                           plan->activation));
    }
    return blueprint_line(plan, "block%d = conv %s skip=%s", block, wrap_text(levels).text, trunk);
}

static Status add_blocks(Blueprint *plan, const FieldLevels *levels, int64_t count) {
    for (int64_t i = 0; i < count; i++)
        TRY(add_block(plan, levels));
    return OK;
}

// Repeating values leaves far fewer false peaks than a transposed convolution does.
static Status add_level(Blueprint *plan, const FieldLevels *levels, size_t level) {
    const bool is_coarsest = level + 1 == levels->count;
    const size_t channels = channels_at(plan, level);
    if (is_coarsest) {
        TRY(blueprint_line(plan, "z = latent grid=%s channels=%lld",
                           sizes_text(levels->grid[level]).text, (long long)plan->options->latent));
        TRY(blueprint_line(plan, "start = conv channels=%zu %s " ON_TRUNK " bias", channels,
                           wrap_text(levels).text));
    } else {
        if (last_layer(plan->network)->out.channels != channels)
            TRY(blueprint_line(plan, "mix%zu = conv kernel=1 channels=%zu " ON_TRUNK, level,
                               channels));
        TRY(blueprint_line(plan, "up%zu = upsample grid=%s", level,
                           sizes_text(levels->grid[level]).text));
    }
    TRY(add_inputs(plan, levels, level));
    // A block on the coarsest grid would reach all the way round it, which a larger field would not
    // repeat.
    return add_blocks(plan, levels, is_coarsest && level > 0 ? 0 : 1 + plan->options->extra_layers);
}

static Status check_grid(const Blueprint *plan) {
    if (plan->network->form.axes) return OK;
    return FAIL_USAGE("--arch field needs signals, maps or volumes, and these samples are flat "
                      "vectors; name the axes with --layout or --shape");
}

static Status build_generator(Blueprint *plan) {
    const SampleForm *form = &plan->network->form;
    TRY(check_grid(plan));
    const FieldLevels levels = generator_levels(form);
    const WrapText wrap = wrap_text(&levels);
    TRY(add_condition(plan));
    for (size_t level = levels.count; level--;)
        TRY(add_level(plan, &levels, level));
    TRY(blueprint_line(plan, "out = conv channels=sample %s bias", wrap.text));
    if (is_coloured(form)) TRY(blueprint_line(plan, "coloured = colour wrap"));
    if (is_filtered(form)) TRY(blueprint_line(plan, "retouched = retouch wrap"));
    if (extent_floats(last_layer(plan->network)->out) != form->features)
        TRY(blueprint_line(plan, "piece = crop grid=sample"));
    // Bending the values of a steep spectrum would drown its faint frequencies.
    if (is_filtered(form) && !is_coloured(form)) TRY(blueprint_line(plan, "regraded = regrade"));
    return physical_ending(plan, NULL);
}

static bool has_peaks(const SampleForm *form) {
    for (size_t c = 0; form->traits->scales && c < form->channels; c++)
        if (form->traits->scales[c].curve != CURVE_LINEAR) return true;
    return false;
}

// Standard values, whitened ones, and where the scale hides them the peaks.
static Status add_features(Blueprint *plan) {
    const SampleForm *form = &plan->network->form;
    const FieldLevels whole = critic_levels(form, grid_of_form(form));
    TRY(physical_sample(plan));
    if (!is_filtered(form)) return blueprint_line(plan, "seen = reshape penalty-here");
    if (has_peaks(form)) {
        TRY(blueprint_line(plan, "peaks = root x gain=2"));
        TRY(blueprint_line(plan, "plain = concat standard peaks"));
    }
    const char *plain = last_name(plan);
    TRY(blueprint_line(plan, "white = whiten standard %s", wrap_text(&whole).text));
    TRY(blueprint_line(plan, "middle = crop %s grid=%s", plain,
                       sizes_text(grid_of(last_layer(plan->network)->out)).text));
    return blueprint_line(plan, "seen = concat middle white penalty-here");
}

// Beside its features, the critic sees any field of the condition.
static Status add_view(Blueprint *plan) {
    const SampleForm *form = &plan->network->form;
    TRY(add_features(plan));
    const ExtentText grid = sizes_text(grid_of(last_layer(plan->network)->out));
    TRY(add_condition(plan));
    if (!form->field.features) return OK;
    TRY(blueprint_line(plan, "guide-middle = crop grid=%s", grid.text));
    return blueprint_line(plan, "both = concat seen guide-middle");
}

// The condition only shifts the critic's features. Scaling them would make it curved, which costs
// the penalty another pass.
static Status add_critic_layer(Blueprint *plan, const char *input, const char *settings,
                               const FieldLevels *levels, size_t level) {
    const size_t channels = channels_at(plan, level);
    TRY(blueprint_line(plan, "down%zu = conv %s channels=%zu %s %s " BEFORE_ACTIVATION " bias %s",
                       level, input, channels, settings, wrap_text(levels).text,
                       has_labels(plan) ? "" : plan->activation));
    if (!has_labels(plan)) return OK;
    TRY(blueprint_line(plan, "style%zu = dense style channels=%zu gain=0.3", level, channels));
    return blueprint_line(plan, "styled%zu = add down%zu style%zu %s", level, level, level,
                          plan->activation);
}

static Status build_critic(Blueprint *plan) {
    const SampleForm *form = &plan->network->form;
    TRY(check_grid(plan));
    TRY(add_view(plan));
    const char *trunk = form->field.features ? "both" : "seen", *means = NULL;
    const FieldLevels levels =
        critic_levels(form, grid_of(plan->network->layers[plan->network->view].out));
    for (size_t level = levels.count == 1 ? 0 : 1; level < levels.count; level++) {
        TRY(add_critic_layer(plan, trunk, level ? stride_text(levels.factor[level - 1]).text : "",
                             &levels, level));
        TRY(add_blocks(plan, &levels, plan->options->extra_layers));
        trunk = last_name(plan);
        TRY(blueprint_line(plan, "mean%zu = mean", level));
        if (means) TRY(blueprint_line(plan, "means%zu = concat %s mean%zu", level, means, level));
        means = last_name(plan);
    }
    if (!has_labels(plan)) return blueprint_line(plan, "score = dense channels=1 " QUIET);
    TRY(blueprint_line(plan, "scores = dense channels=%zu " QUIET, 1 + condition_width(form)));
    return blueprint_line(plan, "score = project scores condition");
}

const Builders field_builders = {build_generator, build_critic};
