// The values are cut into bins that each hold a crowd. A bin of one common value becomes a flat
// piece. Any other becomes a slope about its mean, so the knots tell of nothing but means.
#include "data/encoding/column_knots.h"

#include <math.h>

#include "data/encoding/column_fit.h"

enum {
    QUANTILES = 256,
    TAIL_PARTS = 4,   // in the tails, a bin takes about this part of the rows that lie beyond it
    VOID_ROWS = 10,   // a void is a gap much wider than this many values before it
    VOID_WIDTHS = 8,  // by this factor
    MOST_HALVINGS = 8 // of a slope that would leave the range
};

Range sorted_run(const SortedValues *sorted, size_t first) {
    size_t end = first + 1;
    while (end < sorted->count && sorted->values[end] == sorted->values[first])
        end++;
    return (Range){first, end - first};
}

static void count_heads(Headcount *headcount, const SortedValues *sorted, Range range) {
    for (size_t i = range.first; i < range_end(range) && !headcount_is_crowd(headcount); i++)
        headcount_add(headcount, sorted->people[i]);
}

bool sorted_has_crowd(const SortedValues *sorted, Range range) {
    if (range.count < CROWD) return false;
    Headcount headcount = {0};
    count_heads(&headcount, sorted, range);
    return headcount_is_crowd(&headcount);
}

typedef struct {
    const SortedValues *sorted;
    Range *bins;
    double *means; // of each bin
    size_t count;
    Range open; // the values since the last bin
    Headcount open_heads;
} Binning;

static bool is_flat(const SortedValues *sorted, Range bin) {
    return sorted->values[bin.first] == sorted->values[range_end(bin) - 1];
}

// Values that are too few for a bin join the slope before them. After a flat piece they are passed
// over, and the line between their neighbours stands for them.
static void close_bin(Binning *binning) {
    const Range open = binning->open;
    if (headcount_is_crowd(&binning->open_heads)) {
        binning->bins[binning->count++] = open;
    } else if (binning->count) {
        Range *last = &binning->bins[binning->count - 1];
        if (range_end(*last) == open.first && !is_flat(binning->sorted, *last))
            last->count += open.count;
    }
    binning->open = (Range){range_end(open), 0};
    binning->open_heads.count = 0;
}

// A bin across the void between two modes would put samples into it.
static bool follows_void(const SortedValues *sorted, size_t index) {
    if (index <= VOID_ROWS) return false;
    const double *before = &sorted->values[index - 1];
    const double width = *before - *(before - VOID_ROWS);
    return width > 0 && sorted->values[index] - *before > VOID_WIDTHS * width;
}

static void cut_bins(Binning *binning) {
    const SortedValues *sorted = binning->sorted;
    for (size_t first = 0; first < sorted->count; first = range_end(binning->open)) {
        const Range run = sorted_run(sorted, first);
        const size_t beyond = min_size(first, sorted->count - range_end(run));
        const size_t enough = min_size(sorted->count / QUANTILES, beyond / TAIL_PARTS);
        const bool is_common = run.count > enough && sorted_has_crowd(sorted, run);
        if (is_common || follows_void(sorted, first)) close_bin(binning);
        binning->open.count += run.count;
        count_heads(&binning->open_heads, sorted, run);
        if (binning->open.count > enough && headcount_is_crowd(&binning->open_heads))
            close_bin(binning);
    }
    close_bin(binning);
    if (binning->count == 0) binning->bins[binning->count++] = (Range){0, sorted->count};
}

static double mean_of(const SortedValues *sorted, Range bin) {
    const double *values = sorted->values + bin.first;
    double mean = 0;
    for (size_t i = 0; i < bin.count; i++)
        mean += values[i] / (double)bin.count;
    return fmin(fmax(mean, values[0]), values[bin.count - 1]); // in spite of rounding
}

// Neighbours share the gap between their means by their rows. A flat one needs none of it.
static double room_towards(const Binning *binning, size_t index, size_t neighbour) {
    const Range own = binning->bins[index], other = binning->bins[neighbour];
    const size_t other_rows = is_flat(binning->sorted, other) ? 0 : other.count;
    const double gap = fabs(binning->means[neighbour] - binning->means[index]);
    return gap * ((double)(own.count - 1) / (double)(own.count + other_rows));
}

// How far a bin's slope reaches on both sides of its mean. It stops short of the least and the
// greatest value, on which samples would otherwise pile up.
static double reach_of(const Binning *binning, size_t index, const Column *column) {
    const SortedValues *sorted = binning->sorted;
    const double low = sorted->values[0], high = sorted->values[sorted->count - 1];
    if (is_flat(sorted, binning->bins[index])) return 0;
    double reach = INFINITY;
    if (index > 0) reach = room_towards(binning, index, index - 1);
    if (index + 1 < binning->count) reach = fmin(reach, room_towards(binning, index, index + 1));
    if (binning->count == 1) reach = exp2(floor(log2(high - low))); // tells only its magnitude
    const double mean = binning->means[index];
    for (int halvings = 0; halvings < MOST_HALVINGS; halvings++) {
        if (column_round(column, mean - reach) > low && column_round(column, mean + reach) < high)
            return reach;
        reach /= 2;
    }
    return 0;
}

static void add_knot(Column *column, double value, double share) {
    column->knot_values[column->knot_count] = value;
    column->knot_scores[column->knot_count++] = normal_score(share);
}

Status column_place_knots(Pool *pool, Column *column, const SortedValues *sorted) {
    SCOPED_POOL(scratch);
    Binning binning = {.sorted = sorted};
    const size_t most_bins = sorted->count / CROWD + 1;
    TRY(POOL_ALLOC(&scratch, &binning.bins, most_bins));
    TRY(POOL_ALLOC(&scratch, &binning.means, most_bins));
    cut_bins(&binning);
    for (size_t i = 0; i < binning.count; i++)
        binning.means[i] = mean_of(sorted, binning.bins[i]);

    const size_t most_knots = 2 * binning.count + 2; // the outer bins have a third
    TRY(POOL_ALLOC(pool, &column->knot_values, most_knots));
    TRY(POOL_ALLOC(pool, &column->knot_scores, most_knots));
    const double rows = (double)sorted->count;
    for (size_t i = 0; i < binning.count; i++) {
        const Range bin = binning.bins[i];
        const double reach = reach_of(&binning, i, column);
        add_knot(column, binning.means[i] - reach, ((double)bin.first + 0.5) / rows);
        // Scores bend most in the outer bins, where a straight line would miss the mean.
        if (reach > 0 && (i == 0 || i + 1 == binning.count))
            add_knot(column, binning.means[i], ((double)bin.first + (double)bin.count / 2) / rows);
        add_knot(column, binning.means[i] + reach, ((double)range_end(bin) - 0.5) / rows);
    }
    return OK;
}
