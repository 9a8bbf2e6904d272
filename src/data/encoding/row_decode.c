// Works out a row from its features. If the row breaks a rule or leaves a column's range, the
// features behind that are changed a little, and it is worked out again. Values are never cut off,
// so they keep their column's precision and spikes, and do not pile up on a bound.
#include <math.h>
#include <string.h>
#include <xxhash.h>

#include "data/encoding/row_plan.h"
#include "kernel/random.h"

enum {
    MOST_ROUNDS = 64,   // conditions can ask for a row that cannot be
    GENTLE_ROUNDS = 12, // in which only scores move to mend a sum, and choices stay
    WEIGHTED_DRAWS = 24 // of a choice, before each is tried in turn
};

static const float first_step = 0.03f, step_growth = 1.3f, longest_step = 1; // in normal scores

static double decode_part(const ColumnPart *part, const float *features) {
    return column_decode(&part->column, features + part->first_feature);
}

static void decode_flags(double *row, const Derivation *first, const float *features) {
    const double chosen = decode_part(&first->own, features);
    for (size_t place = 0; place < first->flags.term_count; place++)
        row[first->flags.terms[place].column] = (double)place == chosen ? 1 : 0;
}

// False if the value is the column's own, or looked up.
static bool sum_up(double *value, const RowPlan *plan, size_t column, const double *row,
                   const float *features) {
    const Derivation *derivation = &plan->derivations[column];
    if (!derivation->base.term_count || derivation_looks_up(value, derivation, row)) return false;
    double base = derivation_base(plan, column, row);
    if (derivation->is_share_of_bill)
        base += decode_part(&plan->derivations[derivation->bill].remainder, features);
    const double remainder = decode_part(&derivation->remainder, features);
    double sum = base + remainder;
    if (derivation->source == FROM_RATIO) sum = base * remainder;
    if (derivation->source == FROM_SHARE) sum = share_of(base, remainder, derivation->coarse);
    *value = column_round(&plan->columns[column], sum);
    return !isnan(sum);
}

static void decode_column(double *row, const RowPlan *plan, size_t column, const float *features) {
    const Derivation *derivation = &plan->derivations[column];
    if (plan->columns[column].condition >= 0) return;
    if (derivation->source == FROM_FLAGS)
        decode_flags(row, derivation, features);
    else if (!derivation_looks_up(&row[column], derivation, row) &&
             !sum_up(&row[column], plan, column, row, features))
        row[column] = decode_part(&derivation->own, features);
}

static void decode_columns(double *row, const RowPlan *plan, const float *features) {
    for (size_t i = 0; i < plan->width; i++)
        decode_column(row, plan, plan->order[i], features);
}

typedef enum { DOWN = -1, NOWHERE = 0, UP = 1 } Direction;

// Where a sum must go to be a value that the column could have by itself.
static Direction way_into_range(const RowPlan *plan, size_t index, const double *row,
                                const float *features) {
    const Column *column = &plan->columns[index];
    double value;
    if (!sum_up(&value, plan, index, row, features) ||
        column_find_level(column, value) < column->level_count)
        return NOWHERE;
    if (!column->knot_count) return value < column->sampled_low ? UP : DOWN;
    // A level may lie far from the other values, with nothing between them.
    if (value < column_round(column, column->knot_values[0])) return UP;
    if (value > column_round(column, column->knot_values[column->knot_count - 1])) return DOWN;
    return NOWHERE;
}

static bool is_possible(const RowPlan *plan, const double *row, const float *features) {
    for (size_t i = 0; i < plan->width; i++)
        if (way_into_range(plan, i, row, features) != NOWHERE) return false;
    return rules_count_broken(&plan->rules, plan->columns, row) == 0;
}

typedef struct {
    const RowPlan *plan;
    double *row;     // [width]
    float *features; // a copy that may change
    bool *is_moved;  // [width], in this round
    RandomStream stream;
    uint64_t drawn;
    size_t round;
    float step;
} Mending;

static size_t pick(Mending *mending, size_t count) {
    return random_bits(mending->stream, mending->drawn++) % count;
}

static void draw_part(Mending *mending, const ColumnPart *part) {
    float noise[DRAW_NOISE];
    random_uniform(noise, mending->stream, DRAW_NOISE * mending->drawn++, DRAW_NOISE);
    part_draw(mending->features, part, noise);
}

// A category can be too rare to come up by its share.
static void choose_in_turn(Mending *mending, const ColumnPart *part, size_t turn) {
    const size_t choices = column_choices(&part->column);
    for (size_t i = 0; i < choices; i++)
        mending->features[part->first_feature + i] = i == turn % choices ? 1 : 0;
}

// The column whose features decide this one's value in the row.
static size_t decider_of(const Mending *mending, size_t column) {
    const Derivation *derivation = &mending->plan->derivations[column];
    double value;
    if (derivation->source == FROM_FLAGS) return derivation->first_flag;
    if (!derivation_looks_up(&value, derivation, mending->row)) return column;
    return decider_of(mending, derivation->look_up.leader);
}

// Gives the column another value at random. `attempt` counts those that were of no use.
static void redraw(Mending *mending, size_t column, size_t attempt) {
    const RowPlan *plan = mending->plan;
    const Derivation *derivation = &plan->derivations[column];
    if (decider_of(mending, column) != column) {
        const size_t last_input = derivation_input_count(plan, column) - 1;
        redraw(mending, derivation_input(plan, column, last_input), attempt);
    } else if (derivation->source == FROM_EXACT_SUM && pick(mending, 2) == 0) {
        const size_t term = pick(mending, derivation->base.term_count);
        redraw(mending, derivation->base.terms[term].column, attempt);
    } else {
        draw_part(mending, &derivation->own);
        draw_part(mending, &derivation->remainder);
        if (attempt >= WEIGHTED_DRAWS) choose_in_turn(mending, &derivation->own, attempt);
    }
    decode_column(mending->row, plan, column, mending->features);
}

static bool redraw_until_kept(Mending *mending, const Rule *rule, size_t column) {
    const RowPlan *plan = mending->plan;
    const size_t decider = decider_of(mending, column);
    if (plan->columns[decider].condition >= 0) return false;
    const size_t attempts = WEIGHTED_DRAWS + column_choices(&plan->derivations[decider].own.column);
    for (size_t attempt = 0; attempt < attempts; attempt++) {
        redraw(mending, column, attempt);
        if (!rule_is_broken(rule, plan->columns, mending->row)) return true;
    }
    return false;
}

static size_t choices_behind(const Mending *mending, size_t column) {
    return column_choices(&mending->plan->derivations[decider_of(mending, column)].own.column);
}

// The leader changes if the column cannot, or if other rules keep undoing that. It is also the one
// to change if the column has many more levels, since the rest of the row goes with those.
static void mend_pairing(Mending *mending, const Rule *rule) {
    enum { MANY_TIMES = 4 };
    const bool column_tells_more =
        choices_behind(mending, rule->column) > MANY_TIMES * choices_behind(mending, rule->leader);
    const bool leader_goes_first = mending->round > 1 ? pick(mending, 2) == 0 : column_tells_more;
    if (leader_goes_first && redraw_until_kept(mending, rule, rule->leader)) return;
    if (!redraw_until_kept(mending, rule, rule->column))
        redraw_until_kept(mending, rule, rule->leader);
}

// False if the part is at a level, which no score moves.
static bool move_score(Mending *mending, const ColumnPart *part, Direction direction) {
    const Column *column = &part->column;
    if (!column->knot_count || !column_features(column)) return false;
    float *features = mending->features + part->first_feature;
    const size_t choices = column_choices(column);
    features[choices] += (float)direction * mending->step;
    return choices == 0 || features[column->level_count] > 0.5f;
}

static void move_terms(Mending *mending, const Rule *sum, Direction direction);

// Moves all that the column is worked out from, so that no one of them has to go far.
static void move(Mending *mending, size_t column, Direction direction) {
    const RowPlan *plan = mending->plan;
    const Derivation *derivation = &plan->derivations[column];
    if (mending->is_moved[column] || plan->columns[column].condition >= 0) return;
    mending->is_moved[column] = true;
    double value;
    bool has_moved = false;
    if (sum_up(&value, plan, column, mending->row, mending->features)) {
        move_terms(mending, &derivation->base, direction);
        has_moved = move_score(mending, &derivation->remainder, direction);
    } else if (decider_of(mending, column) == column) {
        has_moved = move_score(mending, &derivation->own, direction);
    }
    // Scores alone may not get there: a part is at a level, or the value that fits is one.
    const size_t odds = has_moved ? 4 : 2;
    if (mending->round >= GENTLE_ROUNDS && pick(mending, odds) == 0) redraw(mending, column, 0);
}

static void move_terms(Mending *mending, const Rule *sum, Direction direction) {
    for (const RuleTerm *term = sum->terms; term < sum->terms + sum->term_count; term++)
        move(mending, term->column, term->factor > 0 ? direction : -direction);
}

static void mend_rule(Mending *mending, const Rule *rule) {
    if (rule->kind == RULE_DECIDES || rule->kind == RULE_EXCLUDES) {
        mend_pairing(mending, rule);
    } else if (rule->kind == RULE_ONE_OF) {
        redraw_until_kept(mending, rule, rule->terms[pick(mending, rule->term_count)].column);
    } else {
        const bool is_short = mending->row[rule->column] < rule_sum(rule, mending->row);
        move_terms(mending, rule, is_short ? DOWN : UP);
        move(mending, rule->column, is_short ? UP : DOWN);
    }
}

static void mend_once(Mending *mending) {
    const RowPlan *plan = mending->plan;
    memset(mending->is_moved, false, plan->width * sizeof *mending->is_moved);
    for (const Rule *rule = plan->rules.all; rule < plan->rules.all + plan->rules.count; rule++)
        if (rule_is_broken(rule, plan->columns, mending->row)) mend_rule(mending, rule);
    for (size_t i = 0; i < plan->width; i++) {
        const Direction way = way_into_range(plan, i, mending->row, mending->features);
        if (way != NOWHERE) move(mending, i, way);
    }
    decode_columns(mending->row, plan, mending->features);
}

// The draws depend on the features alone, so that a sample is the same on any number of ranks.
// This is not inlined, so that the rows that need no mending need no large stack frame.
__attribute__((noinline)) static bool mend(double *row, const RowPlan *plan,
                                           const float *generated) {
    float features[MAX_ROW_FEATURES];
    bool is_moved[MAX_ROW_WIDTH];
    const size_t bytes = plan->features * sizeof *features;
    memcpy(features, generated, bytes);
    const RandomStream stream = {XXH3_64bits(features, bytes), RANDOM_ENCODING, 0};
    Mending mending = {plan, row, features, is_moved, stream, .step = first_step};
    for (; mending.round < MOST_ROUNDS; mending.round++) {
        mend_once(&mending);
        if (is_possible(plan, row, features)) return true;
        mending.step = fminf(mending.step * step_growth, longest_step);
    }
    return false;
}

bool row_decode(double *row, const RowPlan *plan, const float *features) {
    decode_columns(row, plan, features);
    return is_possible(plan, row, features) || mend(row, plan, features);
}
