#include "data/tables/column_choice.h"

#include <string.h>
#include <strings.h>

#include "data/values/names.h"
#include "data/values/text.h"

const Column *column_known(const Request *request, const char *name) {
    const Codec *known = request->known;
    if (!known || !known->columns) return NULL;
    for (size_t i = 0; i < known->value_count; i++)
        if (strcmp(known->columns[i].name, name) == 0) return &known->columns[i];
    for (size_t i = known->value_count; i-- > 0;)
        if (names_compare(known->columns[i].name, name) == 0) return &known->columns[i];
    return NULL;
}

static Status parse_choice(int *choice, const char *word) {
    static const char *const others[] = {"dmy", "mdy", "drop"};
    for (*choice = 0; *choice < CHOICE_INFER; ++*choice) {
        const bool is_kind = *choice < COLUMN_KIND_COUNT;
        if (!strcasecmp(word,
                        is_kind ? column_kind_names[*choice] : others[*choice - COLUMN_KIND_COUNT]))
            return OK;
    }
    return FAIL_USAGE("--columns has no kind '%s'; choose from real, integer, category, date, dmy, "
                      "mdy, identifier, text and drop",
                      word);
}

static Status apply_option(int *choices, const Table *table, const Request *request) {
    SCOPED_POOL(scratch);
    char **items;
    size_t count, index;
    TRY(text_split(&scratch, &items, &count, request->options->columns));
    for (size_t i = 0; i < count; i++) {
        char *equals = strrchr(items[i], '=');
        int choice;
        if (!equals) return FAIL_USAGE("--columns takes NAME=KIND, not '%s'", items[i]);
        *equals = '\0';
        TRY(parse_choice(&choice, equals + 1));
        const Status found = table_find_column(&index, table, items[i]);
        if (!request->known) TRY(status_in(found, "--columns"));
        const bool refines_known =
            choice == CHOICE_DAY_FIRST || choice == CHOICE_MONTH_FIRST || choice == COLUMN_INTEGER;
        if (found == OK && (!request->known || refines_known)) choices[index] = choice;
    }
    return OK;
}

// A name in another letter case stands for a known one that the table lacks.
static void adopt_known_names(Table *table, const Request *request) {
    for (size_t i = 0, other; i < table->column_count; i++) {
        const Column *known = column_known(request, table->columns[i].name);
        if (known && strcmp(known->name, table->columns[i].name) != 0 &&
            table_find_column(&other, table, known->name) != OK)
            table->columns[i].name = known->name;
    }
}

Status column_choices_find(Pool *pool, int **choices, Table *table, const Request *request) {
    const Codec *known = request->known;
    adopt_known_names(table, request);
    TRY(POOL_ALLOC(pool, choices, table->column_count));
    for (size_t i = 0; i < table->column_count; i++)
        (*choices)[i] = known ? CHOICE_DROP : CHOICE_INFER;
    for (size_t k = 0; known && k < known->value_count; k++) {
        const Column *wanted = &known->columns[k];
        size_t i = 0; // names may repeat
        while (i < table->column_count &&
               ((*choices)[i] != CHOICE_DROP || strcmp(table->columns[i].name, wanted->name) != 0))
            i++;
        // Other data may have fractions where the model's had none.
        if (i < table->column_count)
            (*choices)[i] = wanted->kind == COLUMN_INTEGER ? COLUMN_REAL : wanted->kind;
    }
    return request->options->columns ? apply_option(*choices, table, request) : OK;
}
