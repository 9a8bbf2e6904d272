// A field that is made tile by tile against the generator itself, at the size that it was built
// for.
#include <math.h>

#include "check.h"
#include "nn/tiles.h"

// Tiles draw each layer's numbers after the last one's, as a caller's latents hold them.
static void check_against_whole(Sizes grid, size_t block, size_t fewest_tiles, const char *text) {
    SCOPED_POOL(pool);
    SampleForm form = {DATA_FIELDS, grid.count, .channels = 2, .is_periodic = {true, true, true}};
    const Extent whole = extent_of(grid, form.channels);
    const NetworkOptions options = {.arch = ARCH_FIELD,
                                    .critic_arch = ARCH_FIELD,
                                    .width = 8,
                                    .critic_width = 8,
                                    .latent = 3,
                                    .activation = TANH,
                                    .recorded = text};
    form.features = extent_floats(whole);
    form.numbers = block ? 0 : 2;
    for (int axis = 0; axis < grid.count; axis++) {
        form.extent[axis] = grid.along[axis];
        if (block) form.field.extent[axis] = grid.along[axis] / block;
    }
    form.field.channels = 1;
    if (block) form.field.features = extent_floats(extent_of(grid_of_field(&form), 1));

    Gan gan;
    Tiles tiles;
    Trained generator = {0};
    float *latents, *condition, *expected;
    ASSERT_OK(gan_build(&pool, &gan, &options, &form));
    ASSERT_OK(POOL_ALLOC(&pool, &generator.parameters, gan.generator.floats));
    ASSERT_OK(POOL_ALLOC(&pool, &latents, gan.latent));
    ASSERT_OK(POOL_ALLOC(&pool, &condition, condition_width(&form)));
    ASSERT_OK(POOL_ALLOC(&pool, &expected, form.features));
    network_initialise(generator.parameters, &gan.generator, (RandomStream){1, RANDOM_WEIGHTS, 0});
    random_normal(condition, (RandomStream){1, RANDOM_CONDITIONS, 0}, 0, condition_width(&form));
    random_normal(latents, (RandomStream){5, RANDOM_LARGE_FIELD, 7}, 0, gan.latent);
    ASSERT_OK(infer_samples(expected, &gan, generator, latents, condition, 0, (Range){0, 1}));

    ASSERT_OK(tiles_create(&pool, &tiles, &gan, generator, grid));
    cr_assert_geq(tiles.count, fewest_tiles);
    size_t compared = 0;
    for (size_t tile = 0; tile < tiles.count; tile++) {
        const size_t *size = tiles.tile.grid;
        const float *values;
        Range along[MAX_AXES];
        tiles_locate(along, &tiles, tile);
        ASSERT_OK(tiles_generate(&values, &tiles, tile, condition, 5, 7));
        double worst = 0;
        for (size_t z = 0; z < along[0].count; z++)
            for (size_t y = 0; y < along[1].count; y++) {
                const size_t line = (along[0].first + z) * whole.grid[1] + along[1].first + y;
                const float *right =
                    expected + (line * whole.grid[2] + along[2].first) * form.channels;
                const float *got = values + (z * size[1] + y) * size[2] * form.channels;
                for (size_t i = 0; i < along[2].count * form.channels; i++, compared++)
                    worst = fmax(worst, fabsf(got[i] - right[i]));
            }
        cr_assert_lt(worst, 1e-4, "tile %zu is off by %g", tile, worst);
    }
    cr_assert_eq(compared, form.features);
}

Test(tiles, of_a_signal) {
    check_against_whole((Sizes){1, {81920}}, 0, 2, NULL);
}

Test(tiles, of_a_map_whose_sides_divide_by_3_and_5) {
    check_against_whole((Sizes){2, {25, 540}}, 0, 3, NULL);
}

Test(tiles, of_a_volume) {
    check_against_whole((Sizes){3, {56, 8, 100}}, 0, 4, NULL);
}

Test(tiles, under_a_coarse_field) {
    check_against_whole((Sizes){2, {288, 264}}, 4, 4, NULL);
}

Test(tiles, through_strides_and_skips) {
    check_against_whole((Sizes){2, {12, 600}}, 0, 3,
                        "[generator]\nz = latent grid=2x100 channels=4\n"
                        "a = deconv grid=4x200 kernel=4 stride=2 wrap gain=2 tanh\n"
                        "b = deconv grid=12x600 kernel=5 stride=3 pad=1 wrap gain=2 tanh\n"
                        "c = conv kernel=4 stride=2 wrap gain=2 tanh\nd = upsample skip=b\n"
                        "n = numbers\ne = concat d n\nf = conv channels=2 kernel=5 wrap\n"
                        "[critic]\nx = sample\nn = numbers\na = concat x n\nb = dense channels=1");
}
