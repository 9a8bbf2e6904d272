#include <math.h>
#include <string.h>

#include "data/encoding/rule_finders.h"
#include "kernel/random.h"

enum {
    MOST_PROBE_ROWS = 8192,
    FEWEST_PROBE_ROWS = 256,
    PROBE_VALUES = 1 << 20,
    COMPARED_PAIRS = 128 * 128,
    SHORTEST_REACH = 4,
};

static const double ACCIDENT_RISK = 1e-3; // that a table gets any rule by luck

Range columns_within_reach(const RuleSearch *search, size_t column) {
    const size_t first = column - min_size(column, search->reach);
    return (Range){first, min_size(column + search->reach + 1, search->all.width) - first};
}

bool rule_holds(const RuleSearch *search, const Rule *rule, Rows rows) {
    for (size_t i = 0; i < rows.count; i++)
        if (rule_is_broken(rule, search->columns, row_at(rows, i))) return false;
    return true;
}

bool term_is_no_accident(const RuleSearch *search, const Rule *rule, size_t term) {
    const RuleTerm swapped = rule->terms[term];
    double breaks = 0;
    for (size_t i = 0; i < search->probe.count && breaks < search->convincing; i++) {
        const double *row = row_at(search->probe, i), *other = row_after(search->probe, i);
        const double change = swapped.factor * (other[swapped.column] - row[swapped.column]);
        if (rule_sum_is_broken(rule, row[rule->column], rule_sum(rule, row) + change)) breaks++;
    }
    return breaks >= search->convincing;
}

Status rules_add(const RuleSearch *search, Rule rule) {
    Rules *rules = search->rules;
    TRY(POOL_GROW(search->pool, &rules->all, &rules->capacity, rules->count + 1));
    Rule *kept = &rules->all[rules->count++];
    *kept = rule;
    TRY(POOL_ALLOC(search->pool, &kept->terms, rule.term_count));
    TRY(POOL_ALLOC(search->pool, &kept->pairings, rule.pairing_count));
    for (size_t i = 0; i < rule.term_count; i++)
        kept->terms[i] = rule.terms[i];
    for (size_t i = 0; i < rule.pairing_count; i++)
        kept->pairings[i] = rule.pairings[i];
    return OK;
}

static Status draw_probe(Pool *pool, Rows *probe, Rows all) {
    const size_t most =
        max_size(FEWEST_PROBE_ROWS, min_size(MOST_PROBE_ROWS, PROBE_VALUES / all.width));
    const size_t count = min_size(all.count, most);
    double *values;
    TRY(POOL_ALLOC(pool, &values, count * all.width));
    for (size_t i = 0; i < count; i++) {
        const size_t row = random_permuted((RandomStream){0, RANDOM_SUBSAMPLE, 0}, i, all.count);
        memcpy(values + i * all.width, row_at(all, row), all.width * sizeof *values);
    }
    *probe = (Rows){values, count, all.width};
    return OK;
}

Status rules_find(Pool *pool, Rules *rules, const Column *columns, size_t column_count,
                  const double *values, size_t rows) {
    SCOPED_POOL(scratch);
    *rules = (Rules){0};
    if (column_count < 2 || rows < 2) return OK;
    RuleSearch search = {pool, rules, columns, .all = {values, rows, column_count},
                         .reach = max_size(SHORTEST_REACH, COMPARED_PAIRS / column_count)};
    // A rule that should break k times escapes with a probability of about e^-k.
    const double tried = (double)column_count * min_size(column_count, 2 * search.reach);
    search.convincing = log(tried / ACCIDENT_RISK);
    TRY(draw_probe(&scratch, &search.probe, search.all));
    TRY(find_linear_rules(&search));
    TRY(find_order_rules(&search));
    return find_pairing_rules(&search);
}
