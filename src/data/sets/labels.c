#include "data/sets/labels.h"

#include <stdlib.h>
#include <string.h>

#include "base/log.h"
#include "data/encoding/condition_range.h"
#include "data/formats/format.h"
#include "data/sets/condition_fit.h"
#include "data/sets/paired.h"
#include "data/values/cell.h"
#include "data/values/text.h"

static Status fail_unknown_class(const Condition *condition, const char *what) {
    enum { MOST_LISTED = 30 };
    SCOPED_POOL(scratch);
    const char *list = condition->class_names[0];
    for (size_t i = 1; i < min_size(condition->classes, MOST_LISTED); i++)
        TRY(pool_format(&scratch, &list, "%s, %s", list, condition->class_names[i]));
    return FAIL_USAGE("--label: %s is not one of the model's classes: %s%s", what, list,
                      condition->classes > MOST_LISTED ? ", ..." : "");
}

static Status parse_values(double *values, const Condition *condition, const char *text) {
    const size_t width = condition_value_count(condition);
    SCOPED_POOL(scratch);
    char **items;
    size_t count;
    TRY(text_split(&scratch, &items, &count, text));
    if (width == 1 && condition_find_class(condition, text) < condition->classes) {
        items[0] = (char *)text; // a name may hold commas
        count = 1;
    }
    if (count != width)
        return FAIL_USAGE("--label has %zu value%s, but the model's condition has %zu", count,
                          count == 1 ? "" : "s", width);
    for (size_t i = 0; i < width; i++) {
        CellNumber number;
        CellMoment moment;
        if (i == 0 && condition->classes) {
            values[0] = (double)condition_find_class(condition, items[0]);
            if (values[0] == (double)condition->classes)
                return fail_unknown_class(condition, items[0]);
        } else if (cell_to_number(&number, items[i], '.')) {
            values[i] = number.value;
        } else if (cell_read_date(&moment, items[i], YEAR_FIRST, POSIX_FIRST_YEAR) ||
                   cell_read_time(&moment, items[i], FORM_FULL)) {
            values[i] = moment.seconds;
        } else {
            return FAIL_USAGE("--label: '%s' is neither a number nor a file", items[i]);
        }
    }
    return OK;
}

static Status read_file(Pool *pool, Labels *labels, const Condition *condition, Location location) {
    SCOPED_POOL(scratch);
    Table table;
    TRY(condition_read_table(&scratch, &table, location, condition));
    TRY(status_in(condition_extract(pool, &labels->values, condition, &table), "--label %s",
                  location.text));
    labels->rows = table.rows;
    const size_t width = condition_value_count(condition);
    for (size_t row = 0; condition->classes && row < table.rows; row++) {
        if (labels->values[row * width] < (double)condition->classes) continue;
        const char *what;
        TRY(pool_format(&scratch, &what, "row %zu of %s", row + 1, location.text));
        return fail_unknown_class(condition, what);
    }
    return OK;
}

static void warn_outside_range(const Labels *labels, const Condition *condition) {
    for (size_t number = 0; number < condition->numbers; number++)
        if (condition_check_range(condition, number, labels->values, labels->rows) != OK)
            log_warning("%s", status_message());
}

// Other units show in the first fields already, so a large file is not read twice.
static Status warn_of_fields_outside_range(const Labels *labels, const Condition *condition) {
    enum { CHECKED_VALUES = 1 << 20 };
    SCOPED_POOL(scratch);
    const size_t count = min_size(labels->rows, divide_up(CHECKED_VALUES, condition->field_values));
    double *values;
    TRY(POOL_ALLOC(&scratch, &values, count * condition->field_values));
    TRY(dataset_read_values(labels->fields, values, NULL, 0, count));
    if (condition_check_field_range(condition, values, count) != OK)
        log_warning("%s", status_message());
    return OK;
}

// A file of one field serves for any number of samples.
static Status open_fields(Pool *pool, Labels *labels, const Codec *codec, const char *text) {
    *labels = (Labels){0};
    TRY(status_in(paired_open_for(pool, &labels->fields, text, codec), "--label"));
    labels->rows = dataset_count(labels->fields);
    labels->is_file = labels->rows > 1;
    return warn_of_fields_outside_range(labels, &codec->condition);
}

Status labels_read(double *values, const Labels *labels, const Condition *condition, Range rows) {
    const size_t width = condition_value_count(condition);
    for (size_t i = 0; i < rows.count; i++) {
        const size_t label = labels->is_file ? rows.first + i : 0;
        if (labels->fields)
            TRY(dataset_read_values(labels->fields, values + i * width, NULL, label, 1));
        else
            memcpy(values + i * width, labels->values + label * width, width * sizeof *values);
    }
    return OK;
}

Status labels_parse(Pool *pool, Labels *labels, const Codec *codec, const char *text) {
    const Condition *condition = &codec->condition;
    if (condition->field) return open_fields(pool, labels, codec, text);
    if (!condition_value_count(condition))
        return FAIL_USAGE("--label needs a model that was trained with --condition");
    *labels = (Labels){.rows = 1};
    TRY(POOL_ALLOC(pool, &labels->values, condition_value_count(condition)));
    if (parse_values(labels->values, condition, text) != OK) {
        Location location;
        const Status found = location_find(pool, &location, text);
        labels->is_file = location.path_count && location.format != &toy_format;
        if (!labels->is_file) return parse_values(labels->values, condition, text); // to say why
        TRY(found);
        TRY(read_file(pool, labels, condition, location));
    }
    warn_outside_range(labels, condition);
    return OK;
}
