// A tile for each sample: an image, a map or a volume's middle slice in false colour, or a curve.
#include "data/formats/image_pixels.h"
#include "plot/picture_kinds.h"

enum { GAP = 2, SMALLEST_TILE = 48, CURVE_WIDTH = 256, CURVE_HEIGHT = 96, CHECKER_SIDE = 6 };

static const Colour masked_colour = {150, 150, 150}, curve_background = {243, 243, 246};
// Black and white both stand out from these, which show through transparent pixels.
static const Colour checker_colours[] = {{200, 200, 200}, {160, 160, 160}};

// Where a sample is drawn.
typedef struct {
    Raster *raster;
    long left, top;
    long zoom; // the side of one of its cells, in pixels
} Tile;

// From -1..1 to 0..1, and NaN to 0.
static float share_of(float encoded) {
    return fminf(fmaxf((encoded + 1) / 2, 0), 1);
}

static uint8_t brightness(float share) {
    return (uint8_t)lrintf(UINT8_MAX * share);
}

static Colour false_colour(float share) {
    static const float stops[][3] = {
        {10, 10, 50}, {70, 40, 140}, {200, 60, 100}, {250, 160, 50}, {255, 250, 200}};
    const size_t last = COUNT_OF(stops) - 1;
    const float place = share * (float)last;
    const size_t stop = min_size((size_t)place, last - 1);
    uint8_t mixed[3];
    for (int i = 0; i < 3; i++)
        mixed[i] =
            (uint8_t)(stops[stop][i] + (place - stop) * (stops[stop + 1][i] - stops[stop][i]));
    return (Colour){mixed[0], mixed[1], mixed[2]};
}

static bool is_masked(const SampleForm *form, size_t feature) {
    return form->masked && form->masked[feature];
}

static size_t first_live_channel(const SampleForm *form) {
    for (size_t channel = 0; channel < form->channels; channel++)
        for (size_t feature = channel; feature < form->features; feature += form->channels)
            if (!is_masked(form, feature)) return channel;
    return 0;
}

// Gives each channel of a pixel from 0 to 1. The channels of 16-bit images are learned on scales of
// their own, so they go back to a common one, on which the brightest level of the data is white.
static void find_shares(float *shares, const Codec *codec, const float *pixel) {
    const size_t channels = min_size(codec->form.channels, MAX_IMAGE_CHANNELS);
    if (codec->transform_count == 1) {
        for (size_t channel = 0; channel < channels; channel++)
            shares[channel] = share_of(pixel[channel]);
        return;
    }
    const size_t colours = channels_of_colour(channels);
    double brightest = 1;
    for (size_t channel = 0; channel < colours; channel++)
        brightest = fmax(brightest, codec->transforms[channel].high);
    for (size_t channel = 0; channel < channels; channel++) {
        double level;
        transform_decode(&level, &codec->transforms[channel], pixel + channel, 1, 1);
        const double full = channel < colours ? brightest : pixel_full_level(codec->type);
        shares[channel] = (float)fmin(fmax(level / full, 0), 1);
    }
}

static void draw_checkers(Tile tile, long width, long height) {
    for (long y = 0; y < height; y++)
        for (long x = 0; x < width; x++)
            raster_paint(tile.raster, tile.left + x, tile.top + y, 1, 1,
                         checker_colours[(x / CHECKER_SIDE + y / CHECKER_SIDE) % 2], 1);
}

static void paint_cell(Tile tile, long x, long y, Colour colour, float opacity) {
    raster_paint(tile.raster, tile.left + x * tile.zoom, tile.top + y * tile.zoom, tile.zoom,
                 tile.zoom, colour, opacity);
}

static void draw_image(Tile tile, const Codec *codec, const float *sample) {
    const size_t channels = codec->form.channels;
    const long height = (long)codec->form.extent[0], width = (long)codec->form.extent[1];
    const bool has_alpha = channels_have_alpha(channels), is_rgb = channels == 3 || channels == 4;
    if (has_alpha) draw_checkers(tile, width * tile.zoom, height * tile.zoom);
    for (long y = 0; y < height; y++)
        for (long x = 0; x < width; x++, sample += channels) {
            float shares[MAX_IMAGE_CHANNELS] = {0};
            find_shares(shares, codec, sample);
            const uint8_t first = brightness(shares[0]);
            Colour colour = {first, first, first};
            if (is_rgb) colour = (Colour){first, brightness(shares[1]), brightness(shares[2])};
            paint_cell(tile, x, y, colour, has_alpha ? shares[channels - 1] : 1);
        }
}

static Colour map_colour(const SampleForm *form, const float *sample, size_t cell, size_t channel) {
    const float *values = sample + cell * form->channels;
    if (is_masked(form, cell * form->channels + channel)) return masked_colour;
    if (form->channels != 3) return false_colour(share_of(values[channel]));
    return (Colour){brightness(share_of(values[0])), brightness(share_of(values[1])),
                    brightness(share_of(values[2]))};
}

static void draw_map(Tile tile, const SampleForm *form, const float *sample) {
    const size_t height = form->extent[form->axes - 2], width = form->extent[form->axes - 1];
    const size_t slice = form->axes == 3 ? form->extent[0] / 2 : 0;
    const size_t channel = first_live_channel(form);
    for (size_t y = 0; y < height; y++)
        for (size_t x = 0; x < width; x++) {
            const size_t cell = (slice * height + y) * width + x;
            paint_cell(tile, (long)x, (long)y, map_colour(form, sample, cell, channel), 1);
        }
}

// Each column of pixels spans the values that fall in it, and the next one, so that they join.
static void draw_curve(Tile tile, const SampleForm *form, const float *sample, size_t channel,
                       Colour colour) {
    const size_t channels = form->axes ? form->channels : 1, length = form->features / channels;
    for (size_t x = 0; x < CURVE_WIDTH; x++) {
        const size_t end = min_size((x + 1) * length / CURVE_WIDTH + 1, length);
        float low = 1, high = 0;
        for (size_t i = x * length / CURVE_WIDTH; i < end; i++) {
            const size_t feature = i * channels + channel;
            if (is_masked(form, feature)) continue;
            low = fminf(low, share_of(sample[feature]));
            high = fmaxf(high, share_of(sample[feature]));
        }
        if (low > high) continue; // all are masked
        const long top = tile.top + lrintf((1 - high) * (CURVE_HEIGHT - 1));
        const long height = 1 + (long)((high - low) * (CURVE_HEIGHT - 1));
        raster_paint(tile.raster, tile.left + (long)x, top, 1, height, colour, 0.9f);
    }
}

static void draw_curves(Tile tile, const SampleForm *form, const float *sample) {
    const Colour colours[] = {generated_colour, {40, 150, 90}, {190, 60, 130}, {90, 90, 90}};
    const size_t first = form->axes ? first_live_channel(form) : 0;
    const size_t count = form->axes ? min_size(form->channels - first, COUNT_OF(colours)) : 1;
    raster_paint(tile.raster, tile.left, tile.top, CURVE_WIDTH, CURVE_HEIGHT, curve_background, 1);
    for (size_t i = 0; i < count; i++)
        draw_curve(tile, form, sample, first + i, colours[i]);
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
        const Tile tile = {raster, (long)(i % columns * across) + GAP,
                           (long)(i / columns * down) + GAP, (long)zoom};
        const float *sample = samples + i * form->features;
        if (are_curves)
            draw_curves(tile, form, sample);
        else if (form->kind == DATA_IMAGES)
            draw_image(tile, codec, sample);
        else
            draw_map(tile, form, sample);
    }
    return OK;
}
