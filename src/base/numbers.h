// Sizes, and ranges of indices.
#pragma once

#include <stdbool.h>
#include <stddef.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

typedef struct {
    size_t first, count;
} Range;

static inline size_t min_size(size_t a, size_t b) {
    return a < b ? a : b;
}

static inline size_t max_size(size_t a, size_t b) {
    return a > b ? a : b;
}

static inline size_t divide_up(size_t value, size_t divisor) {
    return (value + divisor - 1) / divisor;
}

static inline size_t round_up(size_t value, size_t multiple) {
    return divide_up(value, multiple) * multiple;
}

static inline size_t range_end(Range range) {
    return range.first + range.count;
}

// Part `part` of 0..total cut into `parts` nearly equal pieces, the longer ones first.
static inline Range range_part(size_t total, size_t part, size_t parts) {
    const size_t base = total / parts, longer = total % parts;
    return (Range){part * base + min_size(part, longer), part < longer ? base + 1 : base};
}

// The same, cut only at multiples of `grain`.
static inline Range range_part_aligned(size_t total, size_t part, size_t parts, size_t grain) {
    const Range grains = range_part(divide_up(total, grain), part, parts);
    const size_t first = min_size(grains.first * grain, total);
    return (Range){first, min_size(grains.count * grain, total - first)};
}

// What is left of 0..total without `end`, which is its start or its finish.
static inline Range range_rest(size_t total, Range end) {
    return (Range){end.first ? 0 : end.count, total - end.count};
}

// Moves `piece`, which starts empty, through `whole` in nearly equal steps of at most `most`.
// False at the end.
static inline bool range_next_piece(Range *piece, Range whole, size_t most) {
    const size_t first = max_size(range_end(*piece), whole.first), left = range_end(whole) - first;
    *piece = (Range){first, left ? divide_up(left, divide_up(left, most)) : 0};
    return left > 0;
}

static inline Range range_overlap(Range a, Range b) {
    const size_t first = max_size(a.first, b.first), end = min_size(range_end(a), range_end(b));
    return (Range){first, end > first ? end - first : 0};
}
