#include "data/encoding/rule.h"

#include <math.h>

double pairing_value(double value) {
    return isnan(value) ? INFINITY : value;
}

double pairing_state(const Column *column, double value) {
    if (column->kind == COLUMN_CATEGORY || isnan(value)) return pairing_value(value);
    return value == 0 ? STATE_ZERO : STATE_NOT_ZERO;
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
    for (const Term *term = rule->terms; term < rule->terms + rule->term_count; term++)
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
    const double leading = pairing_value(row[rule->leader]);
    const double following =
        rule->kind == RULE_DECIDES ? -INFINITY : pairing_state(&columns[rule->column], value);
    const size_t at = rule_find_pairing(rule, (Pairing){leading, following});
    if (at == rule->pairing_count || rule->pairings[at].leading != leading) return false;
    if (rule->kind == RULE_DECIDES) return rule->pairings[at].following != pairing_value(value);
    return rule->pairings[at].following == following;
}

// Adds " + 2 x name" to a sum, which may still be empty.
static Status append_term(Pool *pool, const char **text, double factor, const char *name) {
    const char *sign = factor < 0 ? " - " : " + ";
    if (!**text) sign = factor < 0 ? "-" : "";
    if (!name) return pool_format(pool, text, "%s%s%.6g", *text, sign, fabs(factor));
    if (fabs(factor) == 1) return pool_format(pool, text, "%s%s%s", *text, sign, name);
    return pool_format(pool, text, "%s%s%.6g x %s", *text, sign, fabs(factor), name);
}

static Status describe_sum(Pool *pool, const char **text, const Rule *rule, const Column *columns) {
    const Column *column = &columns[rule->column];
    const char *sum = "", *relation = "equals";
    if (rule->constant != 0) TRY(append_term(pool, &sum, rule->constant, NULL));
    for (const Term *term = rule->terms; term < rule->terms + rule->term_count; term++)
        TRY(append_term(pool, &sum, term->factor, columns[term->column].name));
    if (rule->kind == RULE_AT_LEAST)
        relation = column->kind == COLUMN_DATE ? "is not before" : "is at least";
    return pool_format(pool, text, "%s %s %s", column->name, relation, sum);
}

static const char *spell(char buffer[CELL_BYTES], const Column *column, double value) {
    return isinf(value) ? "missing" : column_format(buffer, column, value);
}

static Status describe_exclusion(Pool *pool, const char **text, const Rule *rule,
                                 const Column *columns) {
    const Column *column = &columns[rule->column], *leader = &columns[rule->leader];
    const Pairing first = rule->pairings[0];
    char leading[CELL_BYTES], following[CELL_BYTES];
    const char *state;
    if (column->kind == COLUMN_CATEGORY || isinf(first.following))
        state = spell(following, column, first.following);
    else
        state = first.following == STATE_ZERO ? "0" : "a number other than 0";
    TRY(pool_format(pool, text, "%s is never %s where %s is %s", column->name, state, leader->name,
                    spell(leading, leader, first.leading)));
    if (rule->pairing_count == 1) return OK;
    return pool_format(pool, text, "%s, and %zu more of that kind", *text, rule->pairing_count - 1);
}

Status rule_describe(Pool *pool, const char **text, const Rule *rule, const Column *columns) {
    if (rule->kind == RULE_EXCLUDES) return describe_exclusion(pool, text, rule, columns);
    if (rule->kind != RULE_DECIDES) return describe_sum(pool, text, rule, columns);
    return pool_format(pool, text, "%s decides %s", columns[rule->leader].name,
                       columns[rule->column].name);
}
