#include "metric/summaries/tells.h"

#include <math.h>

#include "data/values/value_type.h"
#include "kernel/threads.h"
#include "metric/line.h"

enum { REAL, GENERATED, SIDES, FEWEST_IN_A_SLICE = 20, MOST_OF_A_FAMILY = 3 };

static const double FALSE_ALARM_RISK = 1e-3; // over all the summaries and slices together
static const double WIDEST_LOG_FACTOR = 10;
static const double LOCAL = 1.3; // how much plainer a fault must be in a slice, to be told of there
static const double DECILES_A_DEVIATION = 2.563; // from the first to the last, for a normal curve

// Among gaps of a size, a user learns most from the summaries that are simplest.
static const double plainness[FAMILY_COUNT] = {
    [FAMILY_TOTAL] = 1.3,   [FAMILY_COLUMN] = 1.1,  [FAMILY_POWER] = 1.2, [FAMILY_EDGE] = 1.1,
    [FAMILY_RELATION] = 1,  [FAMILY_OCCUPANCY] = 1, [FAMILY_FINE] = 0.7,  [FAMILY_VALUES] = 0.8,
    [FAMILY_PROFILE] = 0.8, [FAMILY_TEXTURE] = 0.7, [FAMILY_CELL] = 0.6,  [FAMILY_RULES] = 0,
};

// All the samples, or those whose condition is in a range.
typedef struct {
    bool is_everywhere;
    Selection selection;
    size_t *members[SIDES], counts[SIDES];
} Slice;

typedef struct {
    const Yardstick *yardstick;
    const Summarised *sets[SIDES];
    Slice *slices;
    size_t slice_count;
    double independence;
    double *gaps;  // [summaries x slices], with 0 for one that luck explains
    double *ranks; // of each summary
} Search;

// One summary's values on both sides of a slice, sorted, without the missing ones.
typedef struct {
    float *values[SIDES], *scratch;
    size_t present[SIDES], all[SIDES];
} Lines;

static Status lines_create(Pool *pool, Lines *lines, const Summarised *const sets[SIDES]) {
    for (int side = 0; side < SIDES; side++)
        TRY(POOL_ALLOC(pool, &lines->values[side], sets[side]->count));
    return POOL_ALLOC(pool, &lines->scratch, max_size(sets[REAL]->count, sets[GENERATED]->count));
}

static void load_line(Lines *lines, int side, const float *values, const Slice *slice) {
    size_t present = 0;
    for (size_t i = 0; i < slice->counts[side]; i++) {
        const float value = values[slice->members[side][i]];
        if (!isnan(value)) lines->values[side][present++] = value + 0.0f; // no -0
    }
    line_sort(lines->values[side], lines->scratch, present);
    lines->present[side] = present;
    lines->all[side] = slice->counts[side];
}

static void load_deviations(Lines *lines, const Search *search, size_t summary,
                            const Slice *slice) {
    for (int side = 0; side < SIDES; side++) {
        const Summarised *set = search->sets[side];
        load_line(lines, side, set->deviations + summary * set->count, slice);
    }
}

// Kuiper's statistic, which sees a wrong spread as well as a wrong place. Categories have no
// order, so for them it is the largest difference for one level. Missing values come last.
static double gap_between(const Lines *lines, bool is_discrete) {
    double lead = 0, most = 0, least = 0, one_level = 0;
    size_t at[SIDES] = {0, 0};
    while (at[REAL] < lines->present[REAL] || at[GENERATED] < lines->present[GENERATED]) {
        float next = INFINITY;
        for (int side = 0; side < SIDES; side++)
            if (at[side] < lines->present[side] && lines->values[side][at[side]] < next)
                next = lines->values[side][at[side]];
        for (int side = 0; side < SIDES; side++)
            while (at[side] < lines->present[side] && lines->values[side][at[side]] == next)
                at[side]++;
        const double before = lead;
        lead = (double)at[REAL] / lines->all[REAL] - (double)at[GENERATED] / lines->all[GENERATED];
        one_level = fabs(lead - before) > one_level ? fabs(lead - before) : one_level;
        most = lead > most ? lead : most;
        least = lead < least ? lead : least;
    }
    return is_discrete ? fmax(one_level, fabs(lead)) : most - least;
}

static bool luck_explains(double gap, const Search *search, const Slice *slice) {
    // A slice of rows that come in groups holds at least as many groups as its share.
    const double real = slice->counts[REAL] * search->independence;
    const double square = gap * gap / (1 / real + 1.0 / slice->counts[GENERATED]);
    const double chance = 8 * square * exp(-2 * square); // the tail of Kuiper's distribution
    const double tests = (double)search->yardstick->summaries.count * search->slice_count;
    return square < 1 || chance * tests > FALSE_ALARM_RISK;
}

// W1 on an asinh scale, which outliers do not rule, plus the difference in the missing shares.
// It bends the lines.
static double distance_between(Lines *lines) {
    double shares[SIDES];
    for (int side = 0; side < SIDES; side++) {
        for (size_t i = 0; i < lines->present[side]; i++)
            lines->values[side][i] = asinhf(fminf(fmaxf(lines->values[side][i], -1e30f), 1e30f));
        shares[side] = (double)lines->present[side] / lines->all[side];
    }
    const double missing = fabs(shares[REAL] - shares[GENERATED]);
    if (!lines->present[REAL] || !lines->present[GENERATED]) return missing;
    return missing + line_w1(lines->values[REAL], lines->present[REAL], lines->values[GENERATED],
                             lines->present[GENERATED]);
}

// By how many powers of e the typical sample is off.
static double log_factor(Lines *lines, const Search *search, size_t summary) {
    double middles[SIDES] = {0, 0};
    for (int side = 0; side < SIDES; side++) {
        const Summarised *set = search->sets[side];
        load_line(lines, side, set->residuals + summary * set->count, &search->slices[0]);
        if (lines->present[side]) middles[side] = lines->values[side][lines->present[side] / 2];
    }
    return fmin(fabs(middles[GENERATED] - middles[REAL]), WIDEST_LOG_FACTOR);
}

static Status test_summary(void *context, size_t index) {
    // Many gaps reach 1 for a poor model. This much of the distance then decides their order.
    const double tie_breaker = 0.02;
    SCOPED_POOL(scratch);
    const Search *search = context;
    const Summary *summary = &search->yardstick->summaries.all[index];
    double *gaps = search->gaps + index * search->slice_count;
    Lines lines;
    if (summary->family == FAMILY_RULES) return OK;
    TRY(lines_create(&scratch, &lines, search->sets));
    for (size_t i = search->slice_count; i-- > 0;) { // ends with all the samples
        load_deviations(&lines, search, index, &search->slices[i]);
        const double gap = gap_between(&lines, summary_is_discrete(summary));
        gaps[i] = luck_explains(gap, search, &search->slices[i]) ? 0 : gap;
    }
    const double widest = gaps[index_of_largest(gaps, search->slice_count)];
    if (widest == 0) return OK;
    double distance = summary_is_discrete(summary) ? 0 : distance_between(&lines);
    if (search->yardstick->trends[index].is_log) distance += log_factor(&lines, search, index);
    search->ranks[index] = plainness[summary->family] * (widest + tie_breaker * distance);
    return OK;
}

static Status add_slice(Pool *pool, Search *search, Slice slice) {
    const size_t width = condition_value_count(search->yardstick->design.condition);
    for (int side = 0; side < SIDES; side++) {
        const Summarised *set = search->sets[side];
        TRY(POOL_ALLOC(pool, &slice.members[side], set->count));
        for (size_t i = 0; i < set->count; i++)
            if (slice.is_everywhere ||
                selection_holds(slice.selection, set->conditions + i * width))
                slice.members[side][slice.counts[side]++] = i;
        if (slice.counts[side] < FEWEST_IN_A_SLICE && !slice.is_everywhere) return OK;
    }
    search->slices[search->slice_count++] = slice;
    return OK;
}

static Status make_slices(Pool *pool, Search *search) {
    const Design *design = &search->yardstick->design;
    const Summarised *real = search->sets[REAL];
    TRY(POOL_ALLOC(pool, &search->slices, 1 + design->class_count + QUARTERS * design->part_count));
    TRY(add_slice(pool, search, (Slice){.is_everywhere = true}));
    for (size_t i = 0; i < design->class_count; i++)
        TRY(add_slice(pool, search, (Slice){.selection = selection_of_class(design->classes[i])}));
    for (size_t part = design->condition->classes ? 1 : 0; part < design->part_count; part++) {
        Quantiles quarters;
        TRY(quantiles_find(&quarters, QUARTERS, design->condition, real->conditions, real->count,
                           part));
        for (size_t i = 0; i < quarters.count; i++)
            TRY(add_slice(pool, search, (Slice){.selection = quarters.each[i]}));
    }
    return OK;
}

// Fills in all but `at_value`. `sorted` gains the values that are present.
static size_t portray(Portrait *portrait, double *sorted, Lines *lines, const Search *search,
                      int side, size_t summary, const Slice *slice) {
    const Summarised *set = search->sets[side];
    load_line(lines, side, set->residuals + summary * set->count, slice);
    for (size_t i = 0; i < slice->counts[side]; i++)
        sorted[i] =
            set->values[slice->members[side][i] * search->yardstick->summaries.count + summary];
    const size_t present = line_sort_present(sorted, sorted, slice->counts[side], 1);
    const float *residuals = lines->values[side];
    *portrait = (Portrait){NAN, NAN, NAN, .missing = 1 - (double)present / slice->counts[side]};
    if (!present) return 0;
    portrait->median = sorted[present / 2];
    portrait->middle = residuals[present / 2];
    portrait->spread = ((double)residuals[present - 1 - present / 10] - residuals[present / 10]) /
                       DECILES_A_DEVIATION;
    return present;
}

static size_t count_equal(const double *sorted, size_t count, double value) {
    return values_search(sorted, count, nextafter(value, INFINITY)) -
           values_search(sorted, count, value);
}

static Status describe(Tell *tell, const Search *search, size_t summary, size_t slice_index) {
    SCOPED_POOL(scratch);
    const Slice *slice = &search->slices[slice_index];
    Portrait *const portraits[SIDES] = {&tell->real, &tell->generated};
    double *sorted[SIDES], widest = -1;
    size_t present[SIDES];
    Lines lines;
    *tell = (Tell){summary, slice->is_everywhere, slice->selection,
                   .gap = search->gaps[summary * search->slice_count + slice_index]};
    TRY(lines_create(&scratch, &lines, search->sets));
    for (int side = 0; side < SIDES; side++) {
        TRY(POOL_ALLOC(&scratch, &sorted[side], slice->counts[side]));
        present[side] =
            portray(portraits[side], sorted[side], &lines, search, side, summary, slice);
    }
    for (int from = 0; from < SIDES; from++)
        for (size_t i = 0; i < present[from]; i++) {
            double shares[SIDES];
            for (int side = 0; side < SIDES; side++)
                shares[side] = (double)count_equal(sorted[side], present[side], sorted[from][i]) /
                               slice->counts[side];
            if (fabs(shares[REAL] - shares[GENERATED]) <= widest) continue;
            widest = fabs(shares[REAL] - shares[GENERATED]);
            tell->value = sorted[from][i];
            tell->real.at_value = shares[REAL];
            tell->generated.at_value = shares[GENERATED];
        }
    return OK;
}

// How far the samples lie from the real ones, in the units of the residuals.
static double error_of(const Tell *tell) {
    return fmax(fabs(tell->generated.middle - tell->real.middle),
                fabs(tell->generated.spread - tell->real.spread));
}

// Tells of all the samples, unless the fault is much plainer in some slice.
static Status choose_slice(Tell *tell, const Search *search, size_t summary) {
    const double *gaps = search->gaps + summary * search->slice_count;
    const size_t widest = index_of_largest(gaps, search->slice_count);
    TRY(describe(tell, search, summary, gaps[widest] > LOCAL * gaps[0] ? widest : 0));
    const bool is_constant = tell->real.at_value == 1;
    if (is_constant || summary_is_discrete(&search->yardstick->summaries.all[summary])) return OK;
    double to_beat = LOCAL * error_of(tell);
    for (size_t i = 1; i < search->slice_count; i++) {
        Tell local;
        if (LOCAL * gaps[i] < gaps[widest]) continue;
        TRY(describe(&local, search, summary, i));
        if (!(error_of(&local) > to_beat)) continue;
        *tell = local;
        to_beat = error_of(&local);
    }
    return OK;
}

Status tells_find(Tells *tells, const Yardstick *yardstick, const Summarised *samples,
                  double independence) {
    // Each tell of a family makes the next of that family count for less.
    const double repetition = 0.5;
    SCOPED_POOL(scratch);
    const Summaries *summaries = &yardstick->summaries;
    Search search = {yardstick, {&yardstick->real, samples}, .independence = independence};
    size_t of_family[FAMILY_COUNT] = {0};
    TRY(make_slices(&scratch, &search));
    const size_t tests = summaries->count * search.slice_count;
    TRY(POOL_ALLOC(&scratch, &search.gaps, tests));
    TRY(POOL_ALLOC(&scratch, &search.ranks, summaries->count));
    TRY(threads_run(summaries->count, test_summary, &search));
    *tells = (Tells){.widest_gap = search.gaps[index_of_largest(search.gaps, tests)]};
    while (tells->count < MOST_TELLS) {
        const size_t best = index_of_largest(search.ranks, summaries->count);
        const Family family = summaries->all[best].family;
        if (search.ranks[best] == 0) break;
        TRY(choose_slice(&tells->all[tells->count++], &search, best));
        search.ranks[best] = 0;
        of_family[family]++;
        for (size_t i = 0; i < summaries->count; i++)
            if (summaries->all[i].family == family)
                search.ranks[i] *= of_family[family] < MOST_OF_A_FAMILY ? repetition : 0;
    }
    return OK;
}

Status tell_within(Tell *tell, const Yardstick *yardstick, const Summarised *samples,
                   size_t summary, Selection selection) {
    SCOPED_POOL(scratch);
    Slice slice;
    Search search = {yardstick, {&yardstick->real, samples}, .slices = &slice};
    const Portrait unknown = {NAN, NAN, NAN, NAN, NAN};
    *tell = (Tell){summary, .real = unknown, .generated = unknown};
    TRY(add_slice(&scratch, &search, (Slice){.selection = selection}));
    TRY(POOL_ALLOC(&scratch, &search.gaps, yardstick->summaries.count));
    return search.slice_count ? describe(tell, &search, summary, 0) : OK;
}

static Status measure_distance(void *context, size_t index) {
    SCOPED_POOL(scratch);
    const Search *search = context;
    Lines lines;
    TRY(lines_create(&scratch, &lines, search->sets));
    load_deviations(&lines, search, index, &search->slices[0]);
    // A gap of a share g is about as telling as a shift of 3 g typical deviations.
    const double deviations_a_gap = 3;
    search->gaps[index] = summary_is_discrete(&search->yardstick->summaries.all[index])
                              ? deviations_a_gap * gap_between(&lines, true)
                              : distance_between(&lines);
    return OK;
}

Status summaries_mismatch(double *mismatch, const Yardstick *yardstick, const Summarised *samples) {
    SCOPED_POOL(scratch);
    const Summaries *summaries = &yardstick->summaries;
    Slice everywhere;
    Search search = {yardstick, {&yardstick->real, samples}, .slices = &everywhere};
    double squares[FAMILY_COUNT] = {0}, members[FAMILY_COUNT] = {0}, sum = 0, families = 0;
    TRY(add_slice(&scratch, &search, (Slice){.is_everywhere = true}));
    TRY(POOL_ALLOC(&scratch, &search.gaps, summaries->count));
    TRY(threads_run(summaries->count, measure_distance, &search));
    for (size_t i = 0; i < summaries->count; i++) {
        squares[summaries->all[i].family] += pow(search.gaps[i], 2);
        members[summaries->all[i].family]++;
    }
    for (int family = 0; family < FAMILY_COUNT; family++) {
        if (members[family] == 0) continue;
        sum += squares[family] / members[family];
        families++;
    }
    *mismatch = families > 0 ? sqrt(sum / families) : 0;
    return OK;
}
