#include "metric/detector/clues.h"

#include <math.h>

#include "kernel/threads.h"
#include "metric/detector/split.h"
#include "metric/line.h"

enum { MOST_CONDITION_CLUES = 32, MOST_CELLS = 384, FEWEST_BINS = 5, ROWS_A_BIN = 100 };

// Fewer equal values may only be samples that repeat each other, which is no fault of any one.
enum { FEWEST_TIES = 16 };

// Where a clue's values come from.
typedef struct {
    enum { FROM_CONDITION, FROM_LEVEL, FROM_DEVIATION } kind;
    size_t index;
} Origin;

typedef struct {
    Pool *pool;
    const Lineup *lineup;
    const Origin *origins;
    Clues *clues;
} Gathering;

static float value_of(const Lineup *lineup, Origin origin, size_t row) {
    const Yardstick *yardstick = lineup->yardstick;
    const Summarised *set = row_is_generated(row) ? lineup->summarised : &yardstick->real;
    const size_t sample = row / 2, index = origin.index;
    if (origin.kind == FROM_DEVIATION) return set->deviations[index * set->count + sample];
    if (origin.kind == FROM_LEVEL)
        return trend_level(&yardstick->trends[index],
                           set->values[sample * yardstick->summaries.count + index]);
    const double *condition = set->conditions + index;
    // Less the first, so that dates keep their digits in a float.
    return condition[sample * condition_value_count(yardstick->design.condition)] -
           yardstick->real.conditions[index];
}

// How many of the sorted values are below this one.
static size_t count_below(const float *sorted, size_t count, float value) {
    size_t first = 0;
    for (; count > 1; count -= count / 2)
        first += sorted[first + count / 2 - 1] < value ? count / 2 : 0;
    return count && sorted[first] < value ? first + 1 : first;
}

// The logistic curve at this scale is close to the normal one, and has a plain inverse.
static float score_of_share(double share) {
    return 0.55f * logf(share / (1 - share));
}

// Sets `bin_at` the first place of each of the commonest levels to its bin, counting from 1.
static size_t bin_commonest(uint8_t *bin_at, double *runs, const float *sorted, size_t present,
                            size_t most) {
    for (size_t first = 0, i = 0; i < present; i++) {
        if (sorted[i] != sorted[first]) first = i;
        runs[first]++;
    }
    size_t bins = 1;
    for (; bins < most && present; bins++) {
        const size_t commonest = index_of_largest(runs, present);
        if (runs[commonest] == 0) break;
        bin_at[commonest] = bins;
        runs[commonest] = 0;
    }
    return bins;
}

static Status fill_clue(Clue *clue, const float *values, size_t rows) {
    SCOPED_POOL(scratch);
    float *sorted;
    double *runs;
    uint8_t *bin_at;
    size_t present = 0;
    TRY(POOL_ALLOC(&scratch, &sorted, 2 * rows));
    for (size_t row = 0; row < rows; row++)
        if (!isnan(values[row])) sorted[present++] = values[row];
    line_sort(sorted, sorted + rows, present);
    size_t bins = min_size(max_size(rows / ROWS_A_BIN, FEWEST_BINS), MOST_BINS - 1);
    TRY(POOL_ALLOC(&scratch, &bin_at, present));
    if (clue->is_discrete) {
        TRY(POOL_ALLOC(&scratch, &runs, present));
        bins = bin_commonest(bin_at, runs, sorted, present, bins);
    }
    clue->bin_count = bins + 1;
    clue->has_missing = present < rows;
    size_t tied = 0;
    for (size_t row = 0; row < rows; row++) {
        clue->bins[row] = bins;
        if (isnan(values[row])) continue;
        const size_t below = count_below(sorted, present, values[row]);
        const size_t equal =
            max_size(1, count_below(sorted, present, nextafterf(values[row], INFINITY)) - below);
        const double share = (below + equal / 2.0) / present;
        const bool is_spike = equal >= FEWEST_TIES;
        clue->ties[row] = is_spike ? logf(equal) / logf(rows) : 0;
        clue->scores[row] = score_of_share(share);
        clue->bins[row] = clue->is_discrete ? bin_at[below] : (uint8_t)(share * bins);
        if (is_spike) tied++;
    }
    clue->has_ties = tied > rows / ROWS_A_BIN;
    return OK;
}

static Status gather_one(void *context, size_t index) {
    SCOPED_POOL(scratch);
    const Gathering *gathering = context;
    Clue *clue = &gathering->clues->all[index];
    const size_t rows = gathering->clues->rows;
    float *values;
    TRY(POOL_ALLOC(&scratch, &values, rows));
    TRY(POOL_ALLOC(gathering->pool, &clue->bins, rows));
    TRY(POOL_ALLOC(gathering->pool, &clue->scores, rows));
    TRY(POOL_ALLOC(gathering->pool, &clue->ties, rows));
    for (size_t row = 0; row < rows; row++)
        values[row] = value_of(gathering->lineup, gathering->origins[index], row) + 0.0f; // no -0
    return fill_clue(clue, values, rows);
}

// Halves the longest side until few cells are left. A flat vector is one axis.
static size_t choose_blocks(size_t *block_of_feature, const SampleForm *form) {
    const size_t channels = form->axes ? form->channels : 1;
    const size_t kept_channels = min_size(channels, MOST_CELLS);
    size_t extents[MAX_AXES] = {form->features, 1, 1};
    for (int axis = 0; axis < form->axes; axis++)
        extents[axis] = form->extent[axis];
    double blocks[MAX_AXES];
    for (int axis = 0; axis < MAX_AXES; axis++)
        blocks[axis] = extents[axis];
    while (blocks[0] * blocks[1] * blocks[2] * kept_channels > MOST_CELLS) {
        const size_t longest = index_of_largest(blocks, MAX_AXES);
        blocks[longest] = ceil(blocks[longest] / 2);
    }
    size_t count = 0;
    for (size_t feature = 0; feature < form->features; feature++) {
        size_t cell = feature / channels, block = feature % channels % kept_channels;
        count = kept_channels;
        for (int axis = MAX_AXES - 1; axis >= 0; axis--) {
            block += count * (cell % extents[axis] * (size_t)blocks[axis] / extents[axis]);
            count *= (size_t)blocks[axis];
            cell /= extents[axis];
        }
        block_of_feature[feature] = block;
    }
    return count;
}

static void standardise_cell(float *values, size_t rows, size_t stride) {
    double mean = 0, variance = 0;
    for (size_t row = 0; row < rows; row++)
        mean += (double)values[row * stride] / rows;
    for (size_t row = 0; row < rows; row++)
        variance += pow(values[row * stride] - mean, 2) / rows;
    for (size_t row = 0; row < rows; row++)
        values[row * stride] = variance > 0 ? (values[row * stride] - mean) / sqrt(variance) : 0;
}

static Status gather_cells(Pool *pool, Clues *clues, const Lineup *lineup) {
    SCOPED_POOL(scratch);
    const SampleForm *form = &lineup->real->space->codec->form;
    size_t *block_of_feature;
    TRY(POOL_ALLOC(&scratch, &block_of_feature, form->features));
    const size_t count = clues->cell_count = choose_blocks(block_of_feature, form);
    TRY(POOL_ALLOC(pool, &clues->cells, clues->rows * count));
#pragma omp parallel for
    for (size_t row = 0; row < clues->rows; row++) {
        const SampleSet *set = row_is_generated(row) ? lineup->samples : lineup->real;
        const float *sample = point_at(sample_set_points(set), row / 2);
        for (size_t feature = 0; feature < form->features; feature++)
            clues->cells[row * count + block_of_feature[feature]] += sample[feature];
    }
#pragma omp parallel for
    for (size_t cell = 0; cell < count; cell++)
        standardise_cell(clues->cells + cell, clues->rows, count);
    return OK;
}

Status clues_gather(Pool *pool, Clues *clues, const Lineup *lineup) {
    SCOPED_POOL(scratch);
    const Summaries *summaries = &lineup->yardstick->summaries;
    const Design *design = &lineup->yardstick->design;
    const size_t parts = min_size(condition_part_count(design->condition), MOST_CONDITION_CLUES);
    Origin *origins;
    *clues = (Clues){.condition_count = parts, .rows = 2 * lineup->real->count};
    TRY(POOL_ALLOC(&scratch, &origins, parts + 2 * summaries->count));
    TRY(POOL_ALLOC(pool, &clues->all, parts + 2 * summaries->count));
    for (size_t part = 0; part < parts; part++) {
        clues->all[clues->count].is_discrete = part == 0 && design->condition->classes;
        origins[clues->count++] = (Origin){FROM_CONDITION, part};
    }
    for (size_t i = 0; i < summaries->count; i++) {
        const bool is_discrete = summary_is_discrete(&summaries->all[i]);
        clues->all[clues->count].is_discrete = is_discrete;
        origins[clues->count++] = (Origin){FROM_DEVIATION, i};
        // A trend smears out the values that many samples share.
        if (design->terms > 1 && !is_discrete) origins[clues->count++] = (Origin){FROM_LEVEL, i};
    }
    TRY(threads_run(clues->count, gather_one, &(Gathering){pool, lineup, origins, clues}));
    return lineup->real->values ? OK : gather_cells(pool, clues, lineup);
}
