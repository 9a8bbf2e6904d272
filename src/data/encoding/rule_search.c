#include <math.h>
#include <string.h>

#include "data/encoding/rule_finders.h"
#include "kernel/random.h"

enum {
    FEWEST_PROBE_ROWS = 512,
    PROBE_VALUES = 1 << 21,
    COMPARED_PAIRS = 128 * 128,
    SHORTEST_REACH = 4,
};

static const double ACCIDENT_RISK = 1e-3; // that a table gets any rule by luck

static bool are_fixed_in_groups(const RuleSearch *search, size_t a, size_t b) {
    return !search->notes[a].varies_in_groups && !search->notes[b].varies_in_groups;
}

Rows witnesses(const RuleSearch *search, size_t a, size_t b) {
    Rows rows = search->probe;
    if (are_fixed_in_groups(search, a, b)) rows.count = search->probed_groups;
    return rows;
}

double witness_share(const RuleSearch *search, size_t a, size_t b) {
    return (double)witnesses(search, a, b).count / (double)search->probe.count;
}

bool rule_holds(const RuleSearch *search, const Rule *rule, Rows rows) {
    for (size_t i = 0; i < rows.count; i++)
        if (rule_is_broken(rule, search->columns, row_at(rows, i))) return false;
    return true;
}

bool term_is_no_accident(const RuleSearch *search, const Rule *rule, size_t term) {
    const RuleTerm swapped = rule->terms[term];
    const Rows rows = witnesses(search, rule->column, swapped.column);
    double breaks = 0;
    for (size_t i = 0; i < rows.count && breaks < search->convincing; i++) {
        const double *row = row_at(rows, i), *other = row_after(rows, i);
        const double change = rule_term(rule, term, other) - rule_term(rule, term, row);
        if (rule_sum_is_broken(rule, row[rule->column], rule_sum(rule, row) + change)) breaks++;
    }
    return breaks >= search->convincing;
}

Status rules_add(const RuleSearch *search, Rule rule) {
    if (rule.kind == RULE_LINEAR) {
        search->notes[rule.column].is_a_sum = true;
        search->notes[rule.column].is_an_exact_sum |= rule_is_exact(&rule, search->columns);
    }
    return rules_append(search->pool, search->rules, rule);
}

// Puts the first row of each group at the front, and notes the columns that vary within one.
static Status sort_by_group(size_t *picks, RuleSearch *search, size_t count, const double *groups) {
    SCOPED_POOL(scratch);
    const double **firsts;
    TRY(POOL_ALLOC(&scratch, &firsts, search->all.count));
    search->probed_groups = 0;
    for (size_t i = 0; i < count; i++) {
        const size_t pick = picks[i];
        const double *row = row_at(search->all, pick), **first = &firsts[(size_t)groups[pick]];
        if (!*first) {
            *first = row;
            picks[i] = picks[search->probed_groups];
            picks[search->probed_groups++] = pick;
        }
        for (size_t column = 0; column < search->all.width; column++)
            if (pairing_value(row[column]) != pairing_value((*first)[column]))
                search->notes[column].varies_in_groups = true;
    }
    return OK;
}

static Status draw_probe(Pool *pool, RuleSearch *search, const double *groups) {
    const Rows all = search->all;
    const size_t most =
        max_size(FEWEST_PROBE_ROWS, min_size(MOST_PROBE_ROWS, PROBE_VALUES / all.width));
    const size_t count = min_size(all.count, most);
    size_t *picks;
    double *values;
    TRY(POOL_ALLOC(pool, &picks, count));
    TRY(POOL_ALLOC(pool, &values, count * all.width));
    for (size_t i = 0; i < count; i++)
        picks[i] = random_permuted((RandomStream){0, RANDOM_SUBSAMPLE, 0}, i, all.count);
    search->probed_groups = count;
    if (groups) TRY(sort_by_group(picks, search, count, groups));
    for (size_t i = 0; i < count; i++)
        memcpy(values + i * all.width, row_at(all, picks[i]), all.width * sizeof *values);
    search->probe = (Rows){values, count, all.width};
    return OK;
}

Status rules_find(Pool *pool, Rules *rules, const Column *columns, Rows rows,
                  const double *groups) {
    SCOPED_POOL(scratch);
    *rules = (Rules){0};
    if (rows.width < 2 || rows.count < 2) return OK;
    RuleSearch search = {pool, rules, columns, rows,
                         .reach = max_size(SHORTEST_REACH, COMPARED_PAIRS / rows.width)};
    // A rule that should break k times escapes with a probability of about e^-k.
    search.convincing = log((double)rows.width * (double)rows.width / ACCIDENT_RISK);
    TRY(POOL_ALLOC(&scratch, &search.notes, rows.width));
    TRY(draw_probe(&scratch, &search, groups));
    TRY(find_flag_rules(&search));
    TRY(find_linear_rules(&search));
    TRY(find_order_rules(&search));
    return find_pairing_rules(&search);
}
