#include "data/encoding/row_plan.h"

#include <math.h>

#include "base/numbers.h"
#include "data/encoding/column_units.h"
#include "kernel/random.h"

// Checkpoints of format 1 keep a look-up table in the column, by the levels of its leader.
static Status take_over_follower(Pool *pool, Rule *look_up, const Column *columns, size_t index) {
    const Column *column = &columns[index], *leader = &columns[column->leader];
    *look_up =
        (Rule){RULE_DECIDES, index, .leader = column->leader, .pairing_count = leader->level_count};
    TRY(POOL_ALLOC(pool, &look_up->pairings, leader->level_count));
    for (size_t level = 0; level < leader->level_count; level++)
        look_up->pairings[level] =
            (Pairing){pairing_value(leader->levels[level]), pairing_value(column->follows[level])};
    return OK;
}

Status row_plan_start(Pool *pool, RowPlan **started, const Column *columns, size_t width) {
    if (width > MAX_ROW_WIDTH) return FAIL("there are more than %d columns", MAX_ROW_WIDTH);
    TRY(POOL_ALLOC(pool, started, 1));
    RowPlan *plan = *started;
    *plan = (RowPlan){.columns = columns, .width = width};
    TRY(POOL_ALLOC(pool, &plan->derivations, width));
    for (size_t i = 0; i < width; i++) {
        plan->derivations[i].own.column = columns[i];
        if (columns[i].follows)
            TRY(take_over_follower(pool, &plan->derivations[i].look_up, columns, i));
    }
    return OK;
}

size_t derivation_input_count(const RowPlan *plan, size_t column) {
    const Derivation *derivation = &plan->derivations[column];
    if (derivation->source == FROM_FLAGS) return derivation->first_flag == column ? 0 : 1;
    return derivation->base.term_count + (derivation->look_up.pairing_count ? 1 : 0);
}

size_t derivation_input(const RowPlan *plan, size_t column, size_t index) {
    const Derivation *derivation = &plan->derivations[column];
    if (derivation->source == FROM_FLAGS) return derivation->first_flag;
    if (index < derivation->base.term_count) return derivation->base.terms[index].column;
    return derivation->look_up.leader;
}

typedef enum { UNVISITED, WAITING, PLACED } Visit;

static Status place_after_inputs(RowPlan *plan, size_t *placed, Visit *visits, size_t column) {
    if (visits[column] == PLACED) return OK;
    if (visits[column] == WAITING)
        return FAIL("column '%s' is worked out from itself", plan->columns[column].name);
    visits[column] = WAITING;
    for (size_t i = 0; i < derivation_input_count(plan, column); i++)
        TRY(place_after_inputs(plan, placed, visits, derivation_input(plan, column, i)));
    visits[column] = PLACED;
    plan->order[(*placed)++] = column;
    return OK;
}

Status row_plan_finish(Pool *pool, RowPlan *plan) {
    SCOPED_POOL(scratch);
    Visit *visits;
    size_t placed = 0;
    TRY(POOL_ALLOC(&scratch, &visits, plan->width));
    TRY(POOL_ALLOC(pool, &plan->order, plan->width));
    plan->features = 0;
    for (size_t i = 0; i < plan->width; i++) {
        Derivation *derivation = &plan->derivations[i];
        TRY(place_after_inputs(plan, &placed, visits, i));
        derivation->own.first_feature = plan->features;
        plan->features += column_features(&derivation->own.column);
        derivation->remainder.first_feature = plan->features;
        plan->features += column_features(&derivation->remainder.column);
    }
    if (plan->features <= MAX_ROW_FEATURES) return OK;
    return FAIL("its categories make %zu features, past the limit of %d; drop some with --columns",
                plan->features, MAX_ROW_FEATURES);
}

bool derivation_looks_up(double *value, const Derivation *derivation, const double *row) {
    const Rule *look_up = &derivation->look_up;
    if (!look_up->pairing_count) return false;
    const double leading = rule_leading(look_up, row);
    const size_t at = rule_find_pairing(look_up, (Pairing){leading, -INFINITY});
    if (at == look_up->pairing_count || look_up->pairings[at].leading != leading) return false;
    *value = isinf(look_up->pairings[at].following) ? NAN : look_up->pairings[at].following;
    return true;
}

// The place of the flag that is set, or the count of flags if none is.
static double set_flag(const Rule *flags, const double *row) {
    size_t place = 0;
    while (place < flags->term_count && !flag_is_set(row[flags->terms[place].column]))
        place++;
    return (double)place;
}

double derivation_base(const RowPlan *plan, size_t column, const double *row) {
    const Derivation *derivation = &plan->derivations[column];
    if (!derivation->base.term_count) return NAN;
    const double sum = rule_sum(&derivation->base, row);
    if (derivation->source != FROM_EXACT_SUM) return sum;
    const double nudge = 1e-4 * column_grain(&plan->columns[column]); // so that halves round up
    return column_round(&plan->columns[column], sum + nudge);
}

// A spike of a column, such as a payment of 0, would dissolve in the differences.
static bool is_spike(const Column *column, double value) {
    return column->knot_count && column_find_level(column, value) < column->level_count;
}

enum { PERCENT = 100 };

double derivation_share_base(const RowPlan *plan, size_t column, const double *row) {
    enum { FEWEST_STEPS_A_PERCENT = 3 }; // or any value would be a whole percentage
    const Derivation *derivation = &plan->derivations[column];
    const Column *own = &plan->columns[column];
    double base = derivation_base(plan, column, row);
    if (derivation->is_share_of_bill) {
        const double bill = row[derivation->bill];
        base = is_spike(&plan->columns[derivation->bill], bill) ? NAN : bill - row[column];
    }
    const bool is_large = base >= PERCENT * FEWEST_STEPS_A_PERCENT * column_grain(own);
    return is_large && !is_spike(own, row[column]) ? base : NAN;
}

double derivation_rate(const RowPlan *plan, size_t column, const double *row) {
    const double value = row[column], base = derivation_share_base(plan, column, row);
    const double rate = round(PERCENT * value / base) / PERCENT;
    const double half_step = 0.501 * column_grain(&plan->columns[column]);
    return fabs(rate * base - value) <= half_step && rate > 0 && rate <= 1 ? rate : NAN;
}

// A share that is a whole number of steps stays so, whichever way its last bit fell.
static const double STEP_SLACK = 1e-6;

static double round_coarsely(double value, CoarseRounding coarse) {
    static const double lifts[] = {[ROUNDED_DOWN] = STEP_SLACK,
                                   [ROUNDED_TO_NEAREST] = 0.5 + STEP_SLACK,
                                   [ROUNDED_UP] = 1 - STEP_SLACK};
    return floor(value / coarse.step + lifts[coarse.way]) * coarse.step;
}

double share_of(double base, double remainder, CoarseRounding coarse) {
    if (remainder < COARSE_MARK) return base * remainder;
    return round_coarsely(base * (remainder - COARSE_MARK), coarse);
}

bool is_coarse_share(double value, double base, double rate, CoarseRounding coarse) {
    return fabs(round_coarsely(base * rate, coarse) - value) < STEP_SLACK * coarse.step;
}

// The first of the share's levels that gives the row's value, or NaN.
static double common_rate(const RowPlan *plan, size_t column, const double *row) {
    const Derivation *derivation = &plan->derivations[column];
    const Column *rates = &derivation->remainder.column;
    const double rate = derivation_rate(plan, column, row);
    if (column_find_level(rates, rate) < rates->level_count && !isnan(rate)) return rate;
    const double base = derivation_share_base(plan, column, row);
    for (const double *level = rates->levels; level < rates->levels + rates->level_count; level++)
        if (*level > COARSE_MARK &&
            is_coarse_share(row[column], base, *level - COARSE_MARK, derivation->coarse))
            return *level;
    return NAN;
}

static double remainder_of(const Derivation *derivation, const Column *column, double value,
                           double base) {
    if (isnan(value)) return NAN;
    const double difference = column_round(&derivation->remainder.column, value - base);
    if (derivation->source == FROM_EXACT_SUM) {
        const double grain = column_grain(column);
        return grain > 0 && derivation->base.tolerance >= grain ? difference : 0;
    }
    if (is_spike(column, value)) return NAN;
    if (derivation->source == FROM_COPY) return value == base ? 0 : NAN;
    return derivation->source == FROM_RATIO ? value / base : difference;
}

PartValues derivation_split(const RowPlan *plan, size_t column, const double *row) {
    const Derivation *derivation = &plan->derivations[column];
    if (derivation->source == FROM_FLAGS)
        return (PartValues){.needs_own = derivation->first_flag == column,
                            .own = set_flag(&derivation->flags, row)};
    double decided;
    if (derivation_looks_up(&decided, derivation, row)) return (PartValues){0};
    const double base = derivation_base(plan, column, row);
    if (isnan(base)) return (PartValues){.needs_own = true, .own = row[column]};
    const double remainder =
        derivation->source == FROM_SHARE
            ? common_rate(plan, column, row)
            : remainder_of(derivation, &plan->columns[column], row[column], base);
    return (PartValues){.needs_own = isnan(remainder),
                        .needs_remainder = true,
                        .own = row[column],
                        .remainder = remainder};
}

void part_draw(float *row_features, const ColumnPart *part, const float noise[DRAW_NOISE]) {
    const Column *column = &part->column;
    if (!column_features(column)) return;
    size_t choice = 0;
    double left = noise[0];
    while (part->shares && choice + 1 < column_choices(column) && left > part->shares[choice])
        left -= part->shares[choice++];
    // A logistic variable on this scale is within a hundredth of a normal one, and much cheaper.
    const double score = logf(noise[1] / (1 - noise[1])) / 1.702f;
    const double value =
        choice < column->level_count ? column->levels[choice] : column_quantile(column, score);
    column_encode(row_features + part->first_feature, column, value, noise[2]);
}

void row_plan_central_features(float *features, const RowPlan *plan) {
    const float middle[DRAW_NOISE] = {0.5f, 0.5f, 0.5f};
    for (size_t i = 0; i < plan->width; i++) {
        part_draw(features, &plan->derivations[i].own, middle);
        part_draw(features, &plan->derivations[i].remainder, middle);
    }
}

static void encode_part(float *row_features, const ColumnPart *part, bool is_needed, double value,
                        RandomStream stream) {
    if (!column_features(&part->column)) return;
    float noise[DRAW_NOISE];
    random_uniform(noise, stream, DRAW_NOISE * part->first_feature, DRAW_NOISE);
    if (is_needed)
        column_encode(row_features + part->first_feature, &part->column, value, noise[0]);
    else
        part_draw(row_features, part, noise);
}

void row_encode(float *features, const RowPlan *plan, const double *row, uint64_t noise_key) {
    enum { DRAWN = 64 };
    const RandomStream plain_stream = {noise_key, RANDOM_ENCODING, 0};
    const RandomStream part_stream = {noise_key, RANDOM_ENCODING, 1};
    float noise[DRAWN];
    for (size_t i = 0; i < plan->width; i++) {
        const Derivation *derivation = &plan->derivations[i];
        const ColumnPart *own = &derivation->own;
        if (i % DRAWN == 0) random_uniform(noise, plain_stream, i, DRAWN);
        if (derivation->has_fitted_parts) {
            const PartValues values = derivation_split(plan, i, row);
            encode_part(features, own, values.needs_own, values.own, part_stream);
            encode_part(features, &derivation->remainder, values.needs_remainder, values.remainder,
                        part_stream);
        } else if (column_features(&own->column)) {
            column_encode(features + own->first_feature, &own->column, row[i], noise[i % DRAWN]);
        }
    }
}

float row_penalty(const RowPlan *plan, const double *row) {
    enum { FOR_EACH_RULE = 100 };
    float penalty = 0;
    for (const Rule *rule = plan->rules.all; rule < plan->rules.all + plan->rules.count; rule++)
        if (!rule->is_approximate && rule_is_broken(rule, plan->columns, row))
            penalty += FOR_EACH_RULE;
    return penalty;
}
