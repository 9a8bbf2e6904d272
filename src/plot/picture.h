// A PNG picture of samples: scatter plots for points and tables, a grid for everything else.
#pragma once

#include <stdio.h>

#include "data/encoding/codec.h"

// How many samples make a good picture.
size_t picture_sample_count(const Codec *codec);

// Says what such a picture shows.
const char *picture_caption(const Codec *codec);

// `samples` are encoded. `real` is NULL, or as many encoded real ones to draw behind scatter plots.
Status picture_write(const char *path, const Codec *codec, const float *samples, const float *real,
                     size_t count);

// The same, to an open file.
Status picture_put(FILE *out, const Codec *codec, const float *samples, const float *real,
                   size_t count);
