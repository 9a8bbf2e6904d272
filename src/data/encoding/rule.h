// Something that is true of every row of a table. rule_search.h finds such rules.
#pragma once

#include "base/numbers.h"
#include "data/encoding/column.h"

typedef struct {
    const double *values; // [count x width]
    size_t count, width;
} Rows;

static inline const double *row_at(Rows rows, size_t index) {
    return rows.values + index * rows.width;
}

typedef enum {
    RULE_AT_LEAST, // column >= the sum of the terms: an end is after its start
    RULE_LINEAR,   // column = constant + the sum of the terms: equal columns, totals
    RULE_DECIDES,  // each value of the leader goes with one value of the column
    RULE_EXCLUDES, // some values of the leader never go with some states of the column
    RULE_ONE_OF,   // of the flags that are its terms, at most one is set, and at least `constant`
} RuleKind;

typedef struct {
    size_t column;
    double factor;
} RuleTerm;

// The state of a choice is its value. Any other number has only these two, and missing.
enum { STATE_ZERO, STATE_NOT_ZERO };

// Missing is INFINITY here, which no table holds, so that it sorts and equals itself.
typedef struct {
    double leading;
    double following; // a value for RULE_DECIDES, and a state for RULE_EXCLUDES
} Pairing;

typedef struct {
    RuleKind kind;
    size_t column;

    // RULE_AT_LEAST and RULE_LINEAR, which say nothing about a row that lacks one of the values.
    RuleTerm *terms;
    size_t term_count;
    double constant, tolerance;

    // RULE_DECIDES and RULE_EXCLUDES, which say nothing about other values of the leader.
    size_t leader;
    Pairing *pairings; // in rising order
    size_t pairing_count;

    bool skips_missing;  // a missing term counts as 0
    bool leads_by_state; // the leader is a number of which only the state counts
    bool is_approximate; // rare numbers among the pairings have been replaced
} Rule;

typedef struct {
    Rule *all;
    size_t count, capacity;
} Rules;

static inline bool rule_has_leader(const Rule *rule) {
    return rule->kind == RULE_DECIDES || rule->kind == RULE_EXCLUDES;
}

// A flag holds 0 or 1, or one of two categories such as no and yes, of which the later is set.
static inline bool flag_is_set(double value) {
    return value == 1;
}

// A category, or a fitted column of numbers that has only levels.
static inline bool column_is_choice(const Column *column) {
    return column->kind == COLUMN_CATEGORY || (column->level_count && !column->knot_count);
}

// Copies the rule with its terms and pairings.
Status rules_append(Pool *pool, Rules *rules, Rule rule);

bool pairing_comes_before(Pairing a, Pairing b);
double pairing_value(double value);
double pairing_state(const Column *column, double value);

// The row's value or state of the leader, as the pairings spell it.
double rule_leading(const Rule *rule, const double *row);

// Where the pairing is among the rule's, or where it would be put.
size_t rule_find_pairing(const Rule *rule, Pairing pairing);

typedef enum {
    ROUNDING_OF_DOUBLES,
    ROUNDING_OF_DECIMALS, // each column is also rounded to its last decimal
    ROUNDING_OF_DIGITS,   // and to its significant digits, or to those of a float
} Rounding;

// How far rounding can take a column from the sum of the rule's terms.
double rule_tolerance(const Rule *rule, const Column *columns, Rounding rounding);

// Whether a sum holds without any rounding to decimals.
bool rule_is_exact(const Rule *rule, const Column *columns);

// One term's part of the sum, and the constant plus all of them.
double rule_term(const Rule *rule, size_t term, const double *row);
double rule_sum(const Rule *rule, const double *row);

// Whether a value of the column is at odds with that sum.
bool rule_sum_is_broken(const Rule *rule, double value, double sum);

bool rule_is_broken(const Rule *rule, const Column *columns, const double *row);

size_t rules_count_broken(const Rules *rules, const Column *columns, const double *row);

// Such as "fare + tip".
Status rule_spell_sum(Pool *pool, const char **sum, const Rule *rule, const Column *columns);

// Such as "total is at least fare + tip".
Status rule_describe(Pool *pool, const char **text, const Rule *rule, const Column *columns);
