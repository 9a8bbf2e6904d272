#include "config/defaults.h"

Status table_defaults(Pool *pool, const char **lines, const Settings *settings,
                      const SampleForm *form, size_t samples) {
    (void)settings, (void)form, (void)samples;
    return pool_format(pool, lines, "%s", "width=256\n latent=32\n batch=256\n steps=5000");
}
