// Fully convolutional networks for stationary signals, maps and volumes. No layer knows where it
// is, so a generator can make a field of any size. It takes fresh noise and the condition at each
// scale, and the critic's score is a mean over space at each scale.
#include <stdio.h>

#include "nn/models/field_levels.h"
#include "nn/models/physical.h"

enum { NOISE_CHANNELS = 4, STYLE_WIDTH = 32 };

// --width is the channels at half the size of a sample.
static size_t channels_at(const Blueprint *plan, size_t level) {
    if (level == 0) return divide_up(plan->width, 2);
    return level == 1 ? plan->width : 2 * plan->width;
}

static bool has_labels(const Blueprint *plan) {
    return plan->network->form.classes || plan->network->form.numbers;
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

// Adds noise and the condition to the last layer, and applies the activation.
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
    TRY(blueprint_line(plan, "noisy%zu = conv kernel=1 channels=%zu gain=0.5 skip=%s %s", level,
                       channels, trunk, has_labels(plan) ? "" : plan->activation));
    if (!has_labels(plan)) return OK;
    TRY(blueprint_line(plan, "style%zu = dense style channels=%zu gain=0.3", level, 2 * channels));
    return blueprint_line(plan, "styled%zu = modulate noisy%zu style%zu %s", level, level, level,
                          plan->activation);
}

static Status add_blocks(Blueprint *plan, const FieldLevels *levels, size_t level, int64_t count) {
    for (int64_t i = 0; i < count; i++)
        TRY(blueprint_line(plan, "block%zu-%lld = conv %s bias skip=%s %s", level, (long long)i,
                           wrap_text(levels).text, last_name(plan), plan->activation));
    return OK;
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
    const size_t coarsest = levels.count - 1;
    TRY(add_condition(plan));
    TRY(blueprint_line(plan, "z = latent grid=%s channels=%lld",
                       sizes_text(levels.grid[coarsest]).text, (long long)plan->options->latent));
    TRY(blueprint_line(plan, "start = conv channels=%zu %s " BEFORE_ACTIVATION " bias",
                       channels_at(plan, coarsest), wrap.text));
    TRY(add_inputs(plan, &levels, coarsest));
    for (size_t level = coarsest; level--;) {
        TRY(blueprint_line(plan,
                           "up%zu = deconv grid=%s channels=%zu %s %s " BEFORE_ACTIVATION " bias",
                           level, sizes_text(levels.grid[level]).text, channels_at(plan, level),
                           stride_text(levels.factor[level]).text, wrap.text));
        TRY(add_inputs(plan, &levels, level));
        TRY(add_blocks(plan, &levels, level, 1 + plan->options->extra_layers));
    }
    TRY(blueprint_line(plan, "out = conv channels=sample %s bias", wrap.text));
    if (form->traits && form->traits->colouring.taps)
        TRY(blueprint_line(plan, "coloured = colour wrap"));
    if (form->traits && form->traits->whitening.taps)
        TRY(blueprint_line(plan, "retouched = retouch wrap"));
    if (extent_floats(last_layer(plan->network)->out) != form->features)
        TRY(blueprint_line(plan, "piece = crop grid=sample"));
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
    if (!form->traits || !form->traits->whitening.taps)
        return blueprint_line(plan, "seen = reshape penalty-here");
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
        TRY(add_blocks(plan, &levels, level, plan->options->extra_layers));
        trunk = last_name(plan);
        TRY(blueprint_line(plan, "mean%zu = mean", level));
        if (means) TRY(blueprint_line(plan, "means%zu = concat %s mean%zu", level, means, level));
        means = last_name(plan);
    }
    if (!has_labels(plan)) return blueprint_line(plan, "score = dense channels=1");
    TRY(blueprint_line(plan, "scores = dense channels=%zu", 1 + condition_width(form)));
    return blueprint_line(plan, "score = project scores condition");
}

const Builders field_builders = {build_generator, build_critic};
