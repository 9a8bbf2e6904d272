// Settings that the user left open, tuned to the loss and the data.
#pragma once

#include "config/sample_form.h"
#include "config/settings.h"

// For a user's own data, before settings_resolve(). Unless the user has chosen a loss, chooses the
// best Wasserstein recipe for the kind of data.
Status settings_choose_recipe(Pool *pool, Settings *settings, const SampleForm *form,
                              size_t samples, bool has_negative_weights);

// Chooses every open setting, then refuses combinations that cannot work.
Status settings_resolve(Pool *pool, Settings *settings, const SampleForm *form, size_t samples);

// The same with the published settings alone, as benchmarks need.
Status settings_resolve_untuned(Pool *pool, Settings *settings, const SampleForm *form);

// Each gives config lines for one kind of data. The loss and both architectures are known by then.
// A later line overrides an earlier. What the lines leave open comes from the published settings of
// the loss and architecture.
typedef Status Tuning(Pool *pool, const char **lines, const Settings *settings,
                      const SampleForm *form, size_t samples);
Tuning point_defaults, table_defaults, image_defaults, field_defaults;

// The same for settings_choose_recipe(), which has chosen wgan-gp.
Tuning table_recipe, field_recipe;

// The recipe for images names a loss of its own. It is for the built-in convolutional networks, and
// gives way to any choice that belongs to another loss or optimizer.
Tuning image_recipe;
bool image_recipe_suits(Settings *settings);

// The line that names the best networks for an array of measured values. It is empty for other
// data, and for arrays that dcgan suits.
const char *field_architecture(const SampleForm *form);
