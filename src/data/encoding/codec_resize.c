#include "data/encoding/codec_resize.h"

static int first_grid_axis(const Codec *codec) {
    return codec->channel_axis == CHANNELS_FIRST ? 1 : 0;
}

Status codec_resize(Pool *pool, Codec **resized, const Codec *codec, const Shape *grid) {
    const SampleForm *form = &codec->form;
    if (form->masked) return FAIL_USAGE("the data has cells that are always missing");
    TRY(POOL_ALLOC(pool, resized, 1));
    Codec *copy = *resized;
    *copy = *codec;
    if (codec->grid.axes) copy->shape = codec->grid;
    copy->grid = (Shape){0};
    copy->window = 0;
    for (int axis = 0; axis < grid->axes; axis++)
        copy->shape.extent[first_grid_axis(codec) + axis] = grid->extent[axis];
    if (codec->condition.field) {
        Shape coarse = *grid;
        for (int axis = 0; axis < grid->axes; axis++)
            coarse.extent[axis] /= form->extent[axis] / form->field.extent[axis];
        TRY(codec_resize(pool, &copy->condition.field, codec->condition.field, &coarse));
    }
    return codec_finish(pool, copy);
}

Box codec_stored_box(const Codec *codec, const Range along[MAX_AXES]) {
    Box box = box_of_shape(&codec->shape);
    for (int axis = 0; axis < codec->form.axes; axis++)
        box.along[first_grid_axis(codec) + axis] = along[MAX_AXES - codec->form.axes + axis];
    return box;
}
