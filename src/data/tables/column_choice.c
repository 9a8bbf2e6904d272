#include "data/tables/column_choice.h"

#include <string.h>
#include <strings.h>

#include "data/tables/header_meaning.h"
#include "data/tables/weight_column.h"
#include "data/values/names.h"

const Column *column_known(const Request *request, const char *name) {
    const Codec *known = request->known;
    if (!known || !known->columns) return NULL;
    for (size_t i = 0; i < known->value_count; i++)
        if (strcmp(known->columns[i].name, name) == 0) return &known->columns[i];
    for (size_t i = known->value_count; i-- > 0;)
        if (names_compare(known->columns[i].name, name) == 0) return &known->columns[i];
    return NULL;
}

bool column_choice_reads_keys(int choice, const char *name) {
    return choice == COLUMN_IDENTIFIER ||
           (choice == CHOICE_DROP && header_is_about_people(header_meaning(name)));
}

static Status parse_choice(int *choice, const char *word) {
    static const char *const others[] = {
        [CHOICE_DAY_FIRST] = "dmy", [CHOICE_MONTH_FIRST] = "mdy", [CHOICE_DROP] = "drop"};
    for (*choice = 0; *choice <= CHOICE_DROP; ++*choice) {
        const char *name =
            *choice < COLUMN_KIND_COUNT ? column_kind_names[*choice] : others[*choice];
        if (strcasecmp(word, name) == 0) return OK;
    }
    return FAIL_USAGE("--columns has no kind '%s'; choose from real, integer, category, date, dmy, "
                      "mdy, time, identifier, text and drop",
                      word);
}

// Moves past one NAME=KIND. A name may hold commas, so an item ends at the first comma after an =.
static Status take_item(Pool *pool, const char **name, int *choice, const char **rest) {
    const char *start = *rest + strspn(*rest, " "), *first_equals = strchr(start, '=');
    if (!first_equals) return FAIL_USAGE("--columns takes NAME=KIND, not '%s'", start);
    const char *end = strchrnul(first_equals, ',');
    const char *kind = (const char *)memrchr(start, '=', end - start) + 1;
    *rest = *end ? end + 1 : end;
    while (end[-1] == ' ')
        end--;
    TRY(pool_format(pool, name, "%.*s", (int)(kind - 1 - start), start));
    TRY(pool_format(pool, &kind, "%.*s", (int)(end - kind), kind));
    return parse_choice(choice, kind);
}

// Gives what --columns says about each column, or CHOICE_INFER.
static Status read_option(int *choices, const Table *table, const Request *request) {
    const DataOptions *options = request->options;
    for (size_t i = 0; i < table->column_count; i++)
        choices[i] = CHOICE_INFER;
    if (!options->columns) return OK;
    const bool may_lack_columns =
        request->known || request->labels_of || options->columns_are_inherited;
    SCOPED_POOL(scratch);
    for (const char *rest = options->columns; *rest;) {
        const char *name;
        int choice;
        size_t index;
        TRY(take_item(&scratch, &name, &choice, &rest));
        const Status found = table_find_column(&index, table, name);
        if (found == OK)
            choices[index] = choice;
        else if (!may_lack_columns)
            return status_in(found, "--columns");
    }
    return OK;
}

static bool has_exact_name(const Table *table, const char *name) {
    for (size_t i = 0; i < table->column_count; i++)
        if (strcmp(table->columns[i].name, name) == 0) return true;
    return false;
}

// A name in another letter case, or with its accents apart, stands for a known one that the table
// lacks.
static void adopt_known_names(Table *table, const Request *request) {
    for (size_t i = 0; i < table->column_count; i++) {
        const Column *known = column_known(request, table->columns[i].name);
        if (known && strcmp(known->name, table->columns[i].name) != 0 &&
            !has_exact_name(table, known->name))
            table->columns[i].name = known->name;
    }
}

// --columns can still say in which order a date is written, and that numbers are to be rounded.
static int choice_for_known(const Column *known, int chosen) {
    if (chosen == CHOICE_DAY_FIRST || chosen == CHOICE_MONTH_FIRST || chosen == COLUMN_INTEGER)
        return chosen;
    // Other data may have fractions where the model's had none.
    return known->kind == COLUMN_INTEGER ? COLUMN_REAL : (int)known->kind;
}

// Reads the known codec's columns as it did, and drops the others.
static Status follow_known(int *choices, const Table *table, const Request *request) {
    const Codec *known = request->known;
    const size_t count = table->column_count;
    SCOPED_POOL(scratch);
    bool *is_taken; // names may repeat
    TRY(POOL_ALLOC(&scratch, &is_taken, count));
    for (size_t k = 0; k < known->value_count; k++) {
        const Column *wanted = &known->columns[k];
        size_t i = 0;
        while (i < count && (is_taken[i] || strcmp(table->columns[i].name, wanted->name) != 0))
            i++;
        if (i < count) {
            is_taken[i] = true;
            choices[i] = choice_for_known(wanted, choices[i]);
        } else if (request->options->needs_same_columns) {
            return FAIL_USAGE("it lacks the column '%s' that the run was trained on", wanted->name);
        }
    }
    for (size_t i = 0; i < count; i++) {
        if (is_taken[i] || choices[i] == CHOICE_DROP) continue;
        choices[i] = request->options->needs_same_columns ? CHOICE_UNWANTED : CHOICE_DROP;
    }
    return OK;
}

bool column_names_groups(const Request *request, const char *name) {
    return request->options->group && !request->is_labels &&
           strcmp(request->options->group, name) == 0;
}

// The column of --group is an identifier, unless --columns says how to learn it.
static Status choose_for_groups(int *choices, const Table *table, const Request *request) {
    size_t index;
    if (!request->options->group || request->is_labels) return OK;
    const Status found = table_find_column(&index, table, request->options->group);
    if (found != OK) return request->known ? OK : status_in(found, "--group");
    if (choices[index] == CHOICE_INFER || choices[index] == CHOICE_DROP)
        choices[index] = COLUMN_IDENTIFIER;
    return OK;
}

Status column_choices_find(Pool *pool, int **choices, Table *table, const Request *request) {
    adopt_known_names(table, request);
    TRY(POOL_ALLOC(pool, choices, table->column_count));
    TRY(read_option(*choices, table, request));
    TRY(choose_for_groups(*choices, table, request));
    for (size_t i = 0; request->drops && i < table->column_count; i++)
        if (request->drops[i]) (*choices)[i] = CHOICE_DROP;
    if (request->known) TRY(follow_known(*choices, table, request));
    return weight_column_choose(*choices, table, request);
}
