#include "data/encoding/column_describe.h"

#include <math.h>

#include "base/numbers.h"

enum { LISTED_CATEGORIES = 6 };

void print_names(FILE *out, const char *const *names, size_t count, size_t most) {
    for (size_t i = 0; i < min_size(count, most); i++)
        fprintf(out, "%s%.40s", i ? ", " : "", names[i]);
    if (count > most) fprintf(out, ", ...");
}

static void print_numbers(FILE *out, const Column *column) {
    char buffer[CELL_BYTES];
    fprintf(out, "%s", column_format(buffer, column, column->low));
    if (column->high > column->low)
        fprintf(out, " to %s", column_format(buffer, column, column->high));
    for (size_t i = 0; column->knot_count && i < column->level_count; i++)
        if (!isnan(column->levels[i]))
            fprintf(out, ", a spike at %s", column_format(buffer, column, column->levels[i]));
}

static void print_values(FILE *out, const Column *column) {
    if (column->missing_share == 1 || (column->withheld && isnan(column->low))) {
        fprintf(out, "always missing");
        return;
    }
    if (column->kind == COLUMN_CATEGORY) {
        fprintf(out, "%zu: ", column->category_count);
        print_names(out, column->categories, column->category_count, LISTED_CATEGORIES);
    } else {
        print_numbers(out, column);
    }
    if (column->missing_share > 0) fprintf(out, "; %.3g%% missing", 100 * column->missing_share);
}

// The brief form goes into the logs of jobs, so it shows no values.
static void print_column(FILE *out, const Column *columns, size_t index, bool in_full) {
    const Column *column = &columns[index];
    const bool is_constant = column_is_learned(column) && column->condition < 0 &&
                             !column->follows && column_features(column) == 0;
    fprintf(out, "\n%-24s %-10s ", column->name,
            is_constant ? "constant" : column_kind_names[column->kind]);
    if (column->kind == COLUMN_IDENTIFIER)
        fprintf(out, "not learned; samples are numbered%s",
                column->missing_share > 0 ? " or missing" : "");
    else if (column->kind == COLUMN_TEXT)
        fprintf(out, "not learned; left empty in samples");
    else if (in_full)
        print_values(out, column);
    else
        fprintf(out, "learned in part");
    if (in_full && column->follows) fprintf(out, "; follows from %s", columns[column->leader].name);
    if (column->withheld) fprintf(out, "; withheld: %s", column->withheld);
}

void columns_describe(FILE *out, const Column *columns, size_t count, bool has_header,
                      bool in_full) {
    size_t counts[COLUMN_KIND_COUNT] = {0};
    for (size_t i = 0; i < count; i++)
        counts[columns[i].kind]++;
    fprintf(out, "a table of %zu columns%s", count, has_header ? "" : " without a header");
    const char *separator = ": ";
    for (int kind = 0; kind < COLUMN_KIND_COUNT; kind++) {
        if (!counts[kind]) continue;
        fprintf(out, "%s%zu %s", separator, counts[kind], column_kind_names[kind]);
        separator = ", ";
    }
    for (size_t i = 0; i < count; i++)
        if (in_full || columns[i].withheld || !column_is_learned(&columns[i]))
            print_column(out, columns, i, in_full);
}
