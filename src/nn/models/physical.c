#include "nn/models/physical.h"

#include "nn/operation.h"

static bool has_empty_cells(const SampleForm *form) {
    for (size_t c = 0; form->traits && form->traits->scales && c < amount_channels(form); c++)
        if (form->traits->scales[c].has_empty_cells) return true;
    return false;
}

Status physical_keep_rules(Blueprint *plan) {
    const SampleForm *form = &plan->network->form;
    const Layer *last = last_layer(plan->network);
    const char *values = last->name;
    if (last->operation == &conserve_op || last->operation == &snap_op) return OK;
    if (!has_exact_total(form))
        return has_empty_cells(form) ? blueprint_line(plan, "kept = snap") : OK;
    TRY(blueprint_line(plan, "level = level"));
    return blueprint_line(plan, "kept = conserve %s level", values);
}

static Status learn_totals(Blueprint *plan, const char *features) {
    TRY(blueprint_line(plan, "total = dense %s channels=%zu gain=2 bias", features,
                       amount_channels(&plan->network->form)));
    TRY(blueprint_line(plan, "usual-total = trend of=totals"));
    TRY(blueprint_line(plan, "level = modulate total usual-total"));
    return blueprint_line(plan, "kept = conserve values level");
}

Status physical_ending(Blueprint *plan, const char *features) {
    const SampleForm *form = &plan->network->form;
    const char *standard = last_layer(plan->network)->name;
    if (!form->traits) return form->bounded ? blueprint_line(plan, "values = reshape tanh") : OK;
    TRY(blueprint_line(plan, "usual = trend"));
    TRY(blueprint_line(plan, "values = modulate %s usual", standard));
    if (has_exact_total(form)) return physical_keep_rules(plan);
    if (features && has_total(form, TOTAL_LEARNED)) return learn_totals(plan, features);
    return form->traits->scales && !form->traits->has_open_ends
               ? blueprint_line(plan, "kept = snap")
               : OK;
}

Status physical_sample(Blueprint *plan) {
    TRY(blueprint_line(plan, "x = sample"));
    if (!plan->network->form.traits) return OK;
    TRY(blueprint_line(plan, "usual = detrend"));
    return blueprint_line(plan, "standard = modulate x usual");
}

Status physical_sums(Blueprint *plan) {
    TRY(blueprint_line(plan, "sums = sums x"));
    TRY(blueprint_line(plan, "usual-sums = detrend of=sums"));
    return blueprint_line(plan, "standard-sums = modulate sums usual-sums");
}
