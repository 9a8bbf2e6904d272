// One column of a table, and how its values map to features.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/pool.h"
#include "data/values/cell_moment.h"

typedef enum {
    COLUMN_REAL,
    COLUMN_INTEGER,
    COLUMN_DATE,       // seconds since 1970
    COLUMN_TIME,       // seconds of a duration, or since midnight
    COLUMN_CATEGORY,   // an index into `categories`
    COLUMN_IDENTIFIER, // not learned: its values are NaN, and written samples are numbered
    COLUMN_TEXT,       // not learned: its values are NaN, and it is left empty in written samples
    COLUMN_KIND_COUNT,
} ColumnKind;

extern const char *const column_kind_names[]; // ends with NULL

enum { MAX_CATEGORIES = 1000, FULL_PRECISION = 400, DAY_SECONDS = 86400 };
enum { MOST_PLAIN_DECIMALS = 9 }; // with more, numbers are written by their significant digits

typedef struct Heaps Heaps;
typedef struct Calendar Calendar;

typedef struct {
    const char *name;
    ColumnKind kind;
    const char **categories; // sorted
    size_t category_count;
    int decimals, digits;        // the most after the point, and the most significant ones
    double step;                 // that all integers, dates or times are multiples of
    MomentForm form;             // in which dates or times are written
    int first_year;              // of the hundred that its years of two digits stand for, or 0
    const char *prefix, *suffix; // of every number, such as $ or %, or NULL
    const char *missing_text;    // how a missing value (NaN) is spelled; NULL if none is missing
    double missing_share, low, high;
    // The range that samples keep to. A checkpoint holds it in place of the data's own extremes.
    double sampled_low, sampled_high;
    const char *withheld; // NULL, or what is kept out of samples and checkpoints, in words
    bool is_key;          // until it is fitted: its numbers name things, so each gets a level
    int condition;        // its place among the condition's values, or -1 if the generator makes it

    // The features are a one-hot choice between the levels and "some other number", then that
    // number's normal score. A choice of one and a number that never occurs are left out.
    double *levels; // categories and spikes in rising order, then NaN if any is missing
    size_t level_count;
    double *knot_values, *knot_scores; // the quantile function; a repeated value is a flat piece
    size_t knot_count;
    const Heaps *heaps;       // NULL, or where its slopes put their values
    const Calendar *calendar; // NULL, or the parts of a date, which each have a score

    // A column that another one decides, as a town does its country, has no features.
    double *follows; // NULL, or its value for each level of the leader
    size_t leader;
} Column;

static inline bool column_is_learned(const Column *column) {
    return column->kind != COLUMN_IDENTIFIER && column->kind != COLUMN_TEXT;
}

static inline bool column_holds_moments(const Column *column) {
    return column->kind == COLUMN_DATE || column->kind == COLUMN_TIME;
}

// The width of the one-hot run, which may be 0, and of all the features.
size_t column_choices(const Column *column);
size_t column_features(const Column *column);

// level_count if the value is not a level.
size_t column_find_level(const Column *column, double value);

// The same, but a number that was too rare for a level of its own counts as the nearest one.
size_t column_level_to_encode(const Column *column, double value);

// `noise` in (0, 1) spreads equal values over their share of the scores.
void column_encode(float *features, const Column *column, double value, float noise);
double column_decode(const Column *column, const float *features);

// The quantile function at a normal score, rounded. The column must have knots.
double column_quantile(const Column *column, double score);

// To the precision of the data.
double column_round(const Column *column, double value);

// A value as it is written in a table. The result may point into `buffer`.
enum { CELL_BYTES = 64 };
const char *column_format(char buffer[CELL_BYTES], const Column *column, double value);

// The reverse for a number, date or time. A date must leave no doubt about its day and month.
bool column_parse(double *value, const Column *column, const char *text);
