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

static Status draw_total(Blueprint *plan, const char *chance) {
    TRY(blueprint_line(plan, "quantiles = trend of=quantiles"));
    TRY(blueprint_line(plan, "total = quantile %s quantiles", chance));
    TRY(blueprint_line(plan, "usual-total = trend of=totals"));
    TRY(blueprint_line(plan, "level = modulate total usual-total"));
    return blueprint_line(plan, "kept = conserve values level");
}

Status physical_ending(Blueprint *plan, const char *chance) {
    const SampleForm *form = &plan->network->form;
    const char *standard = last_layer(plan->network)->name;
    if (!form->traits) return form->bounded ? blueprint_line(plan, "values = reshape tanh") : OK;
    TRY(blueprint_line(plan, "usual = trend"));
    TRY(blueprint_line(plan, "values = modulate %s usual", standard));
    if (has_exact_total(form)) return physical_keep_rules(plan);
    if (chance) return draw_total(plan, chance);
    const bool is_snapped = form->traits->scales && !form->traits->has_open_ends;
    return is_snapped ? blueprint_line(plan, "kept = snap") : OK;
}

Status physical_sample(Blueprint *plan) {
    TRY(blueprint_line(plan, "x = sample"));
    if (!plan->network->form.traits) return OK;
    TRY(blueprint_line(plan, "usual = detrend"));
    return blueprint_line(plan, "standard = modulate x usual");
}

Status physical_sums(Blueprint *plan) {
    TRY(blueprint_line(plan, "sums = sums x"));
    // They are few beside the cells, so they are shown larger, and the penalty holds them back
    // less.
    TRY(blueprint_line(plan, "usual-sums = detrend of=sums gain=4"));
    return blueprint_line(plan, "standard-sums = modulate sums usual-sums");
}
