#include "data/tables/withhold.h"

#include <string.h>

#include "data/encoding/column_fit.h"
#include "data/tables/column_choice.h"
#include "data/tables/groups.h"
#include "data/tables/header_meaning.h"
#include "data/tables/identifiers.h"
#include "data/tables/rare_text.h"
#include "data/values/names.h"

enum {
    FEW_DISTINCT = 20,
    FEW_ROWS = 10,
    ROWS_PER_KEY = 10, // a key to who knows what, with fewer rows than this, names its rows
    ROWS_PER_CATEGORY = 2,
    UNIQUE_PERCENT = 95,
    JUDGED_RUNS = 50,
    ROWS_PER_RUN = 20,
    LEAST_LONG_KEY = 1000000,
};

static const char too_many[] = "too many different values";

static void withhold(Column *column, ColumnKind kind, const char *what) {
    column->kind = kind;
    column->withheld = what;
}

// Whether `distinct` values in `present` rows are too many to be categories.
static bool are_too_many(size_t distinct, size_t present, size_t rows_per_value) {
    if (distinct > MAX_CATEGORIES || (distinct == present && present >= FEW_ROWS)) return true;
    return distinct > FEW_DISTINCT && distinct * rows_per_value > present;
}

static size_t rows_per_value(HeaderMeaning meaning) {
    const bool is_key = meaning.subject == HEADER_ROW_INDEX || meaning.subject == HEADER_OTHER_ID;
    return is_key ? ROWS_PER_KEY : ROWS_PER_CATEGORY;
}

static void judge_texts(Column *column, const char *header, size_t present, bool is_label) {
    const char *personal = identifiers_in_texts(header, column->categories, column->category_count);
    if (personal) {
        withhold(column, COLUMN_IDENTIFIER, personal);
        return;
    }
    const size_t per_value = rows_per_value(header_meaning(header));
    const bool has_overflowed = column->kind != COLUMN_CATEGORY;
    if (!has_overflowed && (is_label || !are_too_many(column->category_count, present, per_value)))
        return;
    size_t phrases = 0;
    for (size_t i = 0; i < column->category_count; i++)
        if (strchr(column->categories[i], ' ')) phrases++;
    if (2 * phrases > column->category_count)
        withhold(column, COLUMN_TEXT, "free text");
    else
        withhold(column, COLUMN_IDENTIFIER, too_many);
}

// Looks at runs of rows from all through the table, since those of one person often lie together.
static const char *find_personal_numbers(const Table *table, size_t index, const char *header) {
    double values[JUDGED_RUNS * ROWS_PER_RUN];
    WholeNumbers numbers = {.values = values};
    for (size_t run = 0; run < JUDGED_RUNS; run++) {
        const Range rows = range_part(table->rows, run, JUDGED_RUNS);
        const size_t full = numbers.rows + ROWS_PER_RUN;
        for (size_t row = rows.first; row < range_end(rows) && numbers.rows < full; row++) {
            const double value = table->values[row * table->column_count + index];
            if (!isnan(value)) values[numbers.rows++] = value;
        }
    }
    values_sort(values, numbers.rows);
    for (size_t i = 0; i < numbers.rows; i++)
        if (i == 0 || values[i] != values[i - 1]) values[numbers.count++] = values[i];
    return identifiers_in_numbers(header, numbers);
}

// Days, ages and wavelengths also rise one by one, so the header has to say it. Without one, only a
// first column from 0 or 1 counts.
static bool counts_rows(const Table *table, size_t index, const char *header,
                        const Survey *survey) {
    if (survey->skips || survey->missing || table->rows < FEW_ROWS || table->column_count == 1)
        return false;
    if (table->has_header) return header_names_counter(header);
    return index == 0 && (survey->low == 0 || survey->low == 1);
}

// More than MAX_CATEGORIES stands for any greater number.
static size_t count_distinct(const Table *table, size_t index) {
    SCOPED_POOL(scratch);
    Column column = table->columns[index];
    const Status status = column_fit_as_classes(&scratch, &column, table->values + index,
                                                table->rows, table->column_count);
    if (status != OK) return MAX_CATEGORIES + 1;
    return column.missing_share > 0 ? column.level_count - 1 : column.level_count;
}

static void judge_numbers(Table *table, size_t index, const char *header, const Survey *survey,
                          bool is_label) {
    Column *column = &table->columns[index];
    const HeaderMeaning meaning = header_meaning(header);
    const bool is_key = meaning.ends_in_id || meaning.subject == HEADER_ROW_INDEX;
    // Labels may well rise one by one.
    if (counts_rows(table, index, header, survey) && (is_key || !is_label)) {
        withhold(column, COLUMN_IDENTIFIER, "row numbers");
        return;
    }
    if (meaning.subject == HEADER_NEUTRAL && survey->high < LEAST_LONG_KEY) return;
    const char *personal = find_personal_numbers(table, index, header);
    if (personal) {
        withhold(column, COLUMN_IDENTIFIER, personal);
        return;
    }
    if (!is_key && meaning.subject != HEADER_THING_KEY) return;
    const size_t distinct = count_distinct(table, index), present = table->rows - survey->missing;
    if (!are_too_many(distinct, present, rows_per_value(meaning)))
        column->is_key = meaning.subject == HEADER_THING_KEY;
    else if (is_key)
        withhold(column, COLUMN_IDENTIFIER, too_many);
}

// A lone dataset of labels has no header but its own name.
static const char *header_of(const Table *table, size_t index, const Request *request) {
    const char *dataset = request->location.inner, *name = table->columns[index].name;
    if (!dataset || table->column_count > 1 || strcmp(name, "label") != 0) return name;
    const char *slash = strrchr(dataset, '/');
    return slash ? slash + 1 : dataset;
}

// What the user has chosen stands, and so does what a model has been conditioned on.
static bool is_open_to_judge(const Table *table, size_t index, const int *choices,
                             const Request *request) {
    const Condition *known = request->labels_of;
    if (choices[index] != CHOICE_INFER) return false;
    if (!known) return true;
    const size_t width = condition_value_count(known);
    return table->column_count > width &&
           names_find(known->names, width, table->columns[index].name) == width;
}

// --group decides. Else, of the identifiers that repeat, it takes the one whose header is most
// surely a person's, and then the one with the most groups: patients, and not their doctors.
static Status find_groups(Pool *pool, Table *table, const int *choices, const Request *request) {
    for (size_t i = 0; i < table->column_count; i++)
        if (column_names_groups(request, table->columns[i].name))
            return groups_number(pool, &table->groups, table, i);
    SCOPED_POOL(scratch);
    Groups best = {0};
    bool best_is_personal = false;
    for (size_t i = 0; i < table->column_count; i++) {
        const Column *column = &table->columns[i];
        if (column->kind != COLUMN_IDENTIFIER &&
            !column_choice_reads_keys(choices[i], column->name))
            continue;
        const HeaderMeaning meaning = header_meaning(column->name);
        const bool is_personal =
            meaning.subject != HEADER_THING_KEY && meaning.subject != HEADER_OTHER_ID;
        Groups groups;
        TRY(groups_find(&scratch, &groups, table, i));
        const bool is_better = is_personal == best_is_personal ? groups.count > best.count
                                                               : is_personal || !best.count;
        if (!groups.count || !is_better) continue;
        best = groups;
        best_is_personal = is_personal;
    }
    if (!best.count) return OK;
    table->groups.count = best.count;
    TRY(POOL_ALLOC(pool, &table->groups.of_row, table->rows));
    memcpy(table->groups.of_row, best.of_row, table->rows * sizeof *best.of_row);
    return OK;
}

// A text that each person has one of, and hardly any two share, is another identifier.
static Status judge_by_groups(Table *table, size_t index) {
    enum { LEAST_PERCENT = 90 };
    Column *column = &table->columns[index];
    const HeaderSubject subject = header_meaning(column->name).subject;
    if (table->groups.count < FEW_ROWS || subject == HEADER_THING || subject == HEADER_THING_KEY ||
        100 * column->category_count < LEAST_PERCENT * table->groups.count)
        return OK;
    bool is_fixed;
    TRY(table_is_fixed_in_groups(&is_fixed, table, index));
    if (is_fixed) withhold(column, COLUMN_IDENTIFIER, "a different value for each person");
    return OK;
}

// Row numbers stand only for what names its rows or people. Other text is left empty.
static bool is_identifier(const Table *table, size_t index, const char *header, size_t present) {
    const Column *column = &table->columns[index];
    const HeaderMeaning meaning = header_meaning(header);
    if (meaning.subject != HEADER_NEUTRAL) return true;
    if (2 * present < table->rows) return false;
    // The first texts have the numbers from 0 on, so those that come again show here.
    size_t listed_rows = 0;
    for (size_t row = 0; row < table->rows; row++)
        if (table->values[row * table->column_count + index] >= 0) listed_rows++;
    return 100 * column->category_count >= UNIQUE_PERCENT * listed_rows;
}

// An identifier that few rows have stays as sparse in samples.
static void erase_column(Table *table, size_t index) {
    Column *column = &table->columns[index];
    const Column read = *column;
    *column =
        (Column){column->name, column->kind,       .withheld = column->withheld, .low = NAN,
                 .high = NAN,  .sampled_low = NAN, .sampled_high = NAN,          .condition = -1};
    if (column->kind == COLUMN_IDENTIFIER) {
        column->missing_share = read.missing_share;
        column->missing_text = read.missing_text;
    }
    for (size_t row = 0; row < table->rows; row++)
        table->values[row * table->column_count + index] = NAN;
}

Status table_withhold(Pool *pool, Table *table, const int *choices, const Survey *surveys,
                      const Request *request) {
    for (size_t i = 0; i < table->column_count; i++) {
        Column *column = &table->columns[i];
        const char *header = header_of(table, i, request);
        if (!is_open_to_judge(table, i, choices, request)) continue;
        if (column->categories)
            judge_texts(column, header, table->rows - surveys[i].missing, request->is_labels);
        else if (column->kind == COLUMN_INTEGER)
            judge_numbers(table, i, header, &surveys[i], request->is_labels);
    }
    TRY(find_groups(pool, table, choices, request));
    for (size_t i = 0; i < table->column_count; i++) {
        Column *column = &table->columns[i];
        const bool is_open = is_open_to_judge(table, i, choices, request);
        if (is_open && column->kind == COLUMN_CATEGORY) TRY(judge_by_groups(table, i));
        if (is_open && column->kind == COLUMN_CATEGORY)
            TRY(table_withhold_rare_text(table, i, request->is_labels));
        if (column->withheld == too_many && !is_identifier(table, i, header_of(table, i, request),
                                                           table->rows - surveys[i].missing))
            column->kind = COLUMN_TEXT;
        if (!column_is_learned(column)) erase_column(table, i);
    }
    return OK;
}
