// Finds columns that are at least another, or at least a sum of others.
#include <math.h>

#include "data/encoding/rule_finders.h"

enum { MOST_TERMS = 8, MOST_RULES_A_COLUMN = 4 };

typedef struct {
    double low, high, mean;
} Span;

static Span span_of(Rows rows, size_t column) {
    Span span = {INFINITY, -INFINITY, 0};
    double present = 0;
    for (size_t i = 0; i < rows.count; i++) {
        const double value = row_at(rows, i)[column];
        if (isnan(value)) continue;
        span.low = fmin(span.low, value);
        span.high = fmax(span.high, value);
        span.mean += (value - span.mean) / ++present;
    }
    return span;
}

static bool is_at_least(const RuleSearch *search, size_t upper, size_t lower) {
    const Rule rule = {RULE_AT_LEAST, upper, &(RuleTerm){lower, 1}, .term_count = 1};
    return rule_holds(search, &rule, search->probe);
}

// The columns that are never above this one, the largest first.
static size_t list_lower(size_t *lower, const RuleSearch *search, const Span *spans,
                         size_t column) {
    const Range near = columns_within_reach(search, column);
    size_t count = 0;
    for (size_t other = near.first; other < range_end(near); other++) {
        if (other == column ||
            !columns_may_share_a_unit(&search->columns[column], &search->columns[other]) ||
            !is_at_least(search, column, other))
            continue;
        size_t at = count++;
        for (; at > 0 && spans[lower[at - 1]].mean < spans[other].mean; at--)
            lower[at] = lower[at - 1];
        lower[at] = other;
    }
    return count;
}

static bool newest_term_counts(const RuleSearch *search, const Rule *rule) {
    return rule_holds(search, rule, search->probe) &&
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

// Whether one of the rules from `first` on already keeps their column above `lower`.
static bool is_implied(const RuleSearch *search, size_t first, size_t lower) {
    const Rules *rules = search->rules;
    for (const Rule *rule = rules->all + first; rule < rules->all + rules->count; rule++)
        for (size_t i = 0; i < rule->term_count; i++)
            if (is_at_least(search, rule->terms[i].column, lower)) return true;
    return false;
}

static bool is_an_equality(const RuleSearch *search, Rule rule) {
    rule.kind = RULE_LINEAR;
    return rule_holds(search, &rule, search->all);
}

// `lower` has room for every column.
static Status find_for_column(const RuleSearch *search, const Span *spans, size_t *lower,
                              size_t column) {
    const size_t count = list_lower(lower, search, spans, column), first = search->rules->count;
    const double size = fmax(fabs(spans[column].low), fabs(spans[column].high));
    for (size_t i = 0; i < min_size(count, MOST_RULES_A_COLUMN); i++) {
        RuleTerm terms[MOST_TERMS] = {{lower[i], 1}};
        Rule rule = {RULE_AT_LEAST, column, terms, .term_count = 1,
                     .tolerance = SUM_ROUNDING * size};
        if (is_implied(search, first, lower[i]) || !newest_term_counts(search, &rule)) continue;
        extend_sum(&rule, search, spans, lower + i + 1, count - i - 1);
        if (is_an_equality(search, rule)) return OK; // which a linear rule has stated
        TRY(rules_add(search, rule));
    }
    return OK;
}

Status find_order_rules(const RuleSearch *search) {
    SCOPED_POOL(scratch);
    const size_t width = search->all.width;
    Span *spans;
    size_t *lower;
    TRY(POOL_ALLOC(&scratch, &spans, width));
    TRY(POOL_ALLOC(&scratch, &lower, width));
    for (size_t column = 0; column < width; column++)
        spans[column] = span_of(search->probe, column);
    for (size_t column = 0; column < width; column++)
        TRY(find_for_column(search, spans, lower, column));
    return OK;
}
