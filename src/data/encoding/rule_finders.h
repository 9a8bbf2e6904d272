// What the finders of each kind of rule share. Private to the rule_*.c files.
#pragma once

#include "base/numbers.h"
#include "data/encoding/column_units.h"
#include "data/encoding/rule_search.h"

static const double SUM_ROUNDING = 1e-13; // of a sum in double precision, as a share of it

typedef struct {
    const double *values; // [count x width]
    size_t count, width;
} Rows;

typedef struct {
    Pool *pool; // for the rules
    Rules *rules;
    const Column *columns;
    Rows all;
    Rows probe;   // some of them in random order, on which rules are proposed
    size_t reach; // how many places apart two compared columns may be
    // A rule that chance would have broken this often does not hold by luck, among all that are
    // tried.
    double convincing;
} RuleSearch;

static inline const double *row_at(Rows rows, size_t index) {
    return rows.values + index * rows.width;
}

// The row that stands in for an unrelated one.
static inline const double *row_after(Rows rows, size_t index) {
    return row_at(rows, (index + 1) % rows.count);
}

Range columns_within_reach(const RuleSearch *search, size_t column);

bool rule_holds(const RuleSearch *search, const Rule *rule, Rows rows);

// For a rule with terms: whether it would often break if this one came from another row.
bool term_is_no_accident(const RuleSearch *search, const Rule *rule, size_t term);

// Copies the rule with its terms and pairings.
Status rules_add(const RuleSearch *search, Rule rule);

Status find_linear_rules(const RuleSearch *search);
Status find_order_rules(const RuleSearch *search);
Status find_pairing_rules(const RuleSearch *search);
