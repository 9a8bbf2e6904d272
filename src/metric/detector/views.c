#include "metric/detector/views.h"

#include <math.h>
#include <string.h>

enum { OCTAVES = 3, MOST_WAVED_CLUES = 24, MOST_FLAGS = 16 };

typedef struct {
    const Clues *clues;
    const ChosenClues *chosen;
    View view;
} Viewer;

// Each of these writes some features of one row, and gives the place after them.

// Frequencies of 2, 4, 8..., each by the formulas for a double angle from the one before.
static float *put_waves(float *out, float score) {
    float sine = sinf(score), cosine = cosf(score), size = 1;
    for (int octave = 0; octave < OCTAVES; octave++) {
        const float doubled = 2 * sine * cosine;
        cosine = 1 - 2 * sine * sine;
        sine = doubled;
        size *= (float)M_SQRT1_2;
        *out++ = size * sine;
        *out++ = size * cosine;
    }
    return out;
}

static float *put_flags(float *out, const Clue *clue, size_t row, size_t most) {
    for (size_t bin = 1; bin < min_size(clue->bin_count - 1, most + 1); bin++)
        *out++ = clue->bins[row] == bin ? 1 : 0;
    return out;
}

static float *put_clue(float *out, const Clue *clue, size_t row, size_t most_flags) {
    if (clue->is_discrete)
        out = put_flags(out, clue, row, most_flags);
    else
        *out++ = clue->scores[row];
    if (clue->has_ties) *out++ = clue->ties[row];
    if (clue->has_missing) *out++ = clue->bins[row] == clue->bin_count - 1 ? 1 : 0;
    return out;
}

static float *put_row(float *out, const Viewer *viewer, size_t row) {
    const Clues *clues = viewer->clues;
    for (size_t i = 0; i < clues->condition_count; i++)
        out = put_clue(out, &clues->all[i], row, MOST_BINS);
    if (viewer->view == VIEW_CELLS)
        return mempcpy(out, clues->cells + row * clues->cell_count,
                       clues->cell_count * sizeof *out);
    for (size_t i = 0; i < viewer->chosen->count; i++) {
        const Clue *clue = viewer->chosen->all[i];
        out = put_clue(out, clue, row, MOST_FLAGS);
        if (viewer->view == VIEW_FINE && i < MOST_WAVED_CLUES && !clue->is_discrete)
            out = put_waves(out, clue->scores[row]);
    }
    return out;
}

Status view_inputs(Pool *pool, Points *inputs, View view, const Clues *clues,
                   const ChosenClues *chosen, const Split *split) {
    enum { MOST_FEATURES_A_CLUE = MOST_BINS + 2 };
    SCOPED_POOL(scratch);
    const Viewer viewer = {clues, chosen, view};
    float *trial, *values;
    *inputs = (Points){0};
    if (view == VIEW_CELLS && !clues->cells) return OK;
    TRY(POOL_ALLOC(&scratch, &trial,
                   (clues->condition_count + chosen->count) * MOST_FEATURES_A_CLUE +
                       clues->cell_count));
    const size_t features = put_row(trial, &viewer, 0) - trial;
    TRY(POOL_ALLOC(pool, &values, split->count * features));
    for (size_t place = 0; place < split->count; place++)
        put_row(values + place * features, &viewer, split->rows[place]);
    *inputs = (Points){values, split->count, features};
    return OK;
}
