// Samples of another size than a model was trained on.
#pragma once

#include "api/draw.h"
#include "data/output/tiled.h"
#include "nn/tiles.h"

typedef struct {
    const Codec *codec; // of the samples at their new size
    Tiles tiles;
} LargeField;

// `size` is as typed, such as 128x128.
Status large_field_create(Pool *pool, LargeField *field, const Model *model, const char *size);

// draw_samples() for samples that fit in memory. `drawn` has room for those of the field's codec.
Status large_field_draw(const Drawn *drawn, LargeField *field, Draw draw);

// Collective. The ranks share one sample by tiles, and write it as sample `row` of the output.
Status large_field_write(TiledOutput *output, size_t row, LargeField *field, Draw draw);
