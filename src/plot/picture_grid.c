// A tile for each sample: an image, a map or a volume's middle slice in false colour, or a curve.
#include "plot/picture_kinds.h"

enum { GAP = 2, SMALLEST_TILE = 48, CURVE_WIDTH = 256, CURVE_HEIGHT = 96 };

// From -1..1 to 0..1, and NaN to 0.
static float share_of(float encoded) {
    return fminf(fmaxf((encoded + 1) / 2, 0), 1);
}

static uint8_t brightness(float encoded) {
    return (uint8_t)lrintf(UINT8_MAX * share_of(encoded));
}

static Colour false_colour(float encoded) {
    static const float stops[][3] = {
        {10, 10, 50}, {70, 40, 140}, {200, 60, 100}, {250, 160, 50}, {255, 250, 200}};
    const size_t last = COUNT_OF(stops) - 1;
    const float place = share_of(encoded) * (float)last;
    const size_t stop = min_size((size_t)place, last - 1);
    uint8_t mixed[3];
    for (int i = 0; i < 3; i++)
        mixed[i] =
            (uint8_t)(stops[stop][i] + (place - stop) * (stops[stop + 1][i] - stops[stop][i]));
    return (Colour){mixed[0], mixed[1], mixed[2]};
}

static Colour colour_of(const SampleForm *form, const float *pixel) {
    if (form->channels == 3 || (form->channels == 4 && form->kind == DATA_IMAGES))
        return (Colour){brightness(pixel[0]), brightness(pixel[1]), brightness(pixel[2])};
    const uint8_t grey = brightness(*pixel);
    return form->kind == DATA_IMAGES ? (Colour){grey, grey, grey} : false_colour(*pixel);
}

static void draw_map(Raster *raster, long left, long top, long zoom, const SampleForm *form,
                     const float *sample) {
    const long height = (long)form->extent[form->axes - 2],
               width = (long)form->extent[form->axes - 1];
    if (form->axes == 3) sample += form->extent[0] / 2 * height * width * form->channels;
    for (long y = 0; y < height; y++)
        for (long x = 0; x < width; x++, sample += form->channels)
            raster_paint(raster, left + x * zoom, top + y * zoom, zoom, zoom,
                         colour_of(form, sample), 1);
}

static void draw_curves(Raster *raster, long left, long top, const SampleForm *form,
                        const float *sample) {
    const Colour colours[] = {generated_colour, {40, 150, 90}, {190, 60, 130}, {90, 90, 90}};
    const size_t channels = form->axes ? form->channels : 1, length = form->features / channels;
    raster_paint(raster, left, top, CURVE_WIDTH, CURVE_HEIGHT, (Colour){243, 243, 246}, 1);
    for (size_t channel = 0; channel < min_size(channels, COUNT_OF(colours)); channel++)
        for (size_t x = 0; x < CURVE_WIDTH; x++) {
            const size_t end = min_size((x + 1) * length / CURVE_WIDTH + 1, length);
            float low = 1, high = 0;
            for (size_t i = x * length / CURVE_WIDTH; i < end; i++) {
                low = fminf(low, share_of(sample[i * channels + channel]));
                high = fmaxf(high, share_of(sample[i * channels + channel]));
            }
            raster_paint(raster, left + (long)x, top + lrintf((1 - high) * (CURVE_HEIGHT - 1)), 1,
                         1 + (long)((high - low) * (CURVE_HEIGHT - 1)), colours[channel], 0.9f);
        }
}

Status picture_draw_grid(Pool *pool, Raster *raster, const Codec *codec, const float *samples,
                         size_t count) {
    const SampleForm *form = &codec->form;
    const bool are_curves = form->axes < 2;
    const size_t width = are_curves ? CURVE_WIDTH : form->extent[form->axes - 1];
    const size_t height = are_curves ? CURVE_HEIGHT : form->extent[form->axes - 2];
    const size_t zoom = divide_up(SMALLEST_TILE, max_size(width, height));
    const size_t columns = max_size((size_t)ceil(sqrt((double)count)), 1);
    const size_t across = width * zoom + GAP, down = height * zoom + GAP;
    TRY(raster_create(pool, raster, columns * across + GAP,
                      divide_up(count, columns) * down + GAP));
    for (size_t i = 0; i < count; i++) {
        const long left = (long)(i % columns * across) + GAP,
                   top = (long)(i / columns * down) + GAP;
        if (are_curves)
            draw_curves(raster, left, top, form, samples + i * form->features);
        else
            draw_map(raster, left, top, (long)zoom, form, samples + i * form->features);
    }
    return OK;
}
