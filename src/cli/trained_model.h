// What the commands that write from a trained model share.
#pragma once

#include "train/model.h"

// Collective. Every rank opens the same checkpoint, even of a run that is still going.
Status trained_model_open(Pool *pool, Model **model, const char *run);

// Refuses an output that would replace one of the `count` inputs, which are paths or DATA or NULL.
Status refuse_to_overwrite(const char *output, const char *const *inputs, size_t count);
