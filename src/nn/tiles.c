#include "nn/tiles.h"

#include <string.h>

#include "nn/walk.h"

// By the number of axes. A tile should be large beside its fringe, and need only some 100 MB.
static const size_t longest_tile[] = {[1] = 1 << 16, [2] = 256, [3] = 48};

static Status check_size(const Tiles *tiles, const SampleForm *form, const size_t *period) {
    const Extent sample = extent_of(grid_of_form(form), 1);
    const Extent condition = form->field.features ? extent_of(grid_of_field(form), 1) : sample;
    for (int axis = 0; axis < MAX_AXES; axis++) {
        const size_t block = sample.grid[axis] / condition.grid[axis];
        const size_t unit = form->is_periodic[axis] ? period[axis] : block;
        if (tiles->field.grid[axis] % unit)
            return FAIL_USAGE("the axis %c %s, so its size must be a multiple of %zu", "dhw"[axis],
                              form -> is_periodic[axis] ? "is periodic" : "has blocks", unit);
    }
    return OK;
}

Status tiles_create(Pool *pool, Tiles *tiles, const Gan *gan, Trained generator, Sizes size) {
    const Network *network = &tiles->tiled.network;
    size_t period[MAX_AXES];
    TRY(generator_period(period, &gan->generator));
    *tiles = (Tiles){extent_of(size, gan->form.channels), extent_of(size, gan->form.channels),
                     .count = 1};
    TRY(check_size(tiles, &gan->form, period));
    for (int axis = 0; axis < MAX_AXES; axis++) {
        const size_t length = tiles->field.grid[axis];
        const size_t pieces = divide_up(length, longest_tile[size.count]);
        tiles->tile.grid[axis] = round_up(divide_up(length, pieces), period[axis]);
        tiles->count *= divide_up(length, tiles->tile.grid[axis]);
    }
    TRY(tile_network_create(pool, &tiles->tiled, &gan->generator, tiles->tile.grid));
    TRY(POOL_ALLOC(pool, &tiles->randoms, network_randoms(network)));
    TRY(POOL_ALLOC(pool, &tiles->condition, network->form.field.features));
    return pass_create_for_inference(pool, &tiles->pass, network, generator.parameters,
                                     generator.statistics, (const size_t[]){1}, 1);
}

void tiles_locate(Range along[MAX_AXES], const Tiles *tiles, size_t tile) {
    for (int axis = MAX_AXES - 1; axis >= 0; axis--) {
        const size_t length = tiles->field.grid[axis], size = tiles->tile.grid[axis];
        const size_t count = divide_up(length, size);
        along[axis] = range_overlap((Range){tile % count * size, size}, (Range){0, length});
        tile /= count;
    }
}

// The grid that a layer's window moves over, and where that window starts for one tile. An axis
// that is not periodic is longer by the window's fringe, so that its ends share nothing.
typedef struct {
    Extent whole;
    ptrdiff_t first[MAX_AXES];
} View;

static View view_of(const Tiles *tiles, size_t layer, const Range *along) {
    const Network *network = &tiles->tiled.network;
    const Placement *placement = &tiles->tiled.placements[layer];
    const Extent window = network->layers[layer].out;
    View view = {.whole = window};
    for (int axis = 0; window.axes && axis < MAX_AXES; axis++) {
        const size_t cell = placement->cell[axis];
        const size_t fringe =
            window.grid[axis] - min_size(tiles->tile.grid[axis] / cell, window.grid[axis]);
        view.whole.grid[axis] = divide_up(tiles->field.grid[axis], cell);
        if (!network->form.is_periodic[axis]) view.whole.grid[axis] += fringe;
        view.first[axis] = (ptrdiff_t)(along[axis].first / cell) + placement->window.first[axis];
    }
    return view;
}

static size_t wrapped(ptrdiff_t index, size_t size) {
    // NOLINTNEXTLINE(clang-analyzer-core.DivideZero): no axis is empty
    const ptrdiff_t rest = index % (ptrdiff_t)size;
    return (size_t)(rest < 0 ? rest + (ptrdiff_t)size : rest);
}

// The layer's numbers for the whole field start at `start` of the stream.
static void draw_window(float *out, Extent window, const View *view, RandomStream stream,
                        uint64_t start) {
    const size_t *size = view->whole.grid, channels = window.channels;
#pragma omp parallel for
    for (size_t line = 0; line < window.grid[0] * window.grid[1]; line++) {
        const size_t z = wrapped(view->first[0] + (ptrdiff_t)(line / window.grid[1]), size[0]);
        const size_t y = wrapped(view->first[1] + (ptrdiff_t)(line % window.grid[1]), size[1]);
        for (size_t done = 0, run; done < window.grid[2]; done += run) {
            const size_t x = wrapped(view->first[2] + (ptrdiff_t)done, size[2]);
            run = min_size(window.grid[2] - done, size[2] - x);
            random_normal(out + (line * window.grid[2] + done) * channels, stream,
                          start + ((z * size[1] + y) * size[2] + x) * channels, run * channels);
        }
    }
}

// Beyond an edge, a condition goes on as it is there.
static size_t within(ptrdiff_t index, size_t size, bool is_periodic) {
    if (is_periodic) return wrapped(index, size);
    return index < 0 ? 0 : min_size((size_t)index, size - 1);
}

static void copy_condition(Tiles *tiles, size_t layer, const View *view, const float *whole) {
    const Network *network = &tiles->tiled.network;
    const Extent window = network->layers[layer].out;
    const size_t *cell = tiles->tiled.placements[layer].cell;
    for (size_t point = 0; point < extent_points(window); point++) {
        size_t from = 0, stride = 1;
        for (size_t axis = MAX_AXES, rest = point; axis--; rest /= window.grid[axis]) {
            const size_t size = tiles->field.grid[axis] / cell[axis];
            const ptrdiff_t index = view->first[axis] + (ptrdiff_t)(rest % window.grid[axis]);
            from += within(index, size, network->form.is_periodic[axis]) * stride;
            stride *= size;
        }
        memcpy(tiles->condition + point * window.channels, whole + from * window.channels,
               window.channels * sizeof *whole);
    }
}

Status tiles_generate(const float **values, Tiles *tiles, size_t tile, const float *condition,
                      uint64_t seed, uint64_t index) {
    const Network *network = &tiles->tiled.network;
    const size_t latent = network_randoms(network) - network->noise_floats;
    uint64_t start = 0;
    Range along[MAX_AXES];
    tiles_locate(along, tiles, tile);
    for (size_t l = 0; l < network->layer_count; l++) {
        const Layer *layer = &network->layers[l];
        if (layer->operation->inputs) continue;
        const View view = view_of(tiles, l, along);
        if (layer->operation == &field_op) copy_condition(tiles, l, &view, condition);
        if (layer->operation != &latent_op && layer->operation != &noise_op) continue;
        draw_window(tiles->randoms +
                        (layer->operation == &noise_op ? latent + layer->first_noise : 0),
                    layer->out, &view, (RandomStream){seed, RANDOM_LARGE_FIELD, index}, start);
        start += extent_floats(view.whole);
    }
    pass_feed(&tiles->pass, 0,
              &(Feed){{0, 1},
                      .latents = tiles->randoms,
                      .conditions = network->form.field.features ? tiles->condition : condition});
    TRY(walk_forward(&tiles->pass, 1));
    *values = pass_output(&tiles->pass, 0);
    return OK;
}
