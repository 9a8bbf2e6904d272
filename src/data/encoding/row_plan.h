// How the features of a table's row stand for its values, so that samples keep the table's rules.
//
// Where it can, the plan makes a rule true: the networks learn a duration in place of an end, and a
// town without its country. A decoded row that still breaks a rule is moved until it does not.
#pragma once

#include "data/encoding/rule.h"

// A quantity that the networks learn. In a row that does not need it, it is drawn at random, which
// asks nothing of the generator.
typedef struct {
    Column column;
    size_t first_feature;
    double *shares; // [column_choices] of the rows' weight; an older checkpoint may lack them
} ColumnPart;

// Some shares are rounded more coarsely than their column, as tips are down to 5 cents.
typedef struct {
    double step; // 0 if none are
    enum { ROUNDED_DOWN, ROUNDED_TO_NEAREST, ROUNDED_UP } way;
} CoarseRounding;

// The remainder of a share is its rate, which is at most 1, plus this if it is rounded coarsely.
enum { COARSE_MARK = 10 };

// How one column comes about. The first of these that gives a value counts.
typedef struct {
    Rule look_up;         // the value that goes with its leader's; no pairings if it has no leader
    Rule base;            // a sum of other columns; no terms if it has no base
    ColumnPart remainder; // which is added to the base, and is missing where the base is of no use
    ColumnPart own;       // the value itself

    // A share may be of all else that is on a bill. Its base then lists the bill's other items, and
    // the bill's remainder counts too.
    bool is_share_of_bill;
    size_t bill;
    CoarseRounding coarse;

    // Flags of which at most one is set share the first one's own part, which says which.
    Rule flags; // for the first, all of them as terms
    size_t first_flag;

    enum {
        FROM_ITSELF, // or from its leader
        FROM_DIFFERENCE,
        FROM_EXACT_SUM, // the remainder is only what rounding the terms has lost
        FROM_COPY,      // it often equals the base, and is otherwise its own
        FROM_FLAGS,
        FROM_RATIO, // the remainder multiplies the base
        FROM_SHARE, // it is often one of a few percentages of the base, and otherwise its own
    } source;
    bool has_fitted_parts; // false if the own part is simply the column
} Derivation;

enum { MAX_ROW_FEATURES = 100000, MAX_ROW_WIDTH = 10000 };

typedef struct RowPlan {
    const Column *columns;
    size_t width, features;
    Rules rules;
    Derivation *derivations; // [width]
    size_t *order;           // [width], with each column after its inputs
} RowPlan;

// A plan in which every column is learned as it is.
Status row_plan_start(Pool *pool, RowPlan **plan, const Column *columns, size_t width);

// Puts the columns in order and places their features. Fails if a column depends on itself, or
// there are too many features.
Status row_plan_finish(Pool *pool, RowPlan *plan);

// The columns that one is worked out from.
size_t derivation_input_count(const RowPlan *plan, size_t column);
size_t derivation_input(const RowPlan *plan, size_t column, size_t index);

// Whether the row's leader decides the column, and if so to which value.
bool derivation_looks_up(double *value, const Derivation *derivation, const double *row);

// The sum that the column's remainder is added to, or NaN.
double derivation_base(const RowPlan *plan, size_t column, const double *row);

// What the column may be a share of in this row, or NaN.
double derivation_share_base(const RowPlan *plan, size_t column, const double *row);

// The whole percentage of that which the column is, as a fraction, or NaN.
double derivation_rate(const RowPlan *plan, size_t column, const double *row);

// The share of a base that a remainder stands for, and whether a value is that share.
double share_of(double base, double remainder, CoarseRounding coarse);
bool is_coarse_share(double value, double base, double rate, CoarseRounding coarse);

// What the parts of a column hold for one row.
typedef struct {
    bool needs_own, needs_remainder;
    double own, remainder;
} PartValues;
PartValues derivation_split(const RowPlan *plan, size_t column, const double *row);

// Fills the part's features at random, as they are distributed in the table.
enum { DRAW_NOISE = 3 };
void part_draw(float *row_features, const ColumnPart *part, const float noise[DRAW_NOISE]);

// The features of a row with each part at its median, or a common level.
void row_plan_central_features(float *features, const RowPlan *plan);

// `noise_key` chooses the noise that ties and unused parts get.
void row_encode(float *features, const RowPlan *plan, const double *row, uint64_t noise_key);

// The critic does not see what a rule settles, so this is taken from the score of a row that breaks
// one. It is far more than the critic's values differ by.
float row_penalty(const RowPlan *plan, const double *row);

// The row must already hold the values of the columns that are conditions. False if no row that
// keeps the rules and ranges could be found for those.
bool row_decode(double *row, const RowPlan *plan, const float *features);
