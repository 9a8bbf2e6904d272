// Noise fills the gaps between training points only by leaving the manifold that they lie on.
#include <math.h>
#include <unistd.h>

#include "metric/pairwise.h"
#include "store/archive.h"
#include "toy_run.h"

enum { TRAINING_POINTS = 100, STEPS = 10000, DOTS = 800, NOISES = 6, SHOWN_NOISE = 4 };
static const double noises[NOISES] = {0.003, 0.01, 0.02, 0.05, 0.1, 0.2};

static void draw_circle(float *points, size_t count, uint64_t round) {
    random_normal(points, (RandomStream){0, RANDOM_TOY_DATA, round}, 0, 2 * count);
    for (float *point = points; point < points + 2 * count; point += 2) {
        const float radius = hypotf(point[0], point[1]);
        point[0] /= radius;
        point[1] /= radius;
    }
}

static Points add_noise(float *copies, const float *training, double sigma) {
    random_normal(copies, (RandomStream){0, RANDOM_TOY_DATA, 2}, 0, 2 * JUDGED);
    for (size_t i = 0; i < 2 * JUDGED; i++)
        copies[i] = training[i % (2 * TRAINING_POINTS)] + sigma * copies[i];
    return (Points){copies, JUDGED, 2};
}

// `off` is the mean distance from a sample to the circle, and `gap` that from a point of the
// circle to the nearest sample.
static void judge(double *off, double *gap, Points samples) {
    *off = *gap = 0;
    for (size_t i = 0; i < samples.count; i++) {
        const double angle = 2 * M_PI * i / samples.count;
        const float on_circle[] = {cos(angle), sin(angle)};
        double nearest = INFINITY;
        for (size_t j = 0; j < samples.count; j++)
            nearest = fmin(nearest, point_distance(on_circle, point_at(samples, j), 2));
        *gap += nearest / samples.count;
        *off += fabsf(hypotf(point_at(samples, i)[0], point_at(samples, i)[1]) - 1) / samples.count;
    }
}

static Status train_on(Pool *pool, ToyRun **run, const float *training, const Output *output) {
    const char *path, *lines;
    Archive *archive;
    const size_t steps = steps_to_make(output, STEPS);
    TRY(pool_format(pool, &path, "%s.h5", output->figure));
    TRY(pool_format(pool, &lines, "data=%s\n loss=wgan-gp\n lr=1e-3\n lr-final=0\n steps=%zu", path,
                    steps));
    TRY(archive_create(pool, &archive, path));
    TRY(archive_put(archive, "points", ARCHIVE_FLOAT, training, 2, (size_t[]){TRAINING_POINTS, 2}));
    TRY(archive_commit(archive));
    const Status status = toy_start(pool, run, lines, AS_PUBLISHED);
    if (unlink(path) != 0) return FAIL_ERRNO("cannot remove %s", path);
    TRY(status);
    return toy_train(*run, steps);
}

Status unit_circle(Pool *pool, const Output *output) {
    float training[2 * TRAINING_POINTS], copies[2 * JUDGED];
    double off[NOISES + 1], gap[NOISES + 1];
    ToyRun *run;
    draw_circle(training, TRAINING_POINTS, 1);
    TRY(train_on(pool, &run, training, output));
    fprintf(output->page,
            "There are %d training points on the unit circle. New ones are made by adding Gaussian "
            "noise to them, or by a generator: `wgan-gp` for %zu steps, with a learning rate that "
            "falls from 0.001 to 0. " TOY_SETTINGS_TEXT
            "\n Good samples stay on the circle and leave no gaps in it. Both are means over %d "
            "points:\n\n| samples | from a sample to the circle | from the circle to the nearest "
            "sample |\n|---|---|---|\n",
            TRAINING_POINTS, steps_to_make(output, STEPS), JUDGED);
    for (int i = 0; i < NOISES; i++) {
        judge(&off[i], &gap[i], add_noise(copies, training, noises[i]));
        fprintf(output->page, "| copies with noise %g | %.4f | %.4f |\n", noises[i], off[i],
                gap[i]);
    }
    judge(&off[NOISES], &gap[NOISES], run->fake);
    fprintf(output->page, "| the generator's | %.4f | %.4f |\n", off[NOISES], gap[NOISES]);

    Series noisy[2], generated[2];
    const char *title;
    TRY(pool_format(pool, &title, "Copies with noise %g", noises[SHOWN_NOISE]));
    TRY(toy_cloud(pool, &noisy[0], "samples", add_noise(copies, training, noises[SHOWN_NOISE]),
                  DOTS, COLOUR_ORANGE));
    TRY(toy_cloud(pool, &generated[0], "samples", run->fake, DOTS, COLOUR_SKY));
    TRY(toy_cloud(pool, &noisy[1], "training points", run->real, TRAINING_POINTS, COLOUR_BLACK));
    generated[1] = noisy[1];
    const Series trade[] = {
        {"noisy copies", off, gap, NOISES, .style = SERIES_MARKED_LINE, .colour = COLOUR_ORANGE},
        {"generator", off + NOISES, gap + NOISES, 1, .style = SERIES_DOTS, .colour = COLOUR_BLUE}};
    const Axis wide = {.low = -1.9, .high = 1.9}, tall = {.low = -1.4, .high = 1.4};
    Chart charts[] = {{title, wide, tall, noisy, .series_count = 2},
                      {"The generator", wide, tall, generated, .series_count = 2},
                      {"Lower left is better",
                       {"from a sample to the circle", .log = true},
                       {"from the circle to a sample", .from_zero = true},
                       trade,
                       .series_count = 2}};
    return save_figure(output, charts, COUNT_OF(charts), 3);
}
