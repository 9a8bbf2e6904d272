// The model: each value was rounded to one of a few grids, of which the first is the column's own
// precision. Grids are added while a subdivision of one of them holds far more values than the
// model expects. Here values are counted in whole units of that precision.
#include "data/encoding/column_heaps.h"

#include <math.h>
#include <string.h>

#include "data/encoding/column_knots.h"
#include "data/encoding/crowd.h"
#include "data/values/value_type.h"

enum {
    MOST_GRIDS = 12,
    MOST_PATTERNS = 64, // of the grids that a value lies on
    SEARCHED_VALUES = 2048,
    LEAST_SURPRISE = 12, // chance reaches it in about 1 of 1,000 columns
    MOST_FACTOR = 100,
    SMALL_FACTOR = 12,
    EXACT_DIGITS = 14, // of a count of units
    SHARE_ROUNDS = 60,
    MOST_ZONES = 8,
    ZONE_ROWS = 64,
    TRIED_POINTS = 8,
};

// Halves and quarters, weeks, dozens, minutes and cents.
static const int64_t factors[] = {2, 3, 4, 5, 7, 10, SMALL_FACTOR, 15, 60, MOST_FACTOR};

typedef struct {
    int64_t step, offset;
} Grid;

typedef struct {
    double unit;
    int64_t *counts; // of units, for each searched value
    double *people;
    size_t count;
    int64_t largest;
    double repeats; // how many of the searched values are equal to one of them, on average
    Grid grids[MOST_GRIDS];
    double shares[MOST_GRIDS];
    size_t grid_count;
} Search;

static double unit_of(const Column *column, const SortedValues *rare) {
    const double largest = fmax(fabs(rare->values[0]), fabs(rare->values[rare->count - 1]));
    const double finest = pow(10, ceil(log10(largest)) - EXACT_DIGITS);
    if (column->kind == COLUMN_REAL) return fmax(pow(10, -column->decimals), finest);
    return column->step >= finest ? column->step : NAN;
}

// 0 for what no grid can hold.
static int64_t count_units(const Search *search, double value) {
    const double units = fabs(value) / search->unit;
    return units < 0x1p53 ? llround(units) : 0;
}

static bool is_on(Grid grid, int64_t units) {
    return units > 0 && units % grid.step == grid.offset;
}

// A person's repeats of a value count once.
static void add_searched(Search *search, const SortedValues *sorted) {
    const size_t picks = min_size(sorted->count, SEARCHED_VALUES);
    for (size_t pick = 0; pick < picks; pick++) {
        const size_t i = range_part(sorted->count, pick, picks).first, count = search->count;
        const int64_t units = count_units(search, sorted->values[i]);
        const bool repeats = count && search->counts[count - 1] == units &&
                             search->people[count - 1] == sorted->people[i];
        if (repeats || units == 0) continue;
        search->counts[count] = units;
        search->people[search->count++] = sorted->people[i];
        if (units > search->largest) search->largest = units;
    }
}

static double mean_repeats(const Search *search) {
    double pairs = 0, run = 0;
    for (size_t i = 0; i < search->count; i++) {
        run = i > 0 && search->counts[i] == search->counts[i - 1] ? run + 1 : 1;
        pairs += 2 * run - 1; // these add up to the square of a run's length
    }
    return pairs / (double)search->count;
}

// By expectation and maximisation. A grid makes each of its values `step` times as likely.
static void fit_shares(double *shares, const Search *search, const int64_t *counts, size_t count) {
    const size_t grids = search->grid_count;
    unsigned patterns[MOST_PATTERNS];
    double rows[MOST_PATTERNS] = {0}, total = 0;
    size_t pattern_count = 0;
    for (size_t i = 0; i < count; i++) {
        unsigned pattern = 1;
        for (size_t grid = 1; grid < grids; grid++)
            if (is_on(search->grids[grid], counts[i])) pattern |= 1u << grid;
        size_t at = 0;
        while (at < pattern_count && patterns[at] != pattern)
            at++;
        if (at == MOST_PATTERNS) continue;
        if (at == pattern_count) patterns[pattern_count++] = pattern;
        rows[at]++;
        total++;
    }
    for (size_t grid = 0; grid < grids; grid++)
        shares[grid] = 1.0 / (double)grids;
    for (int round = 0; round < SHARE_ROUNDS; round++) {
        double next[MOST_GRIDS] = {0};
        for (size_t at = 0; at < pattern_count; at++) {
            double likelihoods[MOST_GRIDS] = {0}, sum = 0;
            for (size_t grid = 0; grid < grids; grid++) {
                if (!(patterns[at] & 1u << grid)) continue;
                likelihoods[grid] = shares[grid] * (double)search->grids[grid].step;
                sum += likelihoods[grid];
            }
            for (size_t grid = 0; grid < grids; grid++)
                next[grid] += rows[at] / total * likelihoods[grid] / sum;
        }
        memcpy(shares, next, grids * sizeof *shares);
    }
}

static int64_t common_divisor(int64_t a, int64_t b) {
    return b ? common_divisor(b, a % b) : a;
}

// The share of values that the model puts on a grid.
static double chance_of(const Search *search, Grid grid) {
    double chance = 0;
    for (size_t i = 0; i < search->grid_count; i++) {
        const int64_t divisor = common_divisor(grid.step, search->grids[i].step);
        if ((grid.offset - search->grids[i].offset) % divisor == 0)
            chance += search->shares[i] * (double)divisor / (double)grid.step;
    }
    return chance;
}

// A grid must hold a crowd of people with different values, or it would give one value away.
static bool is_shared(const Search *search, Grid grid) {
    Headcount values = {0}, people = {0};
    for (size_t i = 0; i < search->count; i++) {
        if (!is_on(grid, search->counts[i])) continue;
        headcount_add(&values, (double)search->counts[i]);
        headcount_add(&people, search->people[i]);
    }
    return headcount_is_crowd(&values) && headcount_is_crowd(&people);
}

typedef struct {
    Grid grid;
    double surprise;
} Candidate;

// `usual_hits` is what the grid would hold without any heap, where that is known.
static void consider(Candidate *best, const Search *search, Grid grid, size_t hits,
                     size_t usual_hits) {
    if (hits < CROWD || hits <= usual_hits) return;
    const double trials = (double)search->count;
    const double chance = fmax(chance_of(search, grid), (double)usual_hits / trials);
    const double surprise = surprise_of((double)hits, trials, chance) / search->repeats;
    if (surprise > best->surprise && is_shared(search, grid)) *best = (Candidate){grid, surprise};
}

// Tries every `factor`th point of a grid, from each start. `points` numbers its values' points.
static void consider_parts(Candidate *best, const Search *search, Grid parent,
                           const int64_t *points, size_t count, int64_t factor) {
    size_t hits[MOST_FACTOR] = {0};
    for (size_t i = 0; i < count; i++)
        hits[points[i] % factor]++;
    for (int64_t start = 0; start < factor; start++) {
        const Grid grid = {parent.step * factor, parent.offset + start * parent.step};
        // A narrow peak in the data fills the neighbours of a coarse grid's points too.
        const size_t beside =
            min_size(hits[(start + 1) % factor], hits[(start + factor - 1) % factor]);
        consider(best, search, grid, hits[start], factor > SMALL_FACTOR ? beside : 0);
    }
}

static void consider_powers_of_ten(Candidate *best, const Search *search) {
    for (Grid grid = {10 * (int64_t)MOST_FACTOR, 0}; grid.step < search->largest; grid.step *= 10) {
        size_t hits = 0;
        for (size_t i = 0; i < search->count; i++)
            if (is_on(grid, search->counts[i])) hits++;
        if (hits < CROWD) break;
        consider(best, search, grid, hits, 0);
    }
}

// `points` has room for each searched value.
static void find_grids(Search *search, int64_t *points) {
    while (search->grid_count < MOST_GRIDS) {
        Candidate best = {.surprise = LEAST_SURPRISE};
        consider_powers_of_ten(&best, search);
        for (size_t grid = 0; grid < search->grid_count; grid++) {
            const Grid parent = search->grids[grid];
            size_t count = 0;
            for (size_t i = 0; i < search->count; i++)
                if (is_on(parent, search->counts[i]))
                    points[count++] = search->counts[i] / parent.step;
            for (size_t i = 0; i < COUNT_OF(factors); i++)
                consider_parts(&best, search, parent, points, count, factors[i]);
        }
        if (!best.grid.step) return;
        search->grids[search->grid_count++] = best.grid;
        fit_shares(search->shares, search, search->counts, search->count);
    }
}

static Status fit_zones(Pool *pool, Heaps *heaps, const Search *search, const Column *column,
                        const SortedValues *rare) {
    SCOPED_POOL(scratch);
    int64_t *counts;
    TRY(POOL_ALLOC(&scratch, &counts, rare->count));
    for (size_t i = 0; i < rare->count; i++)
        counts[i] = count_units(search, rare->values[i]);
    heaps->zone_count = min_size(max_size(rare->count / ZONE_ROWS, 1), MOST_ZONES);
    TRY(POOL_ALLOC(pool, &heaps->zone_ends, heaps->zone_count));
    TRY(POOL_ALLOC(pool, &heaps->shares, heaps->zone_count * heaps->grid_count));
    for (size_t zone = 0; zone < heaps->zone_count; zone++) {
        const Range rows = range_part(rare->count, zone, heaps->zone_count);
        double shares[MOST_GRIDS];
        fit_shares(shares, search, counts + rows.first, rows.count);
        memcpy(heaps->shares + zone * heaps->grid_count, shares + 1,
               heaps->grid_count * sizeof *shares);
        // A zone ends at a knot, since the score of the value itself would give that value away.
        const double last = rare->values[range_end(rows) - 1];
        const size_t knot = values_search(column->knot_values, column->knot_count - 1, last);
        heaps->zone_ends[zone] = column->knot_scores[knot];
    }
    return OK;
}

Status heaps_fit(Pool *pool, const Heaps **heaps, const Column *column, const SortedValues *rare,
                 const SortedValues *commons) {
    *heaps = NULL;
    if (rare->count < CROWD) return OK;
    SCOPED_POOL(scratch);
    Search search = {unit_of(column, rare), .grids = {{1, 0}}, .shares = {1}, .grid_count = 1};
    const size_t most = min_size(rare->count, SEARCHED_VALUES) + commons->count;
    int64_t *points;
    TRY(POOL_ALLOC(&scratch, &search.counts, most));
    TRY(POOL_ALLOC(&scratch, &search.people, most));
    TRY(POOL_ALLOC(&scratch, &points, most));
    add_searched(&search, rare);
    add_searched(&search, commons);
    search.repeats = mean_repeats(&search);
    find_grids(&search, points);
    if (search.grid_count == 1 && !commons->count) return OK;

    Heaps *found;
    TRY(POOL_ALLOC(pool, &found, 1));
    found->grid_count = search.grid_count - 1;
    TRY(POOL_ALLOC(pool, &found->steps, found->grid_count));
    TRY(POOL_ALLOC(pool, &found->offsets, found->grid_count));
    for (size_t i = 0; i < found->grid_count; i++) {
        found->steps[i] = (double)search.grids[i + 1].step * search.unit;
        found->offsets[i] = (double)search.grids[i + 1].offset * search.unit;
    }
    *heaps = found;
    return fit_zones(pool, found, &search, column, rare);
}

// To the nearest point of the grid that the column covers and that is not common. Where all that
// are near are common, to the nearest of those.
static double move_to_grid(const Column *column, double value, double step, double offset) {
    const double size = fabs(value), nearest = nearbyint((size - offset) / step) * step + offset;
    const double towards_value = nearest < size ? step : -step;
    double fallback = NAN;
    for (int tried = 0; tried < TRIED_POINTS; tried++) {
        const int steps = tried % 2 ? (tried + 1) / 2 : -tried / 2; // 0, 1, -1, 2, ...
        const double moved = nearest + steps * towards_value;
        const double point = column_round(column, copysign(moved, value));
        if (moved <= 0 || !column_covers(column, point)) continue;
        if (!column_is_flat_at(column, point)) return point;
        if (isnan(fallback)) fallback = point;
    }
    return isnan(fallback) ? value : fallback;
}

double heaps_move(const Column *column, double value, double score) {
    // The lower digits of the score draw the grid. They are too fine for a network to steer.
    const double draws_per_score = 251;
    const Heaps *heaps = column->heaps;
    const size_t zone = values_search(heaps->zone_ends, heaps->zone_count - 1, score);
    double draw = score * draws_per_score - floor(score * draws_per_score);
    for (size_t grid = 0; grid < heaps->grid_count; grid++) {
        draw -= heaps->shares[zone * heaps->grid_count + grid];
        if (draw < 0) return move_to_grid(column, value, heaps->steps[grid], heaps->offsets[grid]);
    }
    const double step = column->kind == COLUMN_REAL ? pow(10, -column->decimals) : column->step;
    const double rounded = column_round(column, value);
    return column_is_flat_at(column, rounded) ? move_to_grid(column, value, step, 0) : rounded;
}
