#include "nn/models/field_levels.h"

enum { FEWEST_POINTS = 4, LARGEST_FACTOR = 5 };

static size_t smallest_factor(size_t number) {
    for (size_t factor = 2; factor * factor <= number; factor++)
        if (number % factor == 0) return factor;
    return number;
}

static bool sample_wraps(const SampleForm *form, int axis) {
    return form->is_periodic[MAX_AXES - form->axes + axis] && !form->is_piece;
}

// An axis that wraps round must be divided exactly.
static size_t next_factor(size_t size, bool must_divide) {
    const size_t factor = must_divide ? smallest_factor(size) : 2;
    return factor <= LARGEST_FACTOR && size / factor >= FEWEST_POINTS ? factor : 1;
}

static FieldLevels descend(Sizes grid, const bool *must_divide, size_t most) {
    FieldLevels levels = {.count = 1, .grid = {grid}};
    for (; levels.count < most; levels.count++) {
        Sizes *factor = &levels.factor[levels.count - 1];
        bool shrinks = false;
        factor->count = grid.count;
        for (int axis = 0; axis < grid.count; axis++) {
            factor->along[axis] = next_factor(grid.along[axis], must_divide[axis]);
            grid.along[axis] /= factor->along[axis];
            shrinks |= factor->along[axis] > 1;
        }
        if (!shrinks) break;
        levels.grid[levels.count] = grid;
    }
    return levels;
}

// The two ends of a sample are this much further apart one way round than neighbours are. A signal
// can afford enough to make them independent.
static size_t margin_for(size_t size, int axes) {
    return axes == 1 ? size : size / 4;
}

FieldLevels generator_levels(const SampleForm *form) {
    bool is_exact[MAX_AXES] = {0};
    for (int axis = 0; axis < form->axes; axis++)
        is_exact[axis] = sample_wraps(form, axis) || form->field.features;
    FieldLevels levels = descend(grid_of_form(form), is_exact, MOST_FIELD_LEVELS);
    for (int axis = 0; axis < form->axes; axis++) {
        levels.wraps[MAX_AXES - form->axes + axis] = sample_wraps(form, axis) || !is_exact[axis];
        if (is_exact[axis]) continue;
        size_t size = form->extent[axis] + margin_for(form->extent[axis], form->axes);
        for (size_t level = 0; level + 1 < levels.count; level++)
            size = divide_up(size, levels.factor[level].along[axis]);
        for (size_t level = levels.count; level--;) {
            levels.grid[level].along[axis] = size;
            if (level) size *= levels.factor[level - 1].along[axis];
        }
    }
    return levels;
}

FieldLevels critic_levels(const SampleForm *form, Sizes seen) {
    bool wraps[MAX_AXES] = {0};
    for (int axis = 0; axis < form->axes; axis++)
        wraps[axis] = sample_wraps(form, axis);
    FieldLevels levels = descend(seen, wraps, generator_levels(form).count);
    for (int axis = 0; axis < form->axes; axis++)
        levels.wraps[MAX_AXES - form->axes + axis] = wraps[axis];
    return levels;
}
