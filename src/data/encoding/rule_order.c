// Finds columns that are at least another, or at least a sum of others.
#include <math.h>

#include "data/encoding/rule_finders.h"

enum {
    MOST_TERMS = 16,
    MOST_RULES_A_COLUMN = 8,
    MOST_LOWER = 32,  // columns that are tried as bounds of one, the nearest in the table first
    MOST_TRIED = 256, // and that get a closer look to be among those
};

typedef struct {
    double low, high, mean;
    size_t lowest_row, highest_row;
} Span;

static Span span_of(Rows rows, size_t column) {
    Span span = {INFINITY, -INFINITY, 0, 0, 0};
    double present = 0;
    for (size_t i = 0; i < rows.count; i++) {
        const double value = row_at(rows, i)[column];
        if (isnan(value)) continue;
        if (value < span.low) span.lowest_row = i;
        if (value > span.high) span.highest_row = i;
        span.low = fmin(span.low, value);
        span.high = fmax(span.high, value);
        span.mean += (value - span.mean) / ++present;
    }
    return span;
}

static bool is_at_least(const RuleSearch *search, size_t upper, size_t lower) {
    for (size_t i = 0; i < search->probe.count; i++)
        if (row_at(search->probe, i)[upper] < row_at(search->probe, i)[lower]) return false;
    return true;
}

// The rows of the extremes tell most pairs apart at once. Ranges that do not overlap are no rule.
// `upper_values` is the upper column of the probe. The tests are joined without branches, which
// would be mispredicted for half of all pairs.
static bool may_be_at_least(const Span *above, const double *lowest_row, const double *upper_values,
                            const Span *below, size_t lower) {
    bool fails = lowest_row[lower] > above->low;
    fails |= upper_values[below->highest_row] < below->high;
    fails |= below->high < above->low;
    fails |= below->high <= below->low;
    return !fails;
}

// The columns that are never above this one, the largest first.
static size_t list_lower(size_t *lower, const RuleSearch *search, const Span *spans,
                         size_t column) {
    const size_t width = search->all.width, farthest = max_size(column, width - 1 - column);
    const double *lowest_row = row_at(search->probe, spans[column].lowest_row);
    double values[MOST_PROBE_ROWS] = {0};
    for (size_t row = 0; row < search->probe.count; row++)
        values[row] = row_at(search->probe, row)[column];
    size_t count = 0, tried = 0;
    for (size_t step = 2; step / 2 <= farthest && count < MOST_LOWER && tried < MOST_TRIED;
         step++) {
        // Before the first column, this wraps around to beyond the last.
        const size_t other = step % 2 ? column + step / 2 : column - step / 2;
        if (other >= width ||
            !may_be_at_least(&spans[column], lowest_row, values, &spans[other], other) ||
            !columns_may_share_a_unit(&search->columns[column], &search->columns[other]))
            continue;
        tried++;
        if (!is_at_least(search, column, other)) continue;
        size_t at = count++;
        for (; at > 0 && spans[lower[at - 1]].mean < spans[other].mean; at--)
            lower[at] = lower[at - 1];
        lower[at] = other;
    }
    return count;
}

static bool newest_term_counts(const RuleSearch *search, const Rule *rule) {
    return (rule->term_count == 1 || rule_holds(search, rule, search->probe)) &&
           term_is_no_accident(search, rule, rule->term_count - 1) &&
           rule_holds(search, rule, search->all);
}

// Adds those of `others` that are never negative, for as long as the sum stays below the column.
static void extend_sum(Rule *rule, const RuleSearch *search, const Span *spans,
                       const size_t *others, size_t count) {
    if (search->columns[rule->column].kind == COLUMN_DATE || spans[rule->terms->column].low < 0)
        return;
    for (size_t i = 0; i < count && rule->term_count < MOST_TERMS; i++) {
        if (spans[others[i]].low < 0) continue;
        rule->terms[rule->term_count++] = (RuleTerm){others[i], 1};
        if (!newest_term_counts(search, rule)) rule->term_count--;
    }
}

static bool has_missing_term(const RuleSearch *search, const Rule *rule) {
    for (size_t i = 0; i < rule->term_count; i++)
        if (search->columns[rule->terms[i].column].missing_share > 0) return true;
    return false;
}

// Whether one of the rules from `first` on already keeps their column above `lower`. A rule says
// nothing where a term is missing, so a chain must also hold across its gaps.
static bool is_implied(const RuleSearch *search, size_t first, size_t lower) {
    const Rules *rules = search->rules;
    for (const Rule *rule = rules->all + first; rule < rules->all + rules->count; rule++)
        for (size_t i = 0; i < rule->term_count && !has_missing_term(search, rule); i++)
            if (is_at_least(search, rule->terms[i].column, lower)) return true;
    return false;
}

static bool is_an_equality(const RuleSearch *search, Rule rule) {
    rule.kind = RULE_LINEAR;
    return rule_holds(search, &rule, search->all);
}

// The search for sums has mostly stated it, but not for columns that lie far apart, nor for
// a total with tax, which it takes for a rounded multiple of the price.
static Status add_equality(const RuleSearch *search, Rule rule) {
    bool is_known = search->notes[rule.column].is_an_exact_sum;
    if (rule.term_count == 1) is_known |= rule.terms->column > rule.column;
    for (size_t i = 0; rule.term_count > 1 && i < rule.term_count; i++)
        is_known |= search->notes[rule.terms[i].column].is_an_exact_sum;
    rule.kind = RULE_LINEAR;
    return is_known ? OK : rules_add(search, rule);
}

// Two columns that are never equal, though unrelated rows often are, stay a step apart.
static void try_strictly(Rule *rule, const RuleSearch *search) {
    const size_t lower = rule->terms->column;
    const Rows rows = witnesses(search, rule->column, lower);
    double ties = 0;
    for (size_t i = 0; i < rows.count; i++)
        if (row_at(rows, i)[rule->column] == row_after(rows, i)[lower]) ties++;
    if (ties < search->convincing) return;
    rule->constant = column_grain(&search->columns[rule->column]);
    if (!rule_holds(search, rule, search->all)) rule->constant = 0;
}

static Status find_for_column(const RuleSearch *search, const Span *spans, size_t column) {
    size_t lower[MOST_LOWER];
    const size_t count = list_lower(lower, search, spans, column), first = search->rules->count;
    for (size_t i = 0; i < count && search->rules->count - first < MOST_RULES_A_COLUMN; i++) {
        RuleTerm terms[MOST_TERMS] = {{lower[i], 1}};
        Rule rule = {RULE_AT_LEAST, column, terms, .term_count = 1};
        rule.tolerance = rule_tolerance(&rule, search->columns, ROUNDING_OF_DOUBLES);
        if (is_implied(search, first, lower[i]) || !newest_term_counts(search, &rule)) continue;
        extend_sum(&rule, search, spans, lower + i + 1, count - i - 1);
        if (is_an_equality(search, rule)) return add_equality(search, rule);
        if (rule.term_count == 1) try_strictly(&rule, search);
        TRY(rules_add(search, rule));
        // Where another term is missing, the column must still be at least the first.
        if (rule.term_count > 1 && has_missing_term(search, &rule)) {
            rule.term_count = 1;
            TRY(rules_add(search, rule));
        }
    }
    return OK;
}

Status find_order_rules(const RuleSearch *search) {
    SCOPED_POOL(scratch);
    const size_t width = search->all.width;
    Span *spans;
    TRY(POOL_ALLOC(&scratch, &spans, width));
    for (size_t column = 0; column < width; column++)
        spans[column] = span_of(search->probe, column);
    for (size_t column = 0; column < width; column++)
        if (column_is_number(&search->columns[column]) && spans[column].low < spans[column].high)
            TRY(find_for_column(search, spans, column));
    return OK;
}
