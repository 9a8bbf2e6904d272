#include "data/formats/toy.h"

#include <string.h>

#include "base/suggest.h"
#include "data/formats/format.h"
#include "kernel/random.h"

enum { TOY_POINTS = 200000 };

typedef struct {
    double x, y;
} Point;

// Each takes a uniform number in (0, 1) to a point without noise.
static Point circle(double u) {
    return (Point){cos(2 * M_PI * u), sin(2 * M_PI * u)};
}

static Point ring_of_8(double u) {
    return circle(floor(8 * u) / 8);
}

static Point grid_of_25(double u) {
    const int column = (int)(25 * u) % 5, row = (int)(25 * u) / 5;
    return (Point){column - 2, row - 2};
}

static Point spiral(double u) {
    const double turn = M_PI * (1.5 + 3 * u);
    return (Point){turn * cos(turn), turn * sin(turn)};
}

typedef struct {
    const char *name;
    Point (*place)(double u);
    double size, noise; // the noise is a standard deviation
    double divisor;     // brings the set near unit scale
} Toy;

static const Toy toys[] = {
    {"8gaussians", ring_of_8, 2, 0.02, M_SQRT2},
    {"25gaussians", grid_of_25, 2, 0.05, 2.828},
    {"swissroll", spiral, 1, 0.25, 7.5},
    {"circle", circle, 1, 0, 1},
};

static const Toy *find_toy(const char *name) {
    for (size_t i = 0; i < COUNT_OF(toys); i++)
        if (strcmp(toys[i].name, name) == 0) return &toys[i];
    return NULL;
}

bool toy_exists(const char *name) {
    return find_toy(name) != NULL;
}

const char *toy_nearest_name(const char *typed) {
    Suggestion suggestion = {.typed = typed};
    for (size_t i = 0; i < COUNT_OF(toys); i++)
        suggestion_consider(&suggestion, toys[i].name);
    return suggestion.nearest;
}

static Status read_rows(Array *array, void *out, Range rows) {
    const Toy *toy = array->state;
    float *points = out;
    random_normal(points, (RandomStream){0, RANDOM_TOY_DATA, 0}, 2 * rows.first, 2 * rows.count);
    for (size_t i = 0; i < rows.count; i++) {
        const uint64_t bits = random_bits((RandomStream){0, RANDOM_TOY_DATA, 1}, rows.first + i);
        const double uniform = (double)(bits >> 11) * 0x1p-53; // a double holds 53 bits
        const Point point = toy->place(uniform);
        float *xy = points + 2 * i;
        xy[0] = (float)((toy->size * point.x + toy->noise * xy[0]) / toy->divisor);
        xy[1] = (float)((toy->size * point.y + toy->noise * xy[1]) / toy->divisor);
    }
    return OK;
}

static Status open_array(Pool *pool, Array *array, const Request *request, const char *name) {
    (void)pool, (void)request;
    *array = (Array){.rows = TOY_POINTS,
                     .row_shape = {.axes = 1, .extent = {2}},
                     .type = VALUE_FLOAT32,
                     .nature = ARRAY_UNSCALED,
                     .read = read_rows,
                     .state = (void *)find_toy(name)};
    return OK;
}

const Format toy_format = {"a built-in set", "", .open_array = open_array};
