#include "data/encoding/rule.h"

#include <float.h>
#include <math.h>

#include "data/encoding/column_units.h"

Status rules_append(Pool *pool, Rules *rules, Rule rule) {
    TRY(POOL_GROW(pool, &rules->all, &rules->capacity, rules->count + 1));
    Rule *kept = &rules->all[rules->count++];
    *kept = rule;
    TRY(POOL_ALLOC(pool, &kept->terms, rule.term_count));
    TRY(POOL_ALLOC(pool, &kept->pairings, rule.pairing_count));
    for (size_t i = 0; i < rule.term_count; i++)
        kept->terms[i] = rule.terms[i];
    for (size_t i = 0; i < rule.pairing_count; i++)
        kept->pairings[i] = rule.pairings[i];
    return OK;
}

double pairing_value(double value) {
    return isnan(value) ? INFINITY : value;
}

static double number_state(double value) {
    if (isnan(value)) return pairing_value(value);
    return value == 0 ? STATE_ZERO : STATE_NOT_ZERO;
}

double pairing_state(const Column *column, double value) {
    return column_is_choice(column) ? pairing_value(value) : number_state(value);
}

double rule_leading(const Rule *rule, const double *row) {
    const double value = row[rule->leader];
    return rule->leads_by_state ? number_state(value) : pairing_value(value);
}

bool pairing_comes_before(Pairing a, Pairing b) {
    return a.leading != b.leading ? a.leading < b.leading : a.following < b.following;
}

size_t rule_find_pairing(const Rule *rule, Pairing pairing) {
    size_t first = 0, end = rule->pairing_count;
    while (first < end) {
        const size_t middle = (first + end) / 2;
        if (pairing_comes_before(rule->pairings[middle], pairing))
            first = middle + 1;
        else
            end = middle;
    }
    return first;
}

// The size of the range is rounded up to a power of ten, since tolerances go into checkpoints.
static double rounding_of(const Column *column, Rounding rounding) {
    enum { FEWEST_FLOAT_DIGITS = 6 };
    const double of_doubles = 1e-14; // with room for the errors of a long sum
    const double size = pow(10, ceil(log10(fmax(fabs(column->low), fabs(column->high)))));
    double error = isfinite(size) ? of_doubles * size : 0;
    if (rounding >= ROUNDING_OF_DECIMALS) error += column_grain(column) / 2;
    if (rounding == ROUNDING_OF_DIGITS && column->kind == COLUMN_REAL && isfinite(size) &&
        column->digits >= FEWEST_FLOAT_DIGITS)
        error += size * fmax(pow(10, -column->digits) / 2, FLT_EPSILON);
    return error;
}

double rule_tolerance(const Rule *rule, const Column *columns, Rounding rounding) {
    double tolerance = rounding_of(&columns[rule->column], rounding);
    for (const RuleTerm *term = rule->terms; term < rule->terms + rule->term_count; term++)
        tolerance += fabs(term->factor) * rounding_of(&columns[term->column], rounding);
    return tolerance;
}

bool rule_is_exact(const Rule *rule, const Column *columns) {
    return rule->tolerance <= rule_tolerance(rule, columns, ROUNDING_OF_DOUBLES);
}

double rule_term(const Rule *rule, size_t term, const double *row) {
    const double value = row[rule->terms[term].column];
    return rule->skips_missing && isnan(value) ? 0 : rule->terms[term].factor * value;
}

double rule_sum(const Rule *rule, const double *row) {
    double sum = rule->constant;
    for (size_t term = 0; term < rule->term_count; term++)
        sum += rule_term(rule, term, row);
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

size_t rules_count_broken(const Rules *rules, const Column *columns, const double *row) {
    size_t broken = 0;
    for (size_t i = 0; i < rules->count; i++)
        if (rule_is_broken(&rules->all[i], columns, row)) broken++;
    return broken;
}

// Adds " + 2 x name" to a sum, which may still be empty.
static Status append_term(Pool *pool, const char **text, double factor, const char *name) {
    const char *sign = factor < 0 ? " - " : " + ";
    if (!**text) sign = factor < 0 ? "-" : "";
    if (!name) return pool_format(pool, text, "%s%s%.10g", *text, sign, fabs(factor));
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
    if (rule->kind == RULE_AT_LEAST && rule->term_count == 1 && rule->terms->factor == 1 &&
        rule->constant > 0 && rule->constant == column_grain(column))
        return pool_format(pool, text, "%s is %s %s", column->name,
                           column->kind == COLUMN_DATE ? "after" : "more than",
                           columns[rule->terms->column].name);
    TRY(rule_spell_sum(pool, &sum, rule, columns));
    if (rule->kind == RULE_AT_LEAST)
        relation = column->kind == COLUMN_DATE ? "is not before" : "is at least";
    return pool_format(pool, text, "%s %s %s", column->name, relation, sum);
}

static const char *spell(char buffer[CELL_BYTES], const Column *column, double value) {
    return isinf(value) ? "missing" : column_format(buffer, column, value);
}

static const char *spell_state(char buffer[CELL_BYTES], const Column *column, double state) {
    if (column_is_choice(column) || isinf(state)) return spell(buffer, column, state);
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
