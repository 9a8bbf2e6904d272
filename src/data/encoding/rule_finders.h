// What the finders of each kind of rule share. Private to the rule_*.c files.
#pragma once

#include "data/encoding/column_units.h"
#include "data/encoding/rule_search.h"

enum { MOST_PROBE_ROWS = 8192 };

// What the finders know about a column.
typedef struct {
    size_t flag_group; // 0, or a number that it shares with the other flags of its group
    bool is_a_sum;     // of other columns, by a rule that has been found
    bool is_an_exact_sum;
    bool varies_in_groups;
} ColumnNotes;

typedef struct {
    Pool *pool; // for the rules
    Rules *rules;
    const Column *columns;
    Rows all;
    Rows probe; // some of them in random order, on which rules are proposed
    size_t
        probed_groups;  // the probe starts with a row of each, and without groups that is all of it
    ColumnNotes *notes; // [width]
    size_t reach;       // how many places apart two columns may be for a costly comparison
    // A rule that chance would have broken this often does not hold by luck, among all that are
    // tried.
    double convincing;
} RuleSearch;

// The row that stands in for an unrelated one.
static inline const double *row_after(Rows rows, size_t index) {
    return row_at(rows, (index + 1) % rows.count);
}

// The rows of the probe that each say something new about two columns, and their share. Where each
// person has one value of both, more rows of a person prove nothing.
Rows witnesses(const RuleSearch *search, size_t a, size_t b);
double witness_share(const RuleSearch *search, size_t a, size_t b);

bool rule_holds(const RuleSearch *search, const Rule *rule, Rows rows);

// For a rule with terms: whether it would often break if this one came from another row.
bool term_is_no_accident(const RuleSearch *search, const Rule *rule, size_t term);

Status rules_add(const RuleSearch *search, Rule rule);

Status find_flag_rules(const RuleSearch *search);
Status find_linear_rules(const RuleSearch *search);
Status find_order_rules(const RuleSearch *search);
Status find_pairing_rules(const RuleSearch *search);
