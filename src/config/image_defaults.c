#include "config/defaults.h"

Status image_defaults(Pool *pool, const char **lines, const Settings *settings,
                      const SampleForm *form, size_t samples) {
    (void)settings, (void)form, (void)samples;
    return pool_format(pool, lines, "%s", "steps=5000");
}
