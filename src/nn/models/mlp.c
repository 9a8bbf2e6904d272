// Dense layers of one width. Checkpoints of format 1 rely on these layers and their names.
#include "nn/models/blueprint.h"

static Status add_hidden(Blueprint *plan, bool is_normed) {
    return blueprint_hidden(plan, is_normed, "dense channels=%zu %s", plan->width,
                            is_normed ? "" : "bias");
}

static Status build_generator(Blueprint *plan) {
    TRY(blueprint_latent(plan));
    for (int64_t i = 0; i < plan->options->depth; i++)
        TRY(add_hidden(plan, plan->has_norm));
    TRY(blueprint_line(plan, "%d = dense %s channels=sample bias %s", plan->module,
                       plan->network->form.axes ? "grid=sample" : "", blueprint_ending(plan)));
    return blueprint_finish_row(plan);
}

static Status build_critic(Blueprint *plan) {
    const SampleForm *form = &plan->network->form;
    TRY(blueprint_sample(plan));
    if (condition_width(form)) {
        const size_t floats = extent_floats(last_layer(plan->network)->out);
        if (form->axes) TRY(blueprint_line(plan, "flat = reshape channels=%zu", floats));
        TRY(blueprint_append(plan, "condition"));
    }
    for (int64_t i = 0; i < plan->options->depth; i++)
        TRY(add_hidden(plan, plan->has_norm && i > 0));
    return blueprint_line(plan, "%d = dense channels=1 bias", plan->module);
}

const Builders mlp_builders = {build_generator, build_critic};
