// A common value becomes a flat piece. The others are cut into bins that each hold a crowd, and
// slopes join the means of the bins, so the knots tell of nothing but means. Between islands, and
// between common values with no others near them, the function jumps.
#include "data/encoding/column_knots.h"

#include <math.h>

#include "data/encoding/column_fit.h"
#include "data/encoding/column_heaps.h"
#include "data/values/value_type.h"

enum {
    SMOOTH_COMMONS = 256, // the most common values, but for those in the tails
    ROUGH_COMMONS = 2048,
    ROUGH_BINS = 4,   // for each bin of a smooth column
    TAIL_PARTS = 4,   // in the tails, a bin takes about this part of the rows that lie beyond it
    MOST_HALVINGS = 8 // of a slope that would leave its island
};

typedef struct {
    Range rows; // in `rare`
    double mean;
} Bin;

typedef struct {
    double value, rows_below; // counting only rows in `rare`
} Corner;

typedef struct {
    const Column *column;
    const SortedValues *all;
    size_t common_rows, bin_rows; // that each needs in the middle of the column
    Range *commons;               // in `all`
    SortedValues rare;
    Bin *bins; // of one island
    Corner *corners;
    size_t common_count, bin_count, corner_count;
} Fit;

static double mean_of(const SortedValues *sorted, Range rows) {
    const double *values = sorted->values + rows.first;
    double mean = 0;
    for (size_t i = 0; i < rows.count; i++)
        mean += values[i] / (double)rows.count;
    return fmin(fmax(mean, values[0]), values[rows.count - 1]); // in spite of rounding
}

// A bin or a common value needs more rows than this, where it needs `in_middle` in the middle.
static size_t enough_rows(const SortedValues *all, Range run, size_t in_middle) {
    return min_size(in_middle, min_size(run.first, all->count - range_end(run)) / TAIL_PARTS);
}

// Values that are too few for a bin join the one before them. If their island has none, they are
// left out.
static void cut_island(Fit *fit, Range island) {
    Range open = {fit->rare.count, 0};
    Headcount heads = {0};
    fit->bin_count = 0;
    for (Range run = {island.first, 0}; range_end(run) < range_end(island);) {
        run = sorted_run(fit->all, range_end(run));
        if (run.count > enough_rows(fit->all, run, fit->common_rows) &&
            sorted_has_crowd(fit->all, run)) {
            fit->commons[fit->common_count++] = run;
            continue;
        }
        for (size_t i = run.first; i < range_end(run); i++) {
            sorted_append(&fit->rare, fit->all->values[i], fit->all->people[i]);
            headcount_add(&heads, fit->all->people[i]);
        }
        open.count += run.count;
        if (open.count <= enough_rows(fit->all, run, fit->bin_rows) || !headcount_is_crowd(&heads))
            continue;
        fit->bins[fit->bin_count++].rows = open;
        open = (Range){range_end(open), 0};
        heads.count = 0;
    }
    if (headcount_is_crowd(&heads))
        fit->bins[fit->bin_count++].rows = open;
    else if (fit->bin_count)
        fit->bins[fit->bin_count - 1].rows.count += open.count;
    else
        fit->rare.count = open.first;
}

// Neighbours share the gap between their means by their rows.
static double room_towards(Bin own, Bin other) {
    return fabs(other.mean - own.mean) *
           ((double)(own.rows.count - 1) / (double)(own.rows.count + other.rows.count));
}

// How far an outer bin's slope reaches on both sides of its mean. It stops short of the least and
// the greatest value of the island's bins, on which samples would otherwise pile up.
static double reach_of(const Fit *fit, size_t index) {
    const Bin *bins = fit->bins, bin = bins[index];
    const double low = fit->rare.values[bins[0].rows.first];
    const double high = fit->rare.values[fit->rare.count - 1];
    double reach = INFINITY;
    if (index > 0) reach = room_towards(bin, bins[index - 1]);
    if (index + 1 < fit->bin_count) reach = fmin(reach, room_towards(bin, bins[index + 1]));
    if (fit->bin_count == 1) reach = exp2(floor(log2(high - low))); // tells only its magnitude
    for (int halvings = 0; halvings < MOST_HALVINGS; halvings++) {
        if (column_round(fit->column, bin.mean - reach) > low &&
            column_round(fit->column, bin.mean + reach) < high)
            return reach;
        reach /= 2;
    }
    return 0;
}

static void add_corner(Fit *fit, double value, double rows_below) {
    fit->corners[fit->corner_count++] = (Corner){value, rows_below};
}

static void add_corners(Fit *fit) {
    for (size_t i = 0; i < fit->bin_count; i++)
        fit->bins[i].mean = mean_of(&fit->rare, fit->bins[i].rows);
    for (size_t i = 0; i < fit->bin_count; i++) {
        const Bin bin = fit->bins[i];
        const double start = (double)bin.rows.first, end = (double)range_end(bin.rows);
        const bool is_first = i == 0, is_last = i + 1 == fit->bin_count;
        if (!is_first && !is_last) {
            add_corner(fit, bin.mean, (start + end) / 2);
            continue;
        }
        // An outer bin keeps its own mean. Half a row of it fills the gap to its neighbour.
        const double reach = reach_of(fit, i);
        add_corner(fit, bin.mean - reach, is_first ? start : start + 0.5);
        if (reach > 0) add_corner(fit, bin.mean, (start + end) / 2);
        add_corner(fit, bin.mean + reach, is_last ? end : end - 0.5);
    }
}

static Status find_pieces(Pool *pool, Fit *fit) {
    const size_t rows = fit->all->count, most_pieces = rows / CROWD + 1;
    Range *islands;
    size_t island_count;
    TRY(sorted_create(pool, &fit->rare, rows));
    TRY(POOL_ALLOC(pool, &fit->commons, most_pieces));
    TRY(POOL_ALLOC(pool, &fit->bins, most_pieces));
    TRY(POOL_ALLOC(pool, &fit->corners, 3 * most_pieces));
    TRY(sorted_find_islands(pool, &islands, &island_count, fit->all));
    for (size_t i = 0; i < island_count; i++) {
        cut_island(fit, islands[i]);
        add_corners(fit);
    }
    if (fit->corner_count || fit->common_count) return OK;
    fit->rare = *fit->all; // no island has a crowd
    fit->bins[fit->bin_count++].rows = (Range){0, rows};
    add_corners(fit);
    return OK;
}

// The rare rows below a value that lies just before corner `next`.
static double rare_rows_below(const Fit *fit, size_t next, double value) {
    if (next == 0) return 0;
    if (next == fit->corner_count) return (double)fit->rare.count;
    const Corner from = fit->corners[next - 1], to = fit->corners[next];
    const double part = (value - from.value) / (to.value - from.value);
    return from.rows_below + part * (to.rows_below - from.rows_below);
}

static void add_knot(Column *column, double value, double rows_below, double rows) {
    const double score = normal_score(fmin(fmax(rows_below, 0.5), rows - 0.5) / rows);
    const size_t count = column->knot_count++;
    column->knot_values[count] = value;
    column->knot_scores[count] = count ? fmax(score, column->knot_scores[count - 1]) : score;
}

// Sets the flat pieces into the slopes.
static void merge_pieces(Column *column, const Fit *fit) {
    double rows = (double)fit->rare.count, common_rows = 0;
    for (size_t i = 0; i < fit->common_count; i++)
        rows += (double)fit->commons[i].count;
    size_t next = 0;
    for (size_t i = 0; i <= fit->common_count; i++) {
        const bool is_past_last = i == fit->common_count;
        const double value = is_past_last ? INFINITY : fit->all->values[fit->commons[i].first];
        for (; next < fit->corner_count && fit->corners[next].value < value; next++)
            add_knot(column, fit->corners[next].value, fit->corners[next].rows_below + common_rows,
                     rows);
        if (is_past_last) break;
        add_knot(column, value, rare_rows_below(fit, next, value) + common_rows, rows);
        while (next < fit->corner_count && fit->corners[next].value == value)
            next++;
        common_rows += (double)fit->commons[i].count;
        add_knot(column, value, rare_rows_below(fit, next, value) + common_rows, rows);
    }
}

Status column_place_knots(Pool *pool, Column *column, const SortedValues *sorted) {
    SCOPED_POOL(scratch);
    // In a smooth column, finer pieces would follow the chance of the training rows.
    const bool is_rough = sorted_is_rough(sorted);
    const size_t smooth_bin_rows = (size_t)sqrt((double)sorted->count);
    Fit fit = {.column = column,
               .all = sorted,
               .common_rows = sorted->count / (is_rough ? ROUGH_COMMONS : SMOOTH_COMMONS),
               .bin_rows = is_rough ? smooth_bin_rows / ROUGH_BINS : smooth_bin_rows};
    TRY(find_pieces(&scratch, &fit));
    const size_t most_knots = fit.corner_count + 2 * fit.common_count;
    TRY(POOL_ALLOC(pool, &column->knot_values, most_knots));
    TRY(POOL_ALLOC(pool, &column->knot_scores, most_knots));
    column->knot_count = 0;
    merge_pieces(column, &fit);

    SortedValues commons;
    TRY(sorted_create(&scratch, &commons, fit.common_count));
    for (size_t i = 0; i < fit.common_count; i++)
        sorted_append(&commons, sorted->values[fit.commons[i].first],
                      sorted->people[fit.commons[i].first]);
    return heaps_fit(pool, &column->heaps, column, &fit.rare, &commons);
}

// The polyline through (from, to), which is level beyond its ends. `at` is where values_search()
// finds `x` in `from`.
static double interpolate(const double *from, const double *to, size_t count, size_t at, double x) {
    if (at == 0 || at == count) return to[at ? count - 1 : 0];
    if (x == from[at]) return to[at];
    return to[at - 1] + (to[at] - to[at - 1]) * ((x - from[at - 1]) / (from[at] - from[at - 1]));
}

double column_score(const Column *column, double value, float noise) {
    const double *values = column->knot_values, *scores = column->knot_scores;
    const size_t at = values_search(values, column->knot_count, value);
    if (at + 1 < column->knot_count && values[at + 1] == value)
        return scores[at] + noise * (scores[at + 1] - scores[at]);
    return interpolate(values, scores, column->knot_count, at, value);
}

double column_quantile(const Column *column, double score) {
    const double *values = column->knot_values;
    const size_t count = column->knot_count, at = values_search(column->knot_scores, count, score);
    const double value = interpolate(column->knot_scores, values, count, at, score);
    if (!column->heaps) return column_round(column, value);
    const size_t piece_end = min_size(max_size(at, 1), count - 1);
    const bool is_flat = values[piece_end - 1] == values[piece_end];
    return column_round(column, is_flat ? value : heaps_move(column, value, score));
}

bool column_covers(const Column *column, double value) {
    const size_t count = column->knot_count, at = values_search(column->knot_values, count, value);
    if (at == count) return false;
    if (column->knot_values[at] == value) return true;
    return at > 0 && column->knot_scores[at - 1] < column->knot_scores[at];
}

bool column_is_flat_at(const Column *column, double value) {
    const size_t at = values_search(column->knot_values, column->knot_count, value);
    return at + 1 < column->knot_count && column->knot_values[at + 1] == value;
}
