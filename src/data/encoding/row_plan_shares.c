// Plans the columns that are often a round percentage of others, as tips, taxes and discounts are.
// They are sought among the columns that a rule or a sum already ties together.
#include <float.h>
#include <math.h>

#include "data/encoding/column_units.h"
#include "data/encoding/row_planner.h"

enum {
    JUDGED_ROWS = 2048,
    PERCENT = 100,
    FEWEST_ROWS = 12, // at one rate
    PROMINENCE = 4,   // how many times more rows a rate has than the two beside it
    MOST_RATES = 16,
    MOST_ITEMS = 8, // of a sum whose items are tried against each other
};

static const double LEAST_RATE_SHARE = 0.01,
                    LEAST_SHARE = 0.1; // of the rows: at one rate, and at any

typedef struct {
    Derivation derivation;
    double rates[2 * MOST_RATES]; // the exact ones, and then those with the COARSE_MARK
    size_t rate_count, rows;      // that are at those rates
} Share;

static bool stands_out(size_t count, size_t beside, size_t rows) {
    const double fewest = fmax(FEWEST_ROWS, LEAST_RATE_SHARE * (double)rows);
    return (double)count >= fewest && count >= PROMINENCE * beside;
}

// Keeps the candidate in `best` if more rows are at its common rates.
static void try_share(Share *best, Planner *planner, Derivation candidate) {
    RowPlan *plan = planner->plan;
    const size_t column = candidate.base.column, rows = min_size(planner->pick_count, JUDGED_ROWS);
    if (!candidate.base.term_count || rule_is_dropped(&planner->statements, &candidate.base))
        return;
    size_t counts[PERCENT + 2] = {0};
    const Derivation before = plan->derivations[column];
    plan->derivations[column] = candidate;
    for (size_t i = 0; i < rows; i++) {
        const double rate = derivation_rate(plan, column, picked_row(planner, i));
        if (!isnan(rate)) counts[lround(PERCENT * rate)]++;
    }
    plan->derivations[column] = before;

    Share share = {.derivation = candidate};
    for (size_t percent = 1; percent <= PERCENT && share.rate_count < MOST_RATES; percent++) {
        const size_t count = counts[percent], beside = counts[percent - 1] + counts[percent + 1];
        if (!stands_out(count, beside, rows)) continue;
        share.rates[share.rate_count++] = (double)percent / PERCENT;
        share.rows += count;
    }
    if (share.rows <= best->rows || (double)share.rows < LEAST_SHARE * (double)rows) return;
    for (size_t i = 0; i < candidate.base.term_count; i++)
        if (planner_depends_on(planner, candidate.base.terms[i].column, column)) return;
    *best = share;
}

// The rows whose value is no whole percentage of its base.
typedef struct {
    double values[JUDGED_ROWS], bases[JUDGED_ROWS];
    size_t count, judged;
} Leftovers;

static size_t count_coarse(const Leftovers *left, double rate, CoarseRounding coarse) {
    size_t count = 0;
    for (size_t i = 0; i < left->count; i++)
        if (is_coarse_share(left->values[i], left->bases[i], rate, coarse)) count++;
    return count;
}

// The share with those of its exact rates added that stand out under this rounding.
static Share with_rounding(const Share *exact, const Leftovers *left, CoarseRounding coarse) {
    const double away = 0.02; // a rate that is nearer would often round to the same value
    Share share = *exact;
    share.derivation.coarse = coarse;
    for (const double *rate = exact->rates; rate < exact->rates + exact->rate_count; rate++) {
        const size_t count = count_coarse(left, *rate, coarse);
        const size_t beside =
            count_coarse(left, *rate - away, coarse) + count_coarse(left, *rate + away, coarse);
        if (!stands_out(count, beside / 2, left->judged)) continue;
        share.rates[share.rate_count++] = COARSE_MARK + *rate;
        share.rows += count;
    }
    return share;
}

// Finds the rounding that explains most of the other rows. The share must be the column's already.
static Share with_best_rounding(const Share *exact, const Planner *planner) {
    static const int grains[] = {1, 5, 10, 25, 50, 100};
    const size_t column = exact->derivation.base.column;
    Leftovers left = {.judged = min_size(planner->pick_count, JUDGED_ROWS)};
    for (size_t i = 0; i < left.judged; i++) {
        const double *row = picked_row(planner, i);
        if (!isnan(derivation_rate(planner->plan, column, row))) continue;
        left.values[left.count] = row[column];
        left.bases[left.count++] = derivation_share_base(planner->plan, column, row);
    }
    Share best = *exact;
    for (size_t i = 0; i < COUNT_OF(grains); i++)
        for (int way = ROUNDED_DOWN; way <= ROUNDED_UP; way++) {
            const double step = grains[i] * column_grain(&planner->plan->columns[column]);
            const Share share = with_rounding(exact, &left, (CoarseRounding){step, way});
            if (share.rows > best.rows) best = share;
        }
    return best;
}

static Status adopt(Planner *planner, const Share *exact) {
    const size_t column = exact->derivation.base.column;
    Derivation *derivation = &planner->plan->derivations[column];
    Rules copies = {0};
    TRY(rules_append(planner->pool, &copies, exact->derivation.base));
    *derivation = exact->derivation;
    derivation->base = copies.all[0];
    derivation->has_fitted_parts = true;
    const Share share = with_best_rounding(exact, planner);
    derivation->coarse = share.derivation.coarse;
    Column *rates = &derivation->remainder.column;
    *rates = (Column){.name = planner->plan->columns[column].name,
                      .kind = COLUMN_REAL,
                      .decimals = 2,
                      .digits = DBL_DIG,
                      .step = 1,
                      .is_key = true, // so that each rate is a level
                      .condition = -1};
    TRY(POOL_ALLOC(planner->pool, &rates->levels, share.rate_count));
    for (size_t i = 0; i < share.rate_count; i++)
        rates->levels[rates->level_count++] = share.rates[i];
    return OK;
}

// Tries an item of a sum as a share of the total, of each other item, and of all the rest.
static Status plan_item(Planner *planner, const Rule *sum, size_t item) {
    const RowPlan *plan = planner->plan;
    const size_t column = sum->terms[item].column;
    const Column *fitted = &plan->columns[column];
    Derivation candidate = plan->derivations[column];
    if (candidate.source != FROM_ITSELF || column_holds_moments(fitted) || !fitted->knot_count ||
        fitted->condition >= 0)
        return OK;
    RuleTerm total = {sum->column, 1}, others[MOST_ITEMS];
    size_t other_count = 0;
    for (size_t i = 0; i < sum->term_count; i++)
        if (i != item) others[other_count++] = sum->terms[i];

    Share best = {.rows = 0};
    candidate.source = FROM_SHARE;
    candidate.base = (Rule){RULE_LINEAR, column, &total, .term_count = 1};
    try_share(&best, planner, candidate);
    for (size_t i = 0; i < other_count; i++) {
        candidate.base.terms = &others[i];
        try_share(&best, planner, candidate);
    }
    const Derivation *bill = &plan->derivations[sum->column];
    candidate.base = (Rule){RULE_LINEAR, column, others, .term_count = other_count};
    candidate.is_share_of_bill = bill->source == FROM_DIFFERENCE && !bill->look_up.pairing_count &&
                                 bill->base.terms == sum->terms && sum->constant == 0 &&
                                 sum->terms[item].factor == 1;
    candidate.bill = sum->column;
    try_share(&best, planner, candidate);
    return best.rows ? adopt(planner, &best) : OK;
}

Status plan_shares(Planner *planner) {
    const Rules *rules = &planner->plan->rules;
    // The rules with the most items go first, since a whole bill says more than one item of it.
    for (size_t items = MOST_ITEMS; items > 0; items--)
        for (const Rule *rule = rules->all; rule < rules->all + rules->count; rule++) {
            if (rule->kind == RULE_ONE_OF || rule->term_count != items) continue;
            for (size_t item = 0; item < items; item++)
                TRY(plan_item(planner, rule, item));
        }
    return OK;
}
