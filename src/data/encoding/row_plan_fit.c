#include <math.h>

#include "base/numbers.h"
#include "data/encoding/column_fit.h"
#include "data/encoding/row_planner.h"
#include "data/encoding/rule_search.h"
#include "kernel/random.h"
#include "kernel/threads.h"

enum { FITTED_ROWS = 1 << 15, SHARE_STEPS = 10000000 };

static bool reaches(Planner *planner, size_t column, size_t input) {
    if (column == input) return true;
    if (planner->marks[column] == planner->mark) return false;
    planner->marks[column] = planner->mark;
    for (size_t i = 0; i < derivation_input_count(planner->plan, column); i++)
        if (reaches(planner, derivation_input(planner->plan, column, i), input)) return true;
    return false;
}

bool planner_depends_on(Planner *planner, size_t column, size_t input) {
    planner->mark++;
    return reaches(planner, column, input);
}

// The values that one part holds in the rows that need it.
typedef struct {
    double *values, *people, *weights;
    size_t count;
} PartRows;

static Status create_rows(Pool *pool, PartRows *rows, size_t capacity) {
    rows->count = 0;
    TRY(POOL_ALLOC(pool, &rows->values, capacity));
    TRY(POOL_ALLOC(pool, &rows->people, capacity));
    return POOL_ALLOC(pool, &rows->weights, capacity);
}

static void add_row(PartRows *rows, double value, const Planner *planner, size_t column,
                    size_t pick) {
    const size_t row = planner->picks[pick];
    rows->values[rows->count] = value;
    rows->weights[rows->count] = planner->weights ? planner->weights[row] : 1;
    rows->people[rows->count++] = person_of(&planner->whole[column], row);
}

static bool has_crowd(const PartRows *rows) {
    Headcount headcount = {0};
    for (size_t i = 0; i < rows->count; i++)
        headcount_add(&headcount, rows->people[i]);
    return headcount_is_crowd(&headcount);
}

static double common_step(double a, double b) {
    while (b != 0) {
        const double rest = fmod(a, b);
        a = b;
        b = rest;
    }
    return fabs(a);
}

static void measure(Column *column, const PartRows *rows) {
    size_t missing = 0;
    column->low = INFINITY;
    column->high = -INFINITY;
    for (size_t i = 0; i < rows->count; i++) {
        if (isnan(rows->values[i])) missing++;
        column->low = fmin(column->low, rows->values[i]);
        column->high = fmax(column->high, rows->values[i]);
    }
    column->missing_share = (double)missing / (double)rows->count;
}

// Whole differences may go in longer steps than their columns, as stays of whole days do.
static void widen_step(Column *remainder, const PartRows *rows) {
    double step = 0;
    for (size_t i = 0; remainder->kind == COLUMN_INTEGER && i < rows->count; i++)
        if (!isnan(rows->values[i])) step = common_step(rows->values[i], step);
    if (step > 0) remainder->step = step;
}

// `weights` may be NULL. A level whose weights cancel has no share.
static Status count_shares(Pool *pool, ColumnPart *part, const ColumnValues *values,
                           const double *weights) {
    const size_t choices = column_choices(&part->column);
    if (!choices) return OK;
    TRY(POOL_ALLOC(pool, &part->shares, choices));
    for (size_t i = 0; i < values->rows; i++) {
        const size_t level =
            column_level_to_encode(&part->column, values->values[i * values->stride]);
        if (level < choices) part->shares[level] += weights ? weights[i] : 1;
    }
    double total = 0;
    for (size_t i = 0; i < choices; i++)
        total += fmax(part->shares[i], 0);
    for (size_t i = 0; i < choices; i++) {
        const double share = total > 0 ? fmax(part->shares[i], 0) / total : 1 / (double)choices;
        part->shares[i] = round(share * SHARE_STEPS) / SHARE_STEPS;
    }
    return OK;
}

static Status fit_part(Pool *pool, ColumnPart *part, const PartRows *rows) {
    if (!rows->count) return OK;
    measure(&part->column, rows);
    const ColumnValues values = {rows->values, rows->count, 1, rows->people};
    TRY(column_fit(pool, &part->column, &values));
    return count_shares(pool, part, &values, rows->weights);
}

static Column unfitted(const Column *column) {
    return (Column){.name = column->name,
                    .kind = column->kind,
                    .categories = column->categories,
                    .category_count = column->category_count,
                    .decimals = column->decimals,
                    .digits = column->digits,
                    .step = column->step,
                    .form = column->form,
                    .is_key = column->is_key,
                    .condition = -1};
}

// The choice of a group's flag is a category, named by the flags.
static Status name_flags(Pool *pool, Column *choice, const RowPlan *plan, const Rule *flags,
                         const PartRows *rows) {
    *choice = (Column){.name = choice->name, .kind = COLUMN_CATEGORY, .step = 1, .condition = -1};
    TRY(POOL_ALLOC(pool, &choice->categories, flags->term_count + 1));
    for (size_t i = 0; i < flags->term_count; i++)
        choice->categories[choice->category_count++] = plan->columns[flags->terms[i].column].name;
    for (size_t i = 0; i < rows->count && choice->category_count == flags->term_count; i++)
        if (rows->values[i] == (double)flags->term_count)
            choice->categories[choice->category_count++] = " none";
    return OK;
}

// Whether a sample can need the column's own value, though no picked row does.
static bool may_need_own(const RowPlan *plan, const Derivation *derivation) {
    const Rule *base = &derivation->base, *look_up = &derivation->look_up;
    for (size_t i = 0; i < base->term_count; i++)
        if (plan->columns[base->terms[i].column].missing_share > 0) return true;
    return !base->term_count && look_up->pairing_count && !look_up->leads_by_state &&
           look_up->pairing_count < plan->columns[look_up->leader].level_count;
}

static bool is_all_missing(const PartRows *rows) {
    for (size_t i = 0; i < rows->count; i++)
        if (!isnan(rows->values[i])) return false;
    return true;
}

static Status fit_own(const Planner *planner, size_t column, PartRows *rows) {
    const RowPlan *plan = planner->plan;
    Derivation *derivation = &plan->derivations[column];
    ColumnPart *own = &derivation->own;
    own->column = unfitted(&plan->columns[column]);
    if (derivation->source == FROM_FLAGS) {
        TRY(name_flags(planner->pool, &own->column, plan, &derivation->flags, rows));
        return fit_part(planner->pool, own, rows);
    }
    // The values of a few people must not be told apart, so everyone's stand in for them.
    const bool are_few =
        rows->count ? !has_crowd(rows) && !is_all_missing(rows) : may_need_own(plan, derivation);
    if (are_few) {
        rows->count = 0;
        for (size_t i = 0; i < planner->pick_count; i++)
            add_row(rows, picked_row(planner, i)[column], planner, column, i);
    }
    return fit_part(planner->pool, own, rows);
}

static Status fit_parts(void *context, size_t column) {
    const Planner *planner = context;
    Derivation *derivation = &planner->plan->derivations[column];
    if (!derivation->has_fitted_parts)
        return count_shares(planner->pool, &derivation->own, &planner->whole[column],
                            planner->weights);
    SCOPED_POOL(scratch);
    PartRows own, remainder;
    TRY(create_rows(&scratch, &own, planner->pick_count));
    TRY(create_rows(&scratch, &remainder, planner->pick_count));
    for (size_t i = 0; i < planner->pick_count; i++) {
        const PartValues values = derivation_split(planner->plan, column, picked_row(planner, i));
        if (values.needs_own) add_row(&own, values.own, planner, column, i);
        if (values.needs_remainder) add_row(&remainder, values.remainder, planner, column, i);
    }
    derivation->remainder.column.level_count = 0; // a share has listed its rates until now
    widen_step(&derivation->remainder.column, &remainder);
    TRY(fit_part(planner->pool, &derivation->remainder, &remainder));
    return fit_own(planner, column, &own);
}

// The rows that break a rule of the user's are left out, so that no part learns to break it.
static Status pick_rows(Pool *pool, Planner *planner, Rows rows) {
    const Rules *added = &planner->statements.added;
    TRY(POOL_ALLOC(pool, &planner->picks, min_size(rows.count, FITTED_ROWS)));
    for (size_t i = 0; i < rows.count && planner->pick_count < FITTED_ROWS; i++) {
        const size_t row = random_permuted((RandomStream){0, RANDOM_SUBSAMPLE, 1}, i, rows.count);
        if (rules_count_broken(added, planner->plan->columns, row_at(rows, row)) == 0)
            planner->picks[planner->pick_count++] = row;
    }
    return planner->pick_count ? OK : FAIL("no row keeps all that --rules adds");
}

static Status settle_rules(Planner *planner, Rows rows, const char *stated) {
    RowPlan *plan = planner->plan;
    const double *groups = NULL;
    for (size_t i = 0; i < plan->width && !groups; i++)
        groups = planner->whole[i].people;
    TRY(rule_statements_read(planner->pool, &planner->statements, stated, plan->columns, rows));
    if (!planner->statements.drops_all)
        TRY(rules_find(planner->pool, &plan->rules, plan->columns, rows, groups));
    return rule_statements_apply(planner->pool, &plan->rules, &planner->statements);
}

Status row_plan_fit(Pool *pool, RowPlan **fitted, const Column *columns, size_t width,
                    const ColumnValues *whole, const double *weights, const char *stated) {
    SCOPED_POOL(scratch);
    const Rows rows = {whole->values, whole->rows, width};
    TRY(row_plan_start(pool, fitted, columns, width));
    RowPlan *plan = *fitted;
    Planner planner = {pool, plan, whole, weights, .mark = 0};
    TRY(POOL_ALLOC(&scratch, &planner.marks, width));
    TRY(settle_rules(&planner, rows, stated));
    TRY(pick_rows(&scratch, &planner, rows));
    TRY(plan_withhold_from_rules(&planner));
    TRY(plan_exact_sums(&planner));
    TRY(plan_look_ups(&planner));
    TRY(plan_flags(&planner));
    TRY(plan_differences(&planner));
    TRY(plan_shares(&planner));
    return threads_run(width, fit_parts, &planner);
}
