#include "nn/tile_network.h"

#include <string.h>

#include "nn/operation.h"

static bool fixes_whole_total(const Layer *layer) {
    return layer->operation == &conserve_op && layer->in[1].axes == 0;
}

// The layer that gives a tile.
static size_t tile_output(const Network *generator) {
    const Layer *last = last_layer(generator);
    return fixes_whole_total(last) ? (size_t)last->inputs[0] : generator->layer_count - 1;
}

// Along one axis, point i of a layer reads `length` points of its input from i * down / up +
// offset, rounded down. One of the two factors is 1.
typedef struct {
    ptrdiff_t up, down, offset, length;
} Reach;

static Reach reach_of(const Layer *layer, int input, int axis) {
    const Operation *operation = layer->operation;
    const ConvAxis conv = layer->weight.shape.axes[axis];
    const ptrdiff_t stride = (ptrdiff_t)conv.stride, pad = (ptrdiff_t)conv.pad;
    const ptrdiff_t kernel = (ptrdiff_t)conv.kernel, radius = (ptrdiff_t)layer->reach[axis];
    const ptrdiff_t in = (ptrdiff_t)layer->in[input].grid[axis],
                    out = (ptrdiff_t)layer->out.grid[axis];
    if (operation == &conv_op) return (Reach){1, stride, -pad, kernel};
    if (operation == &colour_op || operation == &retouch_op || operation == &whiten_op)
        return (Reach){1, 1, -radius, 2 * radius + 1};
    if (operation == &crop_op) return (Reach){1, 1, radius, 1};
    if (operation == &downsample_op) return (Reach){1, in / out, 0, in / out};
    if (operation != &deconv_op) return (Reach){out / in, 1, 0, 1};
    const ptrdiff_t before = (kernel - 1 - pad) / stride, after = (pad + stride - 1) / stride;
    return (Reach){stride, 1, -before, before + 1 + after};
}

static bool has_place(const Layer *layer) {
    const Operation *operation = layer->operation;
    const bool is_spatial = layer->out.axes > 0;
    if (operation == &trend_op || operation == &detrend_op) return is_spatial;
    if (operation->inputs == 0) return false;
    if (is_spatial != (layer->in[0].axes > 0) || fixes_whole_total(layer)) return true;
    if (operation == &dense_op) return is_spatial;
    if (operation == &reshape_op) return !same_grid(layer->in[0], layer->out);
    const bool resamples =
        operation == &upsample_op || operation == &downsample_op || operation == &deconv_op;
    for (int axis = 0; resamples && axis < MAX_AXES; axis++) {
        const Reach reach = reach_of(layer, 0, axis);
        if (layer->in[0].grid[axis] * reach.up != layer->out.grid[axis] * reach.down) return true;
    }
    return false;
}

static ptrdiff_t divide_down(ptrdiff_t value, ptrdiff_t divisor) {
    return value >= 0 ? value / divisor : -((divisor - 1 - value) / divisor);
}

static bool is_placed(const Placement *placement) {
    return placement->cell[0] > 0;
}

// What the layer reads of an input, in order to give its own window.
static Placement input_placement(const Layer *layer, int input, const Placement *own) {
    Placement read;
    for (int axis = 0; axis < MAX_AXES; axis++) {
        const Reach reach = reach_of(layer, input, axis);
        const Window *window = &own->window;
        read.cell[axis] = max_size(own->cell[axis] * reach.up / reach.down, 1);
        read.window.first[axis] =
            divide_down(window->first[axis] * reach.down, reach.up) + reach.offset;
        read.window.end[axis] = divide_down((window->end[axis] - 1) * reach.down, reach.up) +
                                reach.offset + reach.length;
    }
    return read;
}

// A layer that refines a grid gives whole cells of it, and a transposed convolution a fringe as
// well.
static Placement computed_placement(const Layer *layer, const Placement *wanted) {
    const int coarse = layer->operation == &conserve_op ? 1 : 0;
    Placement computed = *wanted;
    if (layer->operation != &deconv_op && layer->operation != &upsample_op && !coarse)
        return computed;
    const Placement read = input_placement(layer, coarse, wanted);
    for (int axis = 0; axis < MAX_AXES; axis++) {
        const ptrdiff_t up = reach_of(layer, coarse, axis).up;
        computed.window.first[axis] = read.window.first[axis] * up;
        computed.window.end[axis] = read.window.end[axis] * up;
    }
    return computed;
}

static Placement placement_read(const Layer *layer, int input, const Placement *wanted) {
    const Placement computed = computed_placement(layer, wanted);
    return input_placement(layer, input, layer->operation == &deconv_op ? wanted : &computed);
}

static void widen(Placement *placement, const Placement *more) {
    if (!is_placed(placement)) *placement = *more;
    Window *window = &placement->window;
    for (int axis = 0; axis < MAX_AXES; axis++) {
        if (more->window.first[axis] < window->first[axis])
            window->first[axis] = more->window.first[axis];
        if (more->window.end[axis] > window->end[axis]) window->end[axis] = more->window.end[axis];
    }
}

static bool shows_field(const Layer *layer) {
    return layer->out.axes && (layer->operation == &field_op || layer->operation == &level_op);
}

// Goes back from the tile, and finds what each layer with a grid must give.
static Status find_wanted(Pool *pool, Placement **found, const Network *generator,
                          const size_t tile[MAX_AXES]) {
    const size_t output = tile_output(generator);
    Placement *wanted, field = {0};
    TRY(POOL_ALLOC(pool, &wanted, generator->layer_count));
    for (int axis = 0; axis < MAX_AXES; axis++) {
        wanted[output].cell[axis] = 1;
        wanted[output].window.end[axis] = (ptrdiff_t)tile[axis];
    }
    for (size_t l = output + 1; l--;) {
        const Layer *layer = &generator->layers[l];
        if (has_place(layer) || last_layer(generator)->out.axes == 0)
            return FAIL_USAGE(
                "the generator is tied to one size by its line '%s'; train with --arch "
                "field, on data that is stationary or with --crop",
                layer->line);
        if (!is_placed(&wanted[l])) continue;
        if (shows_field(layer)) widen(&field, &wanted[l]);
        const Placement computed = computed_placement(layer, &wanted[l]);
        if (layer->skip != NO_LAYER) widen(&wanted[layer->skip], &computed);
        for (int i = 0; i < layer->operation->inputs; i++) {
            if (layer->in[i].axes == 0) continue;
            const Placement read = placement_read(layer, i, &wanted[l]);
            widen(&wanted[layer->inputs[i]], &read);
        }
    }
    for (size_t l = 0; l <= output; l++) // they are all filled from one piece of the condition
        if (shows_field(&generator->layers[l])) wanted[l] = field;
    *found = wanted;
    return OK;
}

Status generator_period(size_t period[MAX_AXES], const Network *generator) {
    SCOPED_POOL(scratch);
    Placement *wanted;
    const Layer *last = last_layer(generator);
    if (fixes_whole_total(last) && generator->layers[last->inputs[1]].operation != &level_op)
        return FAIL_USAGE("the generator draws the total of one size of sample");
    TRY(find_wanted(&scratch, &wanted, generator, (const size_t[]){1, 1, 1}));
    for (int axis = 0; axis < MAX_AXES; axis++) {
        period[axis] = 1;
        for (size_t l = 0; l < generator->layer_count; l++)
            for (const size_t step = period[axis];
                 period[axis] % max_size(wanted[l].cell[axis], 1);)
                period[axis] += step;
    }
    return OK;
}

typedef struct {
    Pool *pool;
    TileNetwork *tiled;
    size_t placement_capacity;
    int *counterparts; // of each of the generator's layers
} Rewriting;

static Sizes sizes_between(const ptrdiff_t *first, const ptrdiff_t *end, int axes) {
    Sizes sizes = {.count = axes};
    for (int i = 0; i < axes; i++)
        sizes.along[i] = (size_t)(end[MAX_AXES - axes + i] - first[MAX_AXES - axes + i]);
    return sizes;
}

static Sizes window_sizes(const Placement *placement, int axes) {
    return sizes_between(placement->window.first, placement->window.end, axes);
}

static Status add(Rewriting *rewriting, int *index, Layer layer, const Placement *placement) {
    TileNetwork *tiled = rewriting->tiled;
    *index = (int)tiled->network.layer_count;
    TRY(POOL_GROW(rewriting->pool, &tiled->placements, &rewriting->placement_capacity, *index + 1));
    tiled->placements[*index] = *placement;
    return network_add(rewriting->pool, &tiled->network, layer);
}

static Layer crop_of(const TileNetwork *tiled, int input, const Placement *part) {
    const int axes = tiled->network.form.axes;
    const Window *whole = &tiled->placements[input].window;
    return (Layer){"part",
                   .operation = &crop_op,
                   .inputs = {input, NO_LAYER},
                   .skip = NO_LAYER,
                   .given = {.grid = window_sizes(part, axes),
                             .from = sizes_between(whole->first, part->window.first, axes)},
                   .activation = NO_ACTIVATION};
}

// Turns the index of one of the generator's layers into that of a new one which has just `part` of
// it.
static Status link_to(Rewriting *rewriting, int *index, const Placement *part) {
    const TileNetwork *tiled = rewriting->tiled;
    *index = rewriting->counterparts[*index];
    const Placement *whole = &tiled->placements[*index];
    if (!is_placed(whole) || memcmp(&whole->window, &part->window, sizeof part->window) == 0)
        return OK;
    return add(rewriting, index, crop_of(tiled, *index, part), part);
}

static Status rewrite(Rewriting *rewriting, const Layer *old, size_t l, const Placement *wanted) {
    SampleForm *form = &rewriting->tiled->network.form;
    const Operation *operation = old->operation;
    const Placement computed = is_placed(wanted) ? computed_placement(old, wanted) : *wanted;
    const Sizes grid = window_sizes(&computed, form->axes), none = {.count = 1};
    Layer layer = {old->name,
                   old->line,
                   .operation = operation,
                   .inputs = {old->inputs[0], old->inputs[1]},
                   .skip = old->skip,
                   .given = old->given,
                   .activation = old->activation};
    for (int i = 0; i < operation->inputs; i++) {
        const Placement read = old->in[i].axes ? placement_read(old, i, wanted) : *wanted;
        TRY(link_to(rewriting, &layer.inputs[i], &read));
    }
    if (layer.skip != NO_LAYER) TRY(link_to(rewriting, &layer.skip, &computed));
    memset(layer.given.wraps, false, sizeof layer.given.wraps);
    if (operation == &conv_op) layer.given.pad = none;
    if (operation == &crop_op) layer.given.from = none;
    if (old->out.axes && operation->settings & SET_GRID) layer.given.grid = grid;
    layer.given.factor = (Sizes){0};
    if (shows_field(old)) {
        memcpy(form->field.extent, grid.along, sizeof grid.along);
        form->field.features = extent_floats(extent_of(grid, form->field.channels));
    }
    return add(rewriting, &rewriting->counterparts[l], layer, &computed);
}

Status tile_network_create(Pool *pool, TileNetwork *tiled, const Network *generator,
                           const size_t tile[MAX_AXES]) {
    SCOPED_POOL(scratch);
    const size_t output = tile_output(generator);
    Placement *wanted;
    Rewriting rewriting = {pool, .tiled = tiled};
    *tiled = (TileNetwork){network_start(generator->kind, &generator->form),
                           .leaves_total = fixes_whole_total(last_layer(generator))};
    TRY(find_wanted(&scratch, &wanted, generator, tile));
    TRY(POOL_ALLOC(&scratch, &rewriting.counterparts, generator->layer_count));
    for (size_t l = 0; l <= output; l++)
        TRY(rewrite(&rewriting, &generator->layers[l], l, &wanted[l]));
    int last = (int)output;
    return link_to(&rewriting, &last, &wanted[output]);
}
