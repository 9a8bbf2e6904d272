// For samples in which each cell has a meaning of its own, such as the showers of a calorimeter.
// Dense layers give each cell a mean and an amount of noise, and the critic sees sums as well.
#include "nn/models/physical.h"

static Status add_hidden_layers(Blueprint *plan) {
    for (int64_t i = 1; i <= plan->options->depth; i++)
        TRY(blueprint_line(plan, "hidden%lld = dense channels=%zu " BEFORE_ACTIVATION " bias %s",
                           (long long)i, plan->width, plan->activation));
    return OK;
}

// It starts close to plain noise, which the trend gives the mean and spread of each cell.
static Status build_generator(Blueprint *plan) {
    const SampleForm *form = &plan->network->form;
    const char *grid = form->axes ? "grid=sample" : "";
    TRY(blueprint_latent(plan));
    const char *input = last_layer(plan->network)->name;
    const char *chance = has_total(form, TOTAL_DRAWN) ? "chance" : NULL;
    if (chance) { // the hidden layers know the total, so that the cells can suit it
        TRY(blueprint_line(plan, "%s = noise channels=1", chance));
        TRY(blueprint_line(plan, "told = concat %s %s", input, chance));
    }
    TRY(add_hidden_layers(plan));
    TRY(blueprint_line(plan, "cells = dense %s channels=%zu gain=0.3 bias", grid,
                       2 * form->channels));
    TRY(blueprint_line(plan, "grain = noise %s channels=sample", grid));
    TRY(blueprint_line(plan, "standard = modulate grain cells"));
    return physical_ending(plan, chance);
}

static Status build_critic(Blueprint *plan) {
    const SampleForm *form = &plan->network->form;
    TRY(physical_sample(plan));
    TRY(blueprint_line(plan, "cells = reshape channels=%zu %s", form->features,
                       has_sums(form) ? "" : "penalty-here"));
    if (has_sums(form)) {
        TRY(physical_sums(plan));
        TRY(blueprint_line(plan, "seen = concat cells standard-sums penalty-here"));
    }
    if (condition_width(form)) TRY(blueprint_append(plan, "condition"));
    TRY(add_hidden_layers(plan));
    return blueprint_line(plan, "score = dense channels=1 bias");
}

const Builders profile_builders = {build_generator, build_critic};
