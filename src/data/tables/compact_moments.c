// Samples write them in the same way, so numbers that only happen to fit come to no harm.
#include "data/tables/compact_moments.h"

#include <math.h>

#include "data/tables/column_choice.h"
#include "data/tables/header_meaning.h"

enum {
    // Other numbers would not fill so many hours and minutes without ever ending in 60 to 99.
    LEAST_HOURS = 6,
    LEAST_MINUTES = 30,
};

// Databases write these for a date that is not known.
static const char *unknown_date(double number) {
    if (number == 0) return "0";
    return number == 99999999 ? "99999999" : NULL;
}

static bool holds_dates(const Table *table, size_t index) {
    CellMoment date;
    MomentForm form = FORM_FULL;
    for (size_t row = 0; row < table->rows; row++) {
        const double value = table->values[row * table->column_count + index];
        if (isnan(value) || unknown_date(value)) continue;
        if (!moment_from_compact_date(&date, value)) return false;
        if (form != FORM_FULL && date.form != form) return false;
        form = date.form;
    }
    return form != FORM_FULL;
}

static bool holds_times(const Table *table, size_t index, bool is_chosen) {
    uint64_t hours = 0, minutes = 0;
    for (size_t row = 0; row < table->rows; row++) {
        const double value = table->values[row * table->column_count + index];
        CellMoment time;
        if (isnan(value)) continue;
        if (!moment_from_compact_time(&time, value)) return false;
        hours |= 1ull << (int)value / 100;
        minutes |= 1ull << (int)value % 100;
    }
    return is_chosen || (__builtin_popcountll(hours) >= LEAST_HOURS &&
                         __builtin_popcountll(minutes) >= LEAST_MINUTES);
}

static void convert(Table *table, size_t index, ColumnKind kind) {
    Column *column = &table->columns[index];
    column->kind = kind;
    for (size_t row = 0; row < table->rows; row++) {
        double *value = &table->values[row * table->column_count + index];
        CellMoment moment;
        if (kind == COLUMN_DATE ? moment_from_compact_date(&moment, *value)
                                : moment_from_compact_time(&moment, *value)) {
            column->form = moment.form;
            *value = moment.seconds;
        } else if (!isnan(*value)) {
            if (!column->missing_text) column->missing_text = unknown_date(*value);
            *value = NAN;
        }
    }
}

static bool may_be_inferred(const Column *column, const Request *request) {
    if (request->is_labels || column->prefix || column->suffix) return false;
    const HeaderMeaning meaning = header_meaning(column->name);
    const bool is_key = meaning.ends_in_id || meaning.subject == HEADER_THING_KEY;
    return !header_is_about_people(meaning) && (!is_key || meaning.names_amount);
}

void table_read_compact_moments(Table *table, const int *choices, const Request *request) {
    for (size_t i = 0; i < table->column_count; i++) {
        if (table->columns[i].kind != COLUMN_REAL) continue;
        const bool is_open = choices[i] == CHOICE_INFER;
        ColumnKind kind = COLUMN_REAL;
        if ((is_open || choices[i] == COLUMN_DATE) && holds_dates(table, i))
            kind = COLUMN_DATE;
        else if ((is_open || choices[i] == COLUMN_TIME) && holds_times(table, i, !is_open))
            kind = COLUMN_TIME;
        if (kind != COLUMN_REAL && (!is_open || may_be_inferred(&table->columns[i], request)))
            convert(table, i, kind);
    }
}
