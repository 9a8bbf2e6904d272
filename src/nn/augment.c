#include "nn/augment.h"

#include <math.h>
#include <stddef.h>
#include <string.h>

#include "kernel/threads.h"

// The share of images that get each kind of change.
typedef struct {
    float shift, cutout, colour;
} Chances;

static const Chances chances[] = {
    [AUGMENT_NONE] = {0, 0, 0},
    [AUGMENT_LIGHT] = {0.3f, 0.3f, 0.3f},
    [AUGMENT_STRONG] = {0.9f, 0.9f, 0.9f},
};

// The longest shift, and the size of the box, as shares of each axis.
static const float LONGEST_SHIFT = 0.125f, BOX_SIZE = 0.5f;

// Wider ranges show in the samples, and slow the learning of shapes.
static const float MOST_BRIGHTNESS = 0.15f, MOST_SATURATION = 0.3f, MOST_CONTRAST = 0.2f;

// What fills the box and comes in over an edge. A critic with batch norm and no biases cannot see
// the scale of a whole minibatch. Beside mid grey, which is 0, the samples' contrast would drift.
static const float BLACK = -1;

// One image's numbers in the stream, each uniform between 0 and 1.
typedef struct {
    Chances gate;
    float shift[MAX_AXES], box[MAX_AXES], brightness, saturation, contrast;
} Draws;

typedef struct {
    ptrdiff_t shift[MAX_AXES];
    Range box[MAX_AXES]; // blank after the shift
    bool recolours;
    float brightness, saturation, contrast;
} Change;

static ptrdiff_t whole_number_below(ptrdiff_t limit, float draw) {
    return (ptrdiff_t)((double)draw * (double)limit);
}

static float within(float most, float draw) {
    return most * (2 * draw - 1);
}

static ptrdiff_t shift_along(size_t size, float draw) {
    const ptrdiff_t longest = lroundf(LONGEST_SHIFT * (float)size);
    return whole_number_below(2 * longest + 1, draw) - longest;
}

// The box may hang over an edge, so that the edges are hidden too.
static Range box_along(size_t size, float draw) {
    const size_t length = (size_t)ceilf(BOX_SIZE * (float)size);
    const size_t middle = whole_number_below((ptrdiff_t)size, draw);
    const size_t first = middle - min_size(middle, length / 2);
    return (Range){first, min_size(size, middle + length - length / 2) - first};
}

static Change draw_change(const Augmentation *augmentation, size_t row) {
    enum { DRAWS = sizeof(Draws) / sizeof(float) };
    const Chances chance = chances[augmentation->strength];
    float numbers[DRAWS];
    Draws draws;
    random_uniform(numbers, augmentation->stream, (augmentation->rows.first + row) * DRAWS, DRAWS);
    memcpy(&draws, numbers, sizeof draws);
    Change change = {.recolours = draws.gate.colour < chance.colour,
                     .brightness = within(MOST_BRIGHTNESS, draws.brightness),
                     .saturation = 1 + within(MOST_SATURATION, draws.saturation),
                     .contrast = 1 + within(MOST_CONTRAST, draws.contrast)};
    for (int axis = 0; axis < MAX_AXES; axis++) {
        const size_t size = augmentation->image.grid[axis];
        if (draws.gate.shift < chance.shift)
            change.shift[axis] = shift_along(size, draws.shift[axis]);
        if (draws.gate.cutout < chance.cutout) change.box[axis] = box_along(size, draws.box[axis]);
    }
    return change;
}

// Where a line of pixels starts.
static size_t line_start(Extent image, size_t z, size_t y) {
    return (z * image.grid[1] + y) * image.grid[2] * image.channels;
}

static void fill(float *values, size_t count, float value) {
#pragma omp simd
    for (size_t i = 0; i < count; i++)
        values[i] = value;
}

// The opposite shift, on a background of 0, is the adjoint.
static void shift(float *out, const float *in, Extent image, const ptrdiff_t by[MAX_AXES],
                  float background) {
    size_t from[MAX_AXES], to[MAX_AXES], kept[MAX_AXES];
    for (int axis = 0; axis < MAX_AXES; axis++) {
        from[axis] = by[axis] < 0 ? -by[axis] : 0;
        to[axis] = by[axis] > 0 ? by[axis] : 0;
        kept[axis] = image.grid[axis] - from[axis] - to[axis];
    }
    fill(out, extent_floats(image), background);
    for (size_t z = 0; z < kept[0]; z++)
        for (size_t y = 0; y < kept[1]; y++)
            memcpy(out + line_start(image, to[0] + z, to[1] + y) + to[2] * image.channels,
                   in + line_start(image, from[0] + z, from[1] + y) + from[2] * image.channels,
                   kept[2] * image.channels * sizeof *out);
}

static void blank(float *values, Extent image, const Range box[MAX_AXES], float background) {
    for (size_t z = box[0].first; z < range_end(box[0]); z++)
        for (size_t y = box[1].first; y < range_end(box[1]); y++)
            fill(values + line_start(image, z, y) + box[2].first * image.channels,
                 box[2].count * image.channels, background);
}

static float mean_of(const float *values, size_t count) {
    float sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += values[i];
    return sum / (float)count;
}

// Saturation scales a pixel about its own grey, and contrast all of them about the image's. But for
// the brightness, this map is its own adjoint.
static void recolour(float *values, Extent image, const Change *change) {
    const float mean = mean_of(values, extent_floats(image));
    for (size_t point = 0; point < extent_points(image); point++) {
        float *pixel = values + point * image.channels;
        const float grey = mean_of(pixel, image.channels);
        for (size_t c = 0; c < image.channels; c++) {
            const float saturated = grey + change->saturation * (pixel[c] - grey);
            pixel[c] = mean + change->contrast * (saturated - mean) + change->brightness;
        }
    }
}

void augment_images(float *changed, const float *images, const Augmentation *augmentation) {
    const Extent image = augmentation->image;
    const size_t floats = extent_floats(image), rows = augmentation->rows.count;
#pragma omp parallel for if (rows * floats >= PARALLEL_FROM)
    for (size_t row = 0; row < rows; row++) {
        const Change change = draw_change(augmentation, row);
        float *out = changed + row * floats;
        shift(out, images + row * floats, image, change.shift, BLACK);
        blank(out, image, change.box, BLACK);
        if (change.recolours) recolour(out, image, &change);
    }
}

void augment_backward(float *gradient, float *at_changed, const Augmentation *augmentation) {
    const Extent image = augmentation->image;
    const size_t floats = extent_floats(image), rows = augmentation->rows.count;
#pragma omp parallel for if (rows * floats >= PARALLEL_FROM)
    for (size_t row = 0; row < rows; row++) {
        Change back = draw_change(augmentation, row);
        float *delta = at_changed + row * floats;
        back.brightness = 0;
        for (int axis = 0; axis < MAX_AXES; axis++)
            back.shift[axis] = -back.shift[axis];
        if (back.recolours) recolour(delta, image, &back);
        blank(delta, image, back.box, 0);
        shift(gradient + row * floats, delta, image, back.shift, 0);
    }
}
