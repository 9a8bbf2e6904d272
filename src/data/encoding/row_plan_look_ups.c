// Plans the columns that are looked up from another, and groups of flags.
#include <math.h>
#include <stdlib.h>

#include "base/numbers.h"
#include "data/encoding/row_planner.h"

// The nearest of the levels and knots, which tell of nobody.
static double nearest_shared(const Column *column, double value) {
    double nearest = INFINITY;
    for (size_t i = 0; i < column->level_count; i++)
        if (fabs(column->levels[i] - value) < fabs(nearest - value)) nearest = column->levels[i];
    for (size_t i = 0; i < column->knot_count; i++) {
        const double knot = column_quantile(column, column->knot_scores[i]);
        if (fabs(knot - value) < fabs(nearest - value)) nearest = knot;
    }
    return nearest;
}

static bool is_level(const Column *column, double pairing) {
    return column_find_level(column, isinf(pairing) ? NAN : pairing) < column->level_count;
}

// Samples hold no other values of a choice, and the others may be one person's.
static void keep_levels(Rule *rule, const Column *columns) {
    const Column *leader = &columns[rule->leader], *column = &columns[rule->column];
    const bool follows_by_value = rule->kind == RULE_EXCLUDES && column_is_choice(column);
    size_t kept = 0;
    for (const Pairing *pair = rule->pairings; pair < rule->pairings + rule->pairing_count; pair++)
        if ((rule->leads_by_state || is_level(leader, pair->leading)) &&
            (!follows_by_value || is_level(column, pair->following)))
            rule->pairings[kept++] = *pair;
    rule->pairing_count = kept;
}

// A rare number gives way to one near it.
static Status replace_rare_numbers(const Planner *planner, Rule *rule) {
    SCOPED_POOL(scratch);
    const Column *column = &planner->plan->columns[rule->column];
    const ColumnValues *values = &planner->whole[rule->column];
    Headcount *headcounts;
    TRY(POOL_ALLOC(&scratch, &headcounts, rule->pairing_count));
    for (size_t i = 0; i < planner->pick_count; i++) {
        const double leading = rule_leading(rule, picked_row(planner, i));
        const size_t at = rule_find_pairing(rule, (Pairing){leading, -INFINITY});
        if (at < rule->pairing_count && rule->pairings[at].leading == leading)
            headcount_add(&headcounts[at], person_of(values, planner->picks[i]));
    }
    for (size_t i = 0; i < rule->pairing_count; i++) {
        double *value = &rule->pairings[i].following;
        if (isinf(*value) || is_level(column, *value) || headcount_is_crowd(&headcounts[i]))
            continue;
        *value = nearest_shared(column, *value);
        rule->is_approximate = true;
    }
    return OK;
}

Status plan_withhold_from_rules(Planner *planner) {
    const Column *columns = planner->plan->columns;
    Rules *rules = &planner->plan->rules;
    size_t kept = 0;
    for (Rule *rule = rules->all; rule < rules->all + rules->count; rule++) {
        if (rule_has_leader(rule)) keep_levels(rule, columns);
        if (rule->kind == RULE_DECIDES && columns[rule->column].kind != COLUMN_CATEGORY)
            TRY(replace_rare_numbers(planner, rule));
        if (!rule_has_leader(rule) || rule->pairing_count) rules->all[kept++] = *rule;
    }
    rules->count = kept;
    return OK;
}

static bool can_follow(Planner *planner, const Rule *rule) {
    const Derivation *derivation = &planner->plan->derivations[rule->column];
    return column_features(&planner->plan->columns[rule->column]) > 0 &&
           !derivation->has_fitted_parts &&
           !planner_depends_on(planner, rule->leader, rule->column);
}

static void follow(Planner *planner, Rule look_up) {
    Derivation *derivation = &planner->plan->derivations[look_up.column];
    derivation->look_up = look_up;
    derivation->has_fitted_parts = true;
}

// The one value that the column has beside a leading value. False if it has several, or a number
// that may be one person's.
static bool has_one_value(double *value, const Planner *planner, const Rule *rule, double leading) {
    const Column *column = &planner->plan->columns[rule->column];
    size_t seen = 0;
    for (size_t i = 0; i < planner->pick_count; i++) {
        const double *row = picked_row(planner, i);
        if (rule_leading(rule, row) != leading) continue;
        if (seen++ == 0) *value = pairing_value(row[rule->column]);
        if (*value != pairing_value(row[rule->column])) return false;
    }
    return seen > 0 && (is_level(column, *value) || *value == 0);
}

// Where all other states are ruled out, as with the rent of an owner, the value is looked up.
static Status follow_where_forced(Planner *planner, const Rule *rule) {
    Rule look_up = *rule;
    look_up.kind = RULE_DECIDES;
    look_up.pairing_count = 0;
    TRY(POOL_ALLOC(planner->pool, &look_up.pairings, rule->pairing_count));
    for (size_t i = 0; i < rule->pairing_count; i++) {
        const double leading = rule->pairings[i].leading;
        double value = 0;
        if (i > 0 && leading == rule->pairings[i - 1].leading) continue;
        if (has_one_value(&value, planner, rule, leading))
            look_up.pairings[look_up.pairing_count++] = (Pairing){leading, value};
    }
    if (look_up.pairing_count) follow(planner, look_up);
    return OK;
}

// Conditions lead first, since they cannot follow, and then the columns with the most levels.
static int compare_leaders(const void *a, const void *b, void *context) {
    const Rule *left = *(const Rule *const *)a, *right = *(const Rule *const *)b;
    const Column *columns = context;
    const bool left_is_given = columns[left->leader].condition >= 0;
    if (left->kind != right->kind) return left->kind == RULE_DECIDES ? -1 : 1;
    if (left_is_given != (columns[right->leader].condition >= 0)) return left_is_given ? -1 : 1;
    if (left->pairing_count != right->pairing_count)
        return left->pairing_count > right->pairing_count ? -1 : 1;
    return left < right ? -1 : 1;
}

// Samples could not keep a rule whose numbers were replaced, unless they look them up.
static void drop_unused_approximations(RowPlan *plan) {
    size_t kept = 0;
    for (const Rule *rule = plan->rules.all; rule < plan->rules.all + plan->rules.count; rule++)
        if (!rule->is_approximate ||
            plan->derivations[rule->column].look_up.pairings == rule->pairings)
            plan->rules.all[kept++] = *rule;
    plan->rules.count = kept;
}

Status plan_look_ups(Planner *planner) {
    SCOPED_POOL(scratch);
    RowPlan *plan = planner->plan;
    const Rule **sorted;
    size_t count = 0;
    TRY(POOL_ALLOC(&scratch, &sorted, plan->rules.count));
    for (const Rule *rule = plan->rules.all; rule < plan->rules.all + plan->rules.count; rule++)
        if (rule_has_leader(rule)) sorted[count++] = rule;
    qsort_r(sorted, count, sizeof *sorted, compare_leaders, (void *)plan->columns);
    for (size_t i = 0; i < count; i++) {
        if (!can_follow(planner, sorted[i])) continue;
        if (sorted[i]->kind == RULE_DECIDES)
            follow(planner, *sorted[i]);
        else
            TRY(follow_where_forced(planner, sorted[i]));
    }
    drop_unused_approximations(plan);
    return OK;
}

Status plan_flags(Planner *planner) {
    RowPlan *plan = planner->plan;
    for (const Rule *rule = plan->rules.all; rule < plan->rules.all + plan->rules.count; rule++) {
        if (rule->kind != RULE_ONE_OF) continue;
        Rule flags = {.kind = RULE_ONE_OF};
        TRY(POOL_ALLOC(planner->pool, &flags.terms, rule->term_count));
        for (const RuleTerm *term = rule->terms; term < rule->terms + rule->term_count; term++)
            if (plan->columns[term->column].condition < 0 &&
                !plan->derivations[term->column].has_fitted_parts)
                flags.terms[flags.term_count++] = *term;
        if (flags.term_count < 2) continue;
        flags.column = flags.terms->column;
        for (const RuleTerm *term = flags.terms; term < flags.terms + flags.term_count; term++)
            plan->derivations[term->column] = (Derivation){
                .source = FROM_FLAGS, .first_flag = flags.column, .has_fitted_parts = true};
        plan->derivations[flags.column].flags = flags;
    }
    return OK;
}
