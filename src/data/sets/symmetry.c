#include "data/sets/symmetry.h"

#include <string.h>
#include <strings.h>

#include "data/values/axes.h"
#include "data/values/text.h"

static bool any_of(const bool axes[MAX_AXES]) {
    return axes[0] || axes[1] || axes[2];
}

static bool wraps(const SampleForm *form, int axis) {
    return form->is_periodic[axis] && !form->is_piece;
}

static Status check_rotation(const bool rotates[MAX_AXES], const SampleForm *form) {
    const Extent sample = extent_of(grid_of_form(form), 1);
    const Extent field = form->field.features ? extent_of(grid_of_field(form), 1) : sample;
    int first = -1, count = 0;
    for (int axis = 0; axis < MAX_AXES; axis++) {
        if (!rotates[axis]) continue;
        if (count++ == 0) first = axis;
        if (sample.grid[axis] != sample.grid[first] || field.grid[axis] != field.grid[first] ||
            wraps(form, axis) != wraps(form, first))
            return FAIL_USAGE(
                "the axes %s differ in length or in being periodic; name two that are "
                "alike, as in rotate=hw",
                axes_text(rotates).text);
    }
    return count > 1 ? OK : FAIL_USAGE("it needs two axes");
}

// The word alone is for the periodic axes. Pieces are cut from anywhere already.
static Status choose_shifts(bool shifts[MAX_AXES], const SampleForm *form, bool are_named) {
    for (int axis = 0; axis < MAX_AXES; axis++) {
        if (are_named && shifts[axis] && !form->is_periodic[axis] && !form->is_piece)
            return FAIL_USAGE("the ends of the axis %c do not meet; if they do, give --periodic",
                              "dhw"[axis]);
        shifts[axis] &= wraps(form, axis);
    }
    if (any_of(shifts) || form->is_piece) return OK;
    return FAIL_USAGE("no axis is periodic; if one is, give --periodic");
}

static Status read_item(Symmetry *symmetry, char *item, const SampleForm *form) {
    const char *name = strsep(&item, "="), *axes = item ? item : "all";
    if (strcasecmp(name, "flip") == 0) return axes_parse(symmetry->flips, axes, form->axes);
    if (strcasecmp(name, "rotate") == 0) {
        TRY(axes_parse(symmetry->rotates, axes, form->axes));
        return check_rotation(symmetry->rotates, form);
    }
    if (strcasecmp(name, "shift") != 0) return FAIL_USAGE("expected flip, rotate or shift");
    TRY(axes_parse(symmetry->shifts, axes, form->axes));
    return choose_shifts(symmetry->shifts, form, item != NULL);
}

Status symmetry_parse(Symmetry *symmetry, const char *text, const SampleForm *form) {
    SCOPED_POOL(scratch);
    char **items;
    size_t count;
    *symmetry = (Symmetry){0};
    if (!text || strcasecmp(text, "none") == 0) return OK;
    if (form->masked) return FAIL_USAGE("--symmetry would move the cells that are always missing");
    TRY(text_split(&scratch, &items, &count, text));
    for (size_t i = 0; i < count; i++)
        TRY(status_in(read_item(symmetry, items[i], form), "--symmetry %s", items[i]));
    symmetry->changes_anything =
        any_of(symmetry->flips) || any_of(symmetry->rotates) || any_of(symmetry->shifts);
    return OK;
}

// Takes a number below `count` out of some random bits.
static size_t take(uint64_t *bits, size_t count) {
    const size_t taken = *bits % count;
    *bits /= count;
    return taken;
}

// A shuffle and reversals of the axes are a rotation if they are an even number of mirrorings.
static void draw_rotation(Motion *motion, const bool rotates[MAX_AXES], uint64_t *bits) {
    int axes[MAX_AXES], count = 0;
    bool is_mirrored = false;
    for (int axis = 0; axis < MAX_AXES; axis++)
        if (rotates[axis]) axes[count++] = axis;
    for (int i = count - 1; i > 0; i--) {
        const int axis = axes[i], other = axes[take(bits, i + 1)], source = motion->source[axis];
        motion->source[axis] = motion->source[other];
        motion->source[other] = source;
        motion->reverses[axis] = take(bits, 2);
        is_mirrored ^= (other != axis) ^ motion->reverses[axis];
    }
    if (count) motion->reverses[axes[0]] = is_mirrored;
}

Motion symmetry_draw(const Symmetry *symmetry, Extent coarsest, uint64_t seed, uint64_t position) {
    uint64_t bits = random_bits((RandomStream){seed, RANDOM_SYMMETRY, 0}, position);
    Motion motion = {.source = {0, 1, 2}};
    draw_rotation(&motion, symmetry->rotates, &bits);
    for (int axis = 0; axis < MAX_AXES; axis++) {
        if (symmetry->flips[axis]) motion.reverses[axis] ^= take(&bits, 2);
        motion.out_of[axis] = coarsest.grid[axis];
        if (symmetry->shifts[axis]) motion.shift[axis] = take(&bits, coarsest.grid[axis]);
    }
    return motion;
}

// Where an index along an axis of the result comes from, in floats.
static size_t source_offset(Extent extent, const Motion *motion, int axis, size_t index) {
    const size_t size = extent.grid[axis];
    size_t shifted = index + motion->shift[axis] * (size / motion->out_of[axis]),
           stride = extent.channels;
    if (shifted >= size) shifted -= size;
    for (int later = motion->source[axis] + 1; later < MAX_AXES; later++)
        stride *= extent.grid[later];
    return (motion->reverses[axis] ? size - 1 - shifted : shifted) * stride;
}

void motion_apply(float *out, const float *in, Extent extent, const Motion *motion) {
    for (size_t z = 0; z < extent.grid[0]; z++)
        for (size_t y = 0; y < extent.grid[1]; y++) {
            const float *line =
                in + source_offset(extent, motion, 0, z) + source_offset(extent, motion, 1, y);
            for (size_t x = 0; x < extent.grid[2]; x++) {
                const float *point = line + source_offset(extent, motion, 2, x);
                for (size_t c = 0; c < extent.channels; c++)
                    *out++ = point[c];
            }
        }
}
