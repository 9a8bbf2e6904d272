// The lines around a network that use what config/field_traits.h knows of the data. Each adds
// nothing for data that lacks the trait.
#pragma once

#include "nn/models/blueprint.h"

// Ends a generator whose last layer gives standard values. `chance` names the normal number that
// its total is drawn by, or is NULL if it has none.
Status physical_ending(Blueprint *plan, const char *chance);

// Makes any generator keep the totals that are constant or given, and the threshold of empty cells.
Status physical_keep_rules(Blueprint *plan);

// Starts a critic with the sample, `x`, and turns that into standard values.
Status physical_sample(Blueprint *plan);

// Adds the standard sums of `x`.
Status physical_sums(Blueprint *plan);

static inline bool has_sums(const SampleForm *form) {
    return form->traits && form->traits->trends[OF_SUMS].count;
}
