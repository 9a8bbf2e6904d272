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

const char *picture_caption(const Codec *codec) {
    const SampleForm *form = &codec->form;
    if (is_scattered(codec))
        return "The first learned columns, up to five. Two make one scatter plot; more are plotted "
               "in "
               "pairs, with histograms on the diagonal. Samples are blue, over real data in "
               "orange. "
               "The picture of real data alone is blue too.";
    if (form->kind == DATA_IMAGES) return "Each tile is one image.";
    if (form->axes == 0)
        return "Each tile has one sample's values in order, each on its own learned scale.";
    if (form->axes == 1)
        return "Each tile is one signal on the learned scale, with up to four channels.";
    if (form->axes == 2)
        return form->channels == 3 ? "Each tile is one map on the learned scale, with its channels "
                                     "as red, green and blue."
                                   : "Each tile is one map's first channel on the learned scale, "
                                     "from dark (low) to light (high).";
    return form->channels == 3 ? "Each tile is a volume's middle plane on the learned scale, with "
                                 "its channels as red, green and blue."
                               : "Each tile is the first channel of a volume's middle plane on the "
                                 "learned scale, from dark (low) to light (high).";
}

Status picture_put(FILE *out, const Codec *codec, const float *samples, const float *real,
                   size_t count) {
    SCOPED_POOL(scratch);
    Raster raster;
    TRY(is_scattered(codec) ? picture_draw_scatter(&scratch, &raster, codec, samples, real, count)
                            : picture_draw_grid(&scratch, &raster, codec, samples, count));
    return image_write_picture(out, raster.pixels, (ImageSize){raster.width, raster.height, 3});
}

Status picture_write(const char *path, const Codec *codec, const float *samples, const float *real,
                     size_t count) {
    SCOPED_POOL(scratch);
    Draft *draft;
    TRY(draft_open(&scratch, &draft, path));
    TRY(status_in(picture_put(draft->stream, codec, samples, real, count), "cannot write %s",
                  path));
    return draft_commit(draft);
}
