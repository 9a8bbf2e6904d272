// The kinds of picture. Private to this folder; the arguments are those of picture_write().
#pragma once

#include "data/encoding/codec.h"
#include "plot/raster.h"

static const Colour generated_colour = {31, 95, 191}, real_colour = {240, 150, 50};

Status picture_draw_scatter(Pool *pool, Raster *raster, const Codec *codec, const float *samples,
                            const float *real, size_t count);
Status picture_draw_grid(Pool *pool, Raster *raster, const Codec *codec, const float *samples,
                         size_t count);
