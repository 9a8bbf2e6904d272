// Plans the columns that are learned as their difference from a sum of others.
//
// Taking a difference keeps a row's entropy. So the lower the entropies of the learned quantities
// add up, the less they depend on each other, and the less there is for a generator to get wrong.
#include <float.h>
#include <math.h>
#include <stdlib.h>

#include "base/numbers.h"
#include "data/encoding/column_units.h"
#include "data/encoding/row_planner.h"
#include "data/values/value_type.h"

enum {
    JUDGED_ROWS = 2048,
    NEIGHBOURS = 8, // on each side of a value, that tell how crowded it is there
    GLANCED_ROWS = 128,
    GLANCED_PAIRS = 256 * 256,
    SHORTEST_REACH = 8,
};

// Gains in entropy, in nats a row. A difference blurs the column's own distribution and its ties to
// third columns, which smaller gains do not make up for. The rule is then kept by mending alone.
static const double LEAST_GAIN_BY_RULE = 1.5, LEAST_GAIN = 2.3, LEAST_GAIN_BY_COPY = 0.7;
static const double FORWARD_BONUS = 0.15; // so that an end follows from its start, in a tie
static const double RATIO_BONUS = 0.15;   // since the spread of a difference grows with the amounts

static const double OFTEN = 0.04, NARROW = 0.3; // shares of the rows, and of a column's spread

// The kind and precision of what a column's base leaves to be learned.
static Column remainder_column(const RowPlan *plan, size_t index) {
    enum { MILLISECOND_DECIMALS = 3 };
    const Rule *base = &plan->derivations[index].base;
    Column remainder = {.name = plan->columns[index].name,
                        .kind = COLUMN_INTEGER,
                        .digits = DBL_DECIMAL_DIG,
                        .step = 1,
                        .condition = -1};
    if (plan->derivations[index].source == FROM_RATIO) {
        remainder.kind = COLUMN_REAL;
        remainder.decimals = FULL_PRECISION;
        return remainder;
    }
    for (size_t i = 0; i <= base->term_count; i++) {
        const Column *column = &plan->columns[i < base->term_count ? base->terms[i].column : index];
        if (column->kind != COLUMN_REAL && column->step >= 1) continue;
        const int decimals = column->kind == COLUMN_REAL ? column->decimals : MILLISECOND_DECIMALS;
        remainder.kind = COLUMN_REAL;
        if (decimals > remainder.decimals) remainder.decimals = decimals;
    }
    return remainder;
}

static void derive(RowPlan *plan, const Rule *base, int source) {
    Derivation *derivation = &plan->derivations[base->column];
    derivation->base = *base;
    derivation->source = source;
    derivation->remainder.column = remainder_column(plan, base->column);
}

// The values that are not missing, and how many are.
typedef struct {
    double values[JUDGED_ROWS];
    size_t count, missing;
} Tally;

static void tally_add(Tally *tally, double value) {
    if (isnan(value))
        tally->missing++;
    else
        tally->values[tally->count++] = value;
}

// The sum of -log p. A value's p is that of its repeats, or else that of a cell among its
// neighbours.
static double surprise(Tally *tally, double grain) {
    const double *values = tally->values, rows = (double)(tally->count + tally->missing);
    double total = tally->missing ? -(double)tally->missing * log(tally->missing / rows) : 0;
    values_sort(tally->values, tally->count);
    for (size_t first = 0, end = 0; first < tally->count; first = end) {
        while (end < tally->count && values[end] == values[first])
            end++;
        const size_t low = first - min_size(first, NEIGHBOURS);
        const size_t high = min_size(end + NEIGHBOURS, tally->count) - 1;
        const double nearby = (double)(high - low + 1) / (1 + (values[high] - values[low]) / grain);
        const double repeats = (double)(end - first);
        total -= repeats * log((repeats > 2 ? repeats - 1 : nearby) / rows);
    }
    return total;
}

typedef struct {
    double entropy;      // infinite if too few people have a difference for it to be shared
    double summed_share; // of the rows, whose value is the base plus a remainder
} Cost;

// Of the parts that the column has in the plan as it stands.
static Cost cost_of(const Planner *planner, size_t index) {
    const double finest_grain = 1e-9; // of the range, for numbers that have all their digits
    const Column *column = &planner->plan->columns[index];
    const double grain =
        fmax(column_grain(column), finest_grain * (column->high - column->low) + DBL_MIN);
    const Derivation *derivation = &planner->plan->derivations[index];
    const size_t rows = min_size(planner->pick_count, JUDGED_ROWS);
    Tally own = {.count = 0}, remainder = {.count = 0};
    Headcount headcount = {0};
    const bool is_ratio = derivation->source == FROM_RATIO;
    double log_values = 0;
    for (size_t i = 0; i < rows; i++) {
        const PartValues values = derivation_split(planner->plan, index, picked_row(planner, i));
        if (values.needs_own) tally_add(&own, values.own);
        if (!values.needs_remainder) continue;
        tally_add(&remainder, is_ratio ? log(values.remainder) : values.remainder);
        if (values.needs_own) continue;
        headcount_add(&headcount, person_of(&planner->whole[index], planner->picks[i]));
        if (is_ratio) log_values += log(values.own);
    }
    if ((derivation->source == FROM_DIFFERENCE || is_ratio) && !headcount_is_crowd(&headcount))
        return (Cost){INFINITY, 0};
    // On the scale of logarithms, a step of the column is as wide as its share of a typical value.
    const double remainder_grain =
        is_ratio ? grain / exp(log_values / (double)remainder.count) : grain;
    return (Cost){(surprise(&own, grain) + surprise(&remainder, remainder_grain)) / (double)rows,
                  (double)remainder.count / (double)rows};
}

typedef struct {
    Rule base;
    int source;
    double gain;
    size_t place; // among the offers, which settles ties
} Offer;

typedef struct {
    Planner *planner;
    Pool *pool;
    Offer *all;
    size_t count, capacity;
    double *plain_entropies; // [width], or NaN until they are needed
} Offers;

static bool is_free(const RowPlan *plan, size_t column) {
    return column_features(&plan->columns[column]) > 0 &&
           plan->derivations[column].source == FROM_ITSELF;
}

// `least_gain` is what the offer must save in each row that it applies to.
static Status offer(Offers *offers, Rule base, int source, double least_gain, double bonus) {
    RowPlan *plan = offers->planner->plan;
    if (!is_free(plan, base.column)) return OK;
    double *plain = &offers->plain_entropies[base.column];
    if (isnan(*plain)) *plain = cost_of(offers->planner, base.column).entropy;
    const Derivation before = plan->derivations[base.column];
    derive(plan, &base, source);
    const Cost cost = cost_of(offers->planner, base.column);
    const double gain = *plain - cost.entropy;
    plan->derivations[base.column] = before;
    if (cost.summed_share == 0 || gain / cost.summed_share <= least_gain) return OK;
    TRY(POOL_GROW(offers->pool, &offers->all, &offers->capacity, offers->count + 1));
    offers->all[offers->count] = (Offer){base, source, gain + bonus, offers->count};
    offers->count++;
    return OK;
}

// The same equation, with one of the terms on the left.
static Status solve_for(Pool *pool, Rule *solved, const Rule *rule, size_t term) {
    const RuleTerm wanted = rule->terms[term];
    *solved = (Rule){RULE_LINEAR,
                     wanted.column,
                     .term_count = rule->term_count,
                     .constant = -rule->constant / wanted.factor + 0.0,
                     .tolerance = rule->tolerance / fabs(wanted.factor),
                     .skips_missing = rule->skips_missing};
    TRY(POOL_ALLOC(pool, &solved->terms, rule->term_count));
    for (size_t i = 0; i < rule->term_count; i++)
        solved->terms[i] =
            (RuleTerm){rule->terms[i].column, -rule->terms[i].factor / wanted.factor};
    solved->terms[term] = (RuleTerm){rule->column, 1 / wanted.factor};
    return OK;
}

static Status offer_each_side(Offers *offers, const Rule *rule, int source, double least_gain) {
    const double bonus = source == FROM_RATIO ? RATIO_BONUS : 0;
    TRY(offer(offers, *rule, source, least_gain, bonus + FORWARD_BONUS));
    for (size_t term = 0; term < rule->term_count; term++) {
        // A term that counts as 0 where it is missing could not be told from the others.
        const Column *column = &offers->planner->plan->columns[rule->terms[term].column];
        if (rule->skips_missing && column->missing_share > 0) continue;
        Rule solved;
        TRY(solve_for(offers->planner->pool, &solved, rule, term));
        TRY(offer(offers, solved, source, least_gain, bonus));
    }
    return OK;
}

static bool is_positive_amount(const Column *column) {
    return (column->kind == COLUMN_REAL || column->kind == COLUMN_INTEGER) && column->low > 0;
}

// Amounts that grow together, as rooms and bedrooms do, vary less in ratio than in difference.
static Status offer_difference_or_ratio(Offers *offers, const Rule *rule, double least_gain) {
    const Column *columns = offers->planner->plan->columns;
    TRY(offer_each_side(offers, rule, FROM_DIFFERENCE, least_gain));
    if (rule->term_count > 1 || rule->terms->factor != 1 || rule->constant != 0 ||
        !is_positive_amount(&columns[rule->column]) ||
        !is_positive_amount(&columns[rule->terms->column]))
        return OK;
    return offer_each_side(offers, rule, FROM_RATIO, least_gain);
}

static int compare_offers(const void *a, const void *b) {
    const Offer *left = a, *right = b;
    if (left->gain != right->gain) return left->gain > right->gain ? -1 : 1;
    return left->place < right->place ? -1 : 1;
}

static void accept_best(Offers *offers) {
    Planner *planner = offers->planner;
    if (offers->count) qsort(offers->all, offers->count, sizeof *offers->all, compare_offers);
    for (const Offer *best = offers->all; best < offers->all + offers->count; best++) {
        const Rule *base = &best->base;
        bool is_usable = is_free(planner->plan, base->column);
        for (size_t i = 0; i < base->term_count && is_usable; i++)
            is_usable = !planner_depends_on(planner, base->terms[i].column, base->column);
        if (!is_usable) continue;
        derive(planner->plan, base, best->source);
        planner->plan->derivations[base->column].has_fitted_parts = true;
    }
}

static Status start_offers(Pool *pool, Offers *offers, Planner *planner) {
    *offers = (Offers){.planner = planner, .pool = pool};
    TRY(POOL_ALLOC(pool, &offers->plain_entropies, planner->plan->width));
    for (size_t i = 0; i < planner->plan->width; i++)
        offers->plain_entropies[i] = NAN;
    return OK;
}

static Status plan_sums(Offers *offers, bool are_exact) {
    const RowPlan *plan = offers->planner->plan;
    for (const Rule *rule = plan->rules.all; rule < plan->rules.all + plan->rules.count; rule++) {
        if (rule->kind != RULE_LINEAR || rule_is_exact(rule, plan->columns) != are_exact) continue;
        offers->count = 0;
        TRY(offer_each_side(offers, rule, FROM_EXACT_SUM, -INFINITY));
        accept_best(offers);
    }
    return OK;
}

// Sums without rounding go first, since a row that breaks one is the hardest to mend.
Status plan_exact_sums(Planner *planner) {
    SCOPED_POOL(scratch);
    Offers offers;
    TRY(start_offers(&scratch, &offers, planner));
    TRY(plan_sums(&offers, true));
    return plan_sums(&offers, false);
}

// What a few rows say about two columns.
typedef struct {
    double equal_share; // of the rows in which they are equal, beyond those of unrelated rows
    double spread;      // of their difference, as a share of that between unrelated rows
} Glance;

static Glance glance_at(const Planner *planner, size_t a, size_t b) {
    const size_t rows = min_size(planner->pick_count, GLANCED_ROWS);
    double equal = 0, together = 0, apart = 0;
    for (size_t i = 1; i < rows; i++) {
        const double *row = picked_row(planner, i), *other = picked_row(planner, i - 1);
        const double change = (row[a] - row[b]) - (other[a] - other[b]);
        if (row[a] == row[b]) equal++;
        if (row[a] == other[b]) equal--;
        if (isnan(change)) continue;
        together += fabs(change);
        apart += fabs(row[a] - other[a]);
    }
    return (Glance){equal / (double)rows, apart > 0 ? together / apart : INFINITY};
}

static Status offer_pair(Offers *offers, size_t column, size_t other, int source) {
    Rule base = {RULE_LINEAR, column, .term_count = 1};
    TRY(POOL_ALLOC(offers->planner->pool, &base.terms, 1));
    base.terms[0] = (RuleTerm){other, 1};
    if (rule_is_dropped(&offers->planner->statements, &base)) return OK;
    if (source == FROM_COPY) return offer_each_side(offers, &base, source, LEAST_GAIN_BY_COPY);
    return offer_difference_or_ratio(offers, &base, LEAST_GAIN);
}

// No rule need hold for an earlier column to be often equal to this one, or always close to it.
static Status offer_partners(Offers *offers, size_t column) {
    const RowPlan *plan = offers->planner->plan;
    const size_t reach = max_size(SHORTEST_REACH, GLANCED_PAIRS / plan->width);
    Glance best = {OFTEN, NARROW};
    size_t most_equal = column, closest = column;
    for (size_t other = column - min_size(column, reach); other < column; other++) {
        if (!columns_may_share_a_unit(&plan->columns[column], &plan->columns[other])) continue;
        const Glance glance = glance_at(offers->planner, column, other);
        if (glance.equal_share > best.equal_share) most_equal = other;
        if (glance.spread < best.spread) closest = other;
        best =
            (Glance){fmax(glance.equal_share, best.equal_share), fmin(glance.spread, best.spread)};
    }
    if (most_equal != column) TRY(offer_pair(offers, column, most_equal, FROM_COPY));
    if (closest != column) TRY(offer_pair(offers, column, closest, FROM_DIFFERENCE));
    return OK;
}

Status plan_differences(Planner *planner) {
    SCOPED_POOL(scratch);
    const RowPlan *plan = planner->plan;
    Offers offers;
    TRY(start_offers(&scratch, &offers, planner));
    for (const Rule *rule = plan->rules.all; rule < plan->rules.all + plan->rules.count; rule++)
        if (rule->kind == RULE_AT_LEAST)
            TRY(offer_difference_or_ratio(&offers, rule, LEAST_GAIN_BY_RULE));
    for (size_t i = 0; i < plan->width; i++)
        if (plan->columns[i].knot_count || plan->columns[i].condition >= 0)
            TRY(offer_partners(&offers, i));
    accept_best(&offers);
    return OK;
}
