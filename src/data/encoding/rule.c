#include "data/encoding/rule.h"

#include <math.h>

double pairing_value(double value) {
    return isnan(value) ? INFINITY : value;
}

static double number_state(double value) {
    if (isnan(value)) return pairing_value(value);
    return value == 0 ? STATE_ZERO : STATE_NOT_ZERO;
}

double pairing_state(const Column *column, double value) {
    return column->kind == COLUMN_CATEGORY ? pairing_value(value) : number_state(value);
}

double rule_leading(const Rule *rule, const double *row) {
    const double value = row[rule->leader];
    return rule->leads_by_state ? number_state(value) : pairing_value(value);
}

static bool comes_before(Pairing a, Pairing b) {
    return a.leading != b.leading ? a.leading < b.leading : a.following < b.following;
}

size_t rule_find_pairing(const Rule *rule, Pairing pairing) {
    size_t first = 0, end = rule->pairing_count;
    while (first < end) {
        const size_t middle = (first + end) / 2;
        if (comes_before(rule->pairings[middle], pairing))
            first = middle + 1;
        else
            end = middle;
    }
    return first;
}

double rule_sum(const Rule *rule, const double *row) {
    double sum = rule->constant;
    for (const RuleTerm *term = rule->terms; term < rule->terms + rule->term_count; term++)
        if (!rule->skips_missing || !isnan(row[term->column]))
            sum += term->factor * row[term->column];
    return sum;
}

// Comparisons with NaN are false, so a missing value breaks nothing.
bool rule_sum_is_broken(const Rule *rule, double value, double sum) {
    if (rule->kind == RULE_AT_LEAST) return sum - value > rule->tolerance;
    return fabs(sum - value) > rule->tolerance;
}

bool rule_is_broken(const Rule *rule, const Column *columns, const double *row) {
    const double value = row[rule->column];
    if (rule->kind == RULE_AT_LEAST || rule->kind == RULE_LINEAR)
        return rule_sum_is_broken(rule, value, rule_sum(rule, row));
    if (rule->kind == RULE_ONE_OF) {
        const double set = rule_sum(rule, row) - rule->constant;
        return set > 1 || set < rule->constant;
    }
    const double leading = rule_leading(rule, row);
    const double following =
        rule->kind == RULE_DECIDES ? -INFINITY : pairing_state(&columns[rule->column], value);
    const size_t at = rule_find_pairing(rule, (Pairing){leading, following});
    if (at == rule->pairing_count || rule->pairings[at].leading != leading) return false;
    if (rule->kind == RULE_DECIDES) return rule->pairings[at].following != pairing_value(value);
    return rule->pairings[at].following == following;
}

const Rule *rules_first_broken(const Rules *rules, const Column *columns, const double *row) {
    for (size_t i = 0; i < rules->count; i++)
        if (rule_is_broken(&rules->all[i], columns, row)) return &rules->all[i];
    return NULL;
}

// Adds " + 2 x name" to a sum, which may still be empty.
static Status append_term(Pool *pool, const char **text, double factor, const char *name) {
    const char *sign = factor < 0 ? " - " : " + ";
    if (!**text) sign = factor < 0 ? "-" : "";
    if (!name) return pool_format(pool, text, "%s%s%.6g", *text, sign, fabs(factor));
    if (fabs(factor) == 1) return pool_format(pool, text, "%s%s%s", *text, sign, name);
    return pool_format(pool, text, "%s%s%.6g x %s", *text, sign, fabs(factor), name);
}

Status rule_spell_sum(Pool *pool, const char **sum, const Rule *rule, const Column *columns) {
    *sum = "";
    if (rule->constant != 0) TRY(append_term(pool, sum, rule->constant, NULL));
    for (const RuleTerm *term = rule->terms; term < rule->terms + rule->term_count; term++)
        TRY(append_term(pool, sum, term->factor, columns[term->column].name));
    return rule->skips_missing ? pool_format(pool, sum, "%s, with missing as 0", *sum) : OK;
}

static Status describe_sum(Pool *pool, const char **text, const Rule *rule, const Column *columns) {
    const Column *column = &columns[rule->column];
    const char *sum, *relation = "equals";
    TRY(rule_spell_sum(pool, &sum, rule, columns));
    if (rule->kind == RULE_AT_LEAST)
        relation = column->kind == COLUMN_DATE ? "is not before" : "is at least";
    return pool_format(pool, text, "%s %s %s", column->name, relation, sum);
}

static const char *spell(char buffer[CELL_BYTES], const Column *column, double value) {
    return isinf(value) ? "missing" : column_format(buffer, column, value);
}

static const char *spell_state(char buffer[CELL_BYTES], const Column *column, double state) {
    if (column->kind == COLUMN_CATEGORY || isinf(state)) return spell(buffer, column, state);
    return state == STATE_ZERO ? "0" : "a number other than 0";
}

static Status describe_exclusion(Pool *pool, const char **text, const Rule *rule,
                                 const Column *columns) {
    const Column *column = &columns[rule->column], *leader = &columns[rule->leader];
    const Pairing first = rule->pairings[0];
    char leading[CELL_BYTES], following[CELL_BYTES];
    TRY(pool_format(pool, text, "%s is never %s where %s is %s", column->name,
                    spell_state(following, column, first.following), leader->name,
                    rule->leads_by_state ? spell_state(leading, leader, first.leading)
                                         : spell(leading, leader, first.leading)));
    if (rule->pairing_count == 1) return OK;
    return pool_format(pool, text, "%s, and %zu more of that kind", *text, rule->pairing_count - 1);
}

static Status describe_flags(Pool *pool, const char **text, const Rule *rule,
                             const Column *columns) {
    *text = rule->constant == 1 ? "exactly one is set of" : "at most one is set of";
    for (size_t i = 0; i < rule->term_count; i++)
        TRY(pool_format(pool, text, "%s%s %s", *text, i ? "," : "",
                        columns[rule->terms[i].column].name));
    return OK;
}

Status rule_describe(Pool *pool, const char **text, const Rule *rule, const Column *columns) {
    if (rule->kind == RULE_EXCLUDES) return describe_exclusion(pool, text, rule, columns);
    if (rule->kind == RULE_ONE_OF) return describe_flags(pool, text, rule, columns);
    if (rule->kind != RULE_DECIDES) return describe_sum(pool, text, rule, columns);
    return pool_format(pool, text, "%s decides %s", columns[rule->leader].name,
                       columns[rule->column].name);
}
