#include "plot/picture.h"

#include "base/files.h"
#include "data/formats/image_file.h"
#include "plot/picture_kinds.h"

enum { SCATTERED = 2048, LARGEST_GRID = 8, GRID_VALUES = 1 << 20 };

static bool is_scattered(const Codec *codec) {
    return codec->form.kind == DATA_POINTS || codec->form.kind == DATA_TABLE;
}

size_t picture_sample_count(const Codec *codec) {
    if (is_scattered(codec)) return SCATTERED;
    size_t side = codec->form.axes < 2 ? LARGEST_GRID / 2 : LARGEST_GRID;
    while (side > 1 && side * side * codec->form.features > GRID_VALUES)
        side--;
    return side * side;
}

Status picture_write(const char *path, const Codec *codec, const float *samples, const float *real,
                     size_t count) {
    SCOPED_POOL(scratch);
    Raster raster;
    Draft *draft;
    TRY(is_scattered(codec) ? picture_draw_scatter(&scratch, &raster, codec, samples, real, count)
                            : picture_draw_grid(&scratch, &raster, codec, samples, count));
    TRY(draft_open(&scratch, &draft, path));
    const ImageSize size = {raster.width, raster.height, 3};
    TRY(status_in(image_write_picture(draft->stream, raster.pixels, size), "cannot write %s",
                  path));
    return draft_commit(draft);
}
