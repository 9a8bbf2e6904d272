#include "nn/models/blueprint.h"

#include <stdarg.h>
#include <stdio.h>

#include "nn/notation.h"

enum { LINE_BYTES = 256 };

Status blueprint_line(Blueprint *plan, const char *format, ...) {
    char line[LINE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    return notation_add_line(plan->pool, plan->network, line);
}

Status blueprint_hidden(Blueprint *plan, bool is_normed, const char *format, ...) {
    char layer[LINE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(layer, sizeof layer, format, arguments);
    va_end(arguments);
    if (is_normed) TRY(blueprint_line(plan, "%d = %s", plan->module++, layer));
    TRY(blueprint_line(plan, "%d = %s %s", plan->module, is_normed ? "batchnorm" : layer,
                       plan->activation));
    plan->module += 2; // the activation is a module too
    return OK;
}

Status blueprint_append(Blueprint *plan, const char *part) {
    const char *before = last_layer(plan->network)->name;
    TRY(blueprint_line(plan, "%s = %s", part, part));
    return blueprint_line(plan, "input = concat %s %s", before, part);
}

static bool is_balanced(const Blueprint *plan) {
    return plan->options->levels == LEVELS_BALANCED && plan->network->form.shares;
}

static bool is_led(const Blueprint *plan) {
    return is_balanced(plan) && plan->network->form.lead.count;
}

Status blueprint_latent(Blueprint *plan) {
    TRY(blueprint_line(plan, "z = latent channels=%lld", (long long)plan->options->latent));
    if (is_led(plan)) return blueprint_append(plan, "lead");
    return condition_width(&plan->network->form) ? blueprint_append(plan, "condition") : OK;
}

Status blueprint_finish_row(Blueprint *plan) {
    if (!is_balanced(plan)) return OK;
    TRY(blueprint_line(plan, "logits = logits"));
    return is_led(plan) ? blueprint_line(plan, "row = settle logits lead") : OK;
}

Status blueprint_sample(Blueprint *plan) {
    TRY(blueprint_line(plan, "x = sample"));
    if (plan->options->fourier)
        TRY(blueprint_line(plan, "waves = fourier frequencies=%lld %s",
                           (long long)plan->options->fourier,
                           is_balanced(plan) ? "" : "penalty-here"));
    return is_balanced(plan) ? blueprint_line(plan, "balanced = balance penalty-here") : OK;
}

Status blueprint_project(Blueprint *plan) {
    const char *scores = last_layer(plan->network)->name;
    if (!plan->network->form.classes) return OK;
    TRY(blueprint_line(plan, "classes = classes"));
    return blueprint_line(plan, "score = project %s classes", scores);
}

const char *blueprint_ending(const Blueprint *plan) {
    return plan->network->form.bounded ? "tanh" : "";
}

bool grid_can_halve(Sizes grid) {
    for (int axis = 0; axis < grid.count; axis++)
        if (grid.along[axis] >= SMALLEST_HALVED) return true;
    return false;
}

Sizes grid_halved(Sizes grid) {
    for (int axis = 0; axis < grid.count; axis++)
        if (grid.along[axis] >= SMALLEST_HALVED) grid.along[axis] /= 2;
    return grid;
}

ExtentText sizes_text(Sizes sizes) {
    const size_t last = sizes.along[--sizes.count];
    return extent_text(extent_of(sizes, last));
}

ExtentText short_sizes_text(Sizes sizes) {
    for (int axis = 1; axis < sizes.count; axis++)
        if (sizes.along[axis] != sizes.along[0]) return sizes_text(sizes);
    sizes.count = 1;
    return sizes_text(sizes);
}
