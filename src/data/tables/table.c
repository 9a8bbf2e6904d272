#include "data/tables/table.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/log.h"
#include "base/suggest.h"
#include "data/tables/column_choice.h"
#include "data/tables/survey.h"
#include "data/values/names.h"

enum { FEW_DISTINCT = 20, FEW_ROWS = 10, MOST_YEARS = 300 };

Status table_find_column(size_t *index, const Table *table, const char *name) {
    Suggestion suggestion = {.typed = name};
    for (*index = 0; *index < table->column_count; ++*index) {
        if (strcmp(table->columns[*index].name, name) == 0) return OK;
        suggestion_consider(&suggestion, table->columns[*index].name);
    }
    if (suggestion.nearest)
        return FAIL_USAGE("there is no column '%s'; did you mean '%s'?", name, suggestion.nearest);
    return FAIL_USAGE("there is no column '%s'; wgan_dist info lists the columns", name);
}

// Such as id, customer_id and PassengerId, or what pandas and R call an index.
static bool is_identifier_name(const char *name) {
    static const char *const names[] = {"",      "id",     "idx",        "index",
                                        "uuid",  "ssn",    "unnamed: 0", "name",
                                        "email", "e-mail", "phone",      "address"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (strcasecmp(name, names[i]) == 0) return true;
    const size_t length = strlen(name);
    if (length < 3 || strcasecmp(name + length - 2, "id") != 0) return false;
    const unsigned char before = name[length - 3];
    return !isalpha(before) || (islower(before) && name[length - 2] == 'I');
}

bool table_looks_like_identifiers(const char *name, size_t distinct, size_t present, bool is_text) {
    const bool is_named = is_identifier_name(name);
    if (!is_text && !is_named) return false;
    if (distinct > MAX_CATEGORIES || (distinct == present && present >= FEW_ROWS)) return true;
    return distinct > FEW_DISTINCT && distinct * (is_named ? 10 : 2) > present;
}

void table_find_precision(Table *table, size_t index, ValueType type) {
    enum { MOST_DECIMALS = 9 };
    Column *column = &table->columns[index];
    column->decimals = 0;
    column->digits = type == VALUE_FLOAT32 ? 9 : 17;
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

static bool numbers_are_identifiers(const Table *table, size_t index, const Survey *survey) {
    Column column = table->columns[index];
    const bool counts_rows = !survey->skips && table->rows >= FEW_ROWS && table->column_count > 1;
    if (counts_rows && (column.low == 0 || column.low == 1 || table->rows > MOST_YEARS))
        return true;
    if (!is_identifier_name(column.name)) return false;
    SCOPED_POOL(scratch);
    if (column_fit_as_classes(&scratch, &column, table->values + index, table->rows,
                              table->column_count) != OK)
        return true;
    return table_looks_like_identifiers(column.name, column.level_count,
                                        table->rows - survey->missing, false);
}

static void settle_column(Table *table, size_t index, const Survey *survey, int choice) {
    Column *column = &table->columns[index];
    column->low = survey->low;
    column->high = survey->high;
    column->missing_share = (double)survey->missing / (double)table->rows;
    if (survey->missing && !column->missing_text) column->missing_text = "";
    column->step = (double)max_size(survey->has_fractions ? 1 : survey->divisor, 1);
    if (column->kind == COLUMN_DATE) column->step /= 1000;
    if (column->kind == COLUMN_REAL && !survey->has_fractions && choice != COLUMN_REAL)
        column->kind = COLUMN_INTEGER;
    if (column->kind == COLUMN_INTEGER && choice == CHOICE_INFER &&
        numbers_are_identifiers(table, index, survey))
        column->kind = COLUMN_IDENTIFIER;
    if (choice == COLUMN_IDENTIFIER || choice == COLUMN_TEXT) column->kind = choice;
    if (column_is_learned(column)) return;
    *column = (Column){column->name, column->kind, .low = NAN, .high = NAN, .condition = -1};
    for (size_t row = 0; row < table->rows; row++)
        table->values[row * table->column_count + index] = NAN;
}

// Keeps `count` columns, in the order of `picks`. SIZE_MAX picks a column of missing values.
static Status pick_columns(Pool *pool, Table *table, const size_t *picks, size_t count) {
    bool changes = count != table->column_count;
    for (size_t i = 0; i < count; i++)
        changes |= picks[i] != i;
    if (!changes) return OK;
    Table picked = {.column_count = count, .rows = table->rows, .has_header = table->has_header};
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

Status table_settle(Pool *pool, Table *table, const int *choices) {
    const size_t count = table->column_count;
    SCOPED_POOL(scratch);
    Survey *surveys;
    size_t *picks, kept = 0;
    TRY(POOL_ALLOC(&scratch, &picks, count));
    for (size_t i = 0; i < count; i++)
        for (size_t row = 0; choices[i] == COLUMN_INTEGER && row < table->rows; row++)
            table->values[row * count + i] = nearbyint(table->values[row * count + i]);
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
        settle_column(table, i, &surveys[i], choices[i]);
        if (choices[i] != CHOICE_DROP && !is_spare) picks[kept++] = i;
    }
    if (kept == 0) return FAIL("none of its columns is wanted, or has the name of one that is");
    return pick_columns(pool, table, picks, kept);
}

static void renumber_categories(Table *table, size_t index, const Column *known) {
    const Column *column = &table->columns[index];
    double renumbered[MAX_CATEGORIES];
    for (size_t i = 0; i < column->category_count; i++)
        renumbered[i] =
            (double)names_find(known->categories, known->category_count, column->categories[i]);
    size_t unseen = 0;
    for (size_t row = 0; row < table->rows; row++) {
        double *value = &table->values[row * table->column_count + index];
        if (!isnan(*value)) *value = renumbered[(size_t)*value];
        unseen += *value == (double)known->category_count;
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
