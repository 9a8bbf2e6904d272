// Tuned on the fields of results/fields.md.
#include "config/defaults.h"

Status field_defaults(Pool *pool, const char **lines, const Settings *settings,
                      const SampleForm *form, size_t samples) {
    return image_defaults(pool, lines, settings, form, samples);
}
