#include "data/tables/table.h"

#include <float.h>
#include <stdlib.h>
#include <string.h>

#include "base/log.h"
#include "base/suggest.h"
#include "data/tables/column_choice.h"
#include "data/tables/compact_moments.h"
#include "data/tables/survey.h"
#include "data/tables/withhold.h"
#include "data/values/names.h"
#include "data/values/text.h"

Status table_find_column(size_t *index, const Table *table, const char *name) {
    Suggestion suggestion = {.typed = name};
    for (*index = 0; *index < table->column_count; ++*index) {
        if (strcmp(table->columns[*index].name, name) == 0) return OK;
        suggestion_consider(&suggestion, table->columns[*index].name);
    }
    // No keyboard shows whether an accent is joined to its letter.
    SCOPED_POOL(scratch);
    const char *composed;
    TRY(text_to_utf8(&scratch, &composed, name, strlen(name)));
    TRY(text_compose(&scratch, &composed));
    for (*index = 0; *index < table->column_count; ++*index)
        if (strcmp(table->columns[*index].name, composed) == 0) return OK;
    if (suggestion.nearest)
        return FAIL_USAGE("there is no column '%s'; did you mean '%s'?", name, suggestion.nearest);
    return FAIL_USAGE("there is no column '%s'; wgan_dist info lists the columns", name);
}

void table_find_precision(Table *table, size_t index, ValueType type) {
    enum { MOST_DECIMALS = 9 };
    Column *column = &table->columns[index];
    column->decimals = 0;
    column->digits = type == VALUE_FLOAT32 ? FLT_DECIMAL_DIG : DBL_DECIMAL_DIG;
    for (size_t row = 0; row < table->rows && column->decimals <= MOST_DECIMALS; row++) {
        double *value = &table->values[row * table->column_count + index];
        for (; column->decimals <= MOST_DECIMALS && !isnan(*value); column->decimals++) {
            const double rounded = column_round(column, *value);
            if (type == VALUE_FLOAT32 ? (float)rounded != (float)*value : rounded != *value)
                continue;
            *value = rounded;
            break;
        }
    }
    if (column->decimals > MOST_DECIMALS) column->decimals = FULL_PRECISION;
}

static void settle_column(Column *column, const Survey *survey, size_t rows, int choice) {
    column->low = survey->low;
    column->high = survey->high;
    column->missing_share = (double)survey->missing / (double)rows;
    if (survey->missing && !column->missing_text) column->missing_text = "";
    column->step = (double)max_size(survey->has_fractions ? 1 : survey->divisor, 1);
    if (column_holds_moments(column)) column->step /= 1000; // the survey counts milliseconds
    if (column->kind == COLUMN_REAL && !survey->has_fractions && choice != COLUMN_REAL)
        column->kind = COLUMN_INTEGER;
    if (choice == COLUMN_IDENTIFIER || choice == COLUMN_TEXT) column->kind = choice;
}

static int compare_in_any_case(const void *a, const void *b) {
    const int order = names_compare(*(const char *const *)a, *(const char *const *)b);
    return order ? order : text_compare(a, b);
}

// Male and male are probably one category, but AA and aa are two genotypes: only the user knows.
static void warn_of_twins(const Column *column) {
    const char *sorted[MAX_CATEGORIES];
    memcpy(sorted, column->categories, column->category_count * sizeof *sorted);
    qsort(sorted, column->category_count, sizeof *sorted, compare_in_any_case);
    for (size_t i = 1; i < column->category_count; i++) {
        if (names_compare(sorted[i - 1], sorted[i]) != 0) continue;
        log_warning("column '%s' has both '%s' and '%s', which count as two categories; if they "
                    "are one, spell them alike",
                    column->name, sorted[i - 1], sorted[i]);
        return;
    }
}

// Keeps `count` columns, in the order of `picks`. SIZE_MAX picks a column of missing values.
static Status pick_columns(Pool *pool, Table *table, const size_t *picks, size_t count) {
    bool changes = count != table->column_count;
    for (size_t i = 0; i < count; i++)
        changes |= picks[i] != i;
    if (!changes) return OK;
    Table picked = *table;
    picked.column_count = count;
    TRY(POOL_ALLOC(pool, &picked.columns, count));
    TRY(POOL_ALLOC(pool, &picked.values, table->rows * count));
    for (size_t i = 0; i < count; i++)
        if (picks[i] != SIZE_MAX) picked.columns[i] = table->columns[picks[i]];
    for (size_t row = 0; row < table->rows; row++)
        for (size_t i = 0; i < count; i++)
            picked.values[row * count + i] =
                picks[i] == SIZE_MAX ? NAN : table->values[row * table->column_count + picks[i]];
    *table = picked;
    return OK;
}

Status table_settle(Pool *pool, Table *table, const int *choices, const Request *request) {
    const size_t count = table->column_count;
    SCOPED_POOL(scratch);
    Survey *surveys;
    size_t *picks, kept = 0;
    TRY(POOL_ALLOC(&scratch, &picks, count));
    for (size_t i = 0; i < count; i++)
        for (size_t row = 0; choices[i] == COLUMN_INTEGER && row < table->rows; row++)
            table->values[row * count + i] = nearbyint(table->values[row * count + i]);
    table_read_compact_moments(table, choices, request);
    TRY(table_survey(&scratch, &surveys, table));
    for (size_t i = 0; i < count; i++) {
        // A separator at the end of each line makes a last column with nothing in it.
        const bool is_unnamed = !*table->columns[i].name || (!table->has_header && i + 1 == count);
        const bool is_spare = is_unnamed && surveys[i].missing == table->rows &&
                              (choices[i] == CHOICE_INFER || choices[i] == CHOICE_UNWANTED);
        if (choices[i] == CHOICE_UNWANTED && !is_spare)
            return FAIL_USAGE("it has a column '%s' that the run was not trained on; to learn it, "
                              "start a new run with --init-from and another --out",
                              table->columns[i].name);
        settle_column(&table->columns[i], &surveys[i], table->rows, choices[i]);
        if (choices[i] != CHOICE_DROP && !is_spare) picks[kept++] = i;
    }
    if (kept == 0) return FAIL("none of its columns is wanted, or has the name of one that is");
    TRY(table_withhold(pool, table, choices, surveys, request));
    for (size_t i = 0; i < count && !request->labels_of; i++)
        if (choices[i] == CHOICE_INFER && table->columns[i].kind == COLUMN_CATEGORY)
            warn_of_twins(&table->columns[i]);
    return pick_columns(pool, table, picks, kept);
}

Status table_keep_learned(Pool *pool, Table *table) {
    SCOPED_POOL(scratch);
    size_t *picks, kept = 0;
    TRY(POOL_ALLOC(&scratch, &picks, table->column_count));
    for (size_t i = 0; i < table->column_count; i++)
        if (column_is_learned(&table->columns[i])) picks[kept++] = i;
    return kept ? pick_columns(pool, table, picks, kept) : OK;
}

// Where texts were withheld, one of them may differ from a category in letter case alone.
static size_t find_category(const Column *known, const char *text, const Column *own) {
    const size_t count = known->category_count, found = names_find(known->categories, count, text);
    if (!known->withheld || found == count || strcmp(known->categories[found], text) == 0)
        return found;
    const bool has_exact = bsearch(&known->categories[found], own->categories, own->category_count,
                                   sizeof *own->categories, text_compare);
    return has_exact ? count : found;
}

static void renumber_categories(Table *table, size_t index, const Column *known) {
    const Column *column = &table->columns[index];
    double renumbered[MAX_CATEGORIES];
    for (size_t i = 0; i < column->category_count; i++) {
        const size_t found = find_category(known, column->categories[i], column);
        // What was withheld from the model's own data is missing, and it looks like anything new.
        renumbered[i] = found == known->category_count && known->withheld ? NAN : (double)found;
    }
    size_t unseen = 0;
    for (size_t row = 0; row < table->rows; row++) {
        double *value = &table->values[row * table->column_count + index];
        if (!isnan(*value)) *value = renumbered[(size_t)*value];
        if (*value == (double)known->category_count) unseen++;
    }
    if (unseen)
        log_note("%zu rows have a category in '%s' that the model or the other data does not",
                 unseen, known->name);
}

Status table_conform(Pool *pool, Table *table, const Codec *known) {
    SCOPED_POOL(scratch);
    size_t *picks;
    bool *is_taken; // names may repeat
    TRY(POOL_ALLOC(&scratch, &picks, known->value_count));
    TRY(POOL_ALLOC(&scratch, &is_taken, table->column_count));
    for (size_t i = 0; i < known->value_count; i++) {
        const Column *wanted = &known->columns[i];
        picks[i] = SIZE_MAX;
        for (size_t k = table->column_count; k-- > 0;)
            if (!is_taken[k] && strcmp(table->columns[k].name, wanted->name) == 0) picks[i] = k;
        if (picks[i] != SIZE_MAX)
            is_taken[picks[i]] = true;
        else if (column_is_learned(wanted))
            return FAIL("it lacks the column '%s' of the model or data that it goes with",
                        wanted->name);
    }
    TRY(pick_columns(pool, table, picks, known->value_count));
    for (size_t i = 0; i < known->value_count; i++) {
        const Column *wanted = &known->columns[i];
        if (column_is_learned(wanted) &&
            (wanted->kind == COLUMN_CATEGORY) != (table->columns[i].kind == COLUMN_CATEGORY))
            return FAIL("its column '%s' is not of the kind %s", wanted->name,
                        column_kind_names[wanted->kind]);
        if (wanted->kind == COLUMN_CATEGORY) renumber_categories(table, i, wanted);
        table->columns[i] = *wanted;
    }
    return OK;
}
