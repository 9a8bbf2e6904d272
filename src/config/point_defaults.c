#include "config/defaults.h"

Status point_defaults(Pool *pool, const char **lines, const Settings *settings,
                      const SampleForm *form, size_t samples) {
    (void)settings, (void)form, (void)samples;
    return pool_format(pool, lines, "%s",
                       "width=128\n latent=2\n batch=256\n steps=5000\n penalty=0.1");
}
