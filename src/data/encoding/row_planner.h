// What the steps of making a plan share. Private to the row_plan_*.c files.
#pragma once

#include "data/encoding/row_plan_fit.h"
#include "data/encoding/rule_statements.h"

typedef struct {
    Pool *pool; // for the plan
    RowPlan *plan;
    const ColumnValues *whole; // [width]
    const double *weights;     // of the rows, or NULL
    RuleStatements statements;
    size_t *picks; // the rows to fit on, in random order
    size_t pick_count;
    size_t *marks, mark; // [width], for walks along the inputs
} Planner;

static inline const double *picked_row(const Planner *planner, size_t index) {
    return planner->whole->values + planner->picks[index] * planner->plan->width;
}

// Whether `column` is `input`, or is worked out from it.
bool planner_depends_on(Planner *planner, size_t column, size_t input);

// Takes out of the rules the values that a checkpoint must not hold.
Status plan_withhold_from_rules(Planner *planner);

// Each gives some columns a derivation, without its parts.
Status plan_exact_sums(Planner *planner);
Status plan_look_ups(Planner *planner);
Status plan_flags(Planner *planner);
Status plan_differences(Planner *planner);
Status plan_shares(Planner *planner);
