#include "data/encoding/column_json.h"

#include "base/numbers.h"
#include "data/encoding/column_calendar.h"
#include "data/encoding/column_heaps.h"
#include "data/encoding/json_parts.h"

static json_t *heaps_to_json(const Heaps *heaps) {
    if (!heaps) return json_null();
    // clang-format off
    return json_pack("{so so so so}",
        "steps", numbers_to_json(heaps->steps, heaps->grid_count),
        "offsets", numbers_to_json(heaps->offsets, heaps->grid_count),
        "zone_ends", numbers_to_json(heaps->zone_ends, heaps->zone_count - 1),
        "shares", numbers_to_json(heaps->shares, heaps->zone_count * heaps->grid_count));
    // clang-format on
}

static json_t *quantiles_to_json(const Column *column) {
    // clang-format off
    return json_pack("{so so so}",
        "knot_values", numbers_to_json(column->knot_values, column->knot_count),
        "knot_scores", numbers_to_json(column->knot_scores, column->knot_count),
        "heaps", heaps_to_json(column->heaps));
    // clang-format on
}

static json_t *calendar_to_json(const Calendar *calendar) {
    if (!calendar) return json_null();
    // clang-format off
    return json_pack("{so so so si si so}",
        "day", quantiles_to_json(&calendar->day),
        "kind", quantiles_to_json(&calendar->kind),
        "time", quantiles_to_json(&calendar->time),
        "heaped_days", calendar->heaped_days,
        "months", calendar->months,
        "busy_days", numbers_to_json(calendar->busy_days, calendar->busy_day_count));
    // clang-format on
}

static json_t *follower_to_json(const Column *columns, size_t index) {
    const Column *column = &columns[index];
    if (!column->follows) return json_null();
    return json_pack("{sI so}", "column", (json_int_t)column->leader, "values",
                     numbers_to_json(column->follows, columns[column->leader].level_count));
}

json_t *column_to_json(const Column *columns, size_t index, bool whole) {
    const Column *column = &columns[index];
    const size_t knots = whole ? column->knot_count : 0;
    // What is whole goes into checkpoints, which must not hold the data's extremes.
    const double low = whole ? column->sampled_low : column->low;
    const double high = whole ? column->sampled_high : column->high;
    // clang-format off
    return json_pack("{ss ss ss? so si si sf ss so* ss? ss? ss? sf so so si so so so* so* so* so*}",
        "name", column->name,
        "kind", column_kind_names[column->kind],
        "withheld", column->withheld,
        "categories", texts_to_json(column->categories, column->category_count),
        "decimals", column->decimals,
        "digits", column->digits,
        "step", column->step,
        "form", moment_form_names[column->form],
        "first_year", whole ? json_integer(column->first_year) : NULL,
        "prefix", column->prefix,
        "suffix", column->suffix,
        "missing_text", column->missing_text,
        "missing_share", column->missing_share,
        "low", number_to_json(low),
        "high", number_to_json(high),
        "condition", column->condition,
        "follows", follower_to_json(columns, index),
        "levels", numbers_to_json(column->levels, column->level_count),
        "knot_values", knots ? numbers_to_json(column->knot_values, knots) : NULL,
        "knot_scores", knots ? numbers_to_json(column->knot_scores, knots) : NULL,
        "heaps", knots ? heaps_to_json(column->heaps) : NULL,
        "calendar", knots ? calendar_to_json(column->calendar) : NULL);
    // clang-format on
}

json_t *condition_to_json(const Condition *condition, bool whole) {
    const size_t values = condition_part_count(condition), examples = condition->example_count;
    return json_pack(
        "{so so so so* so*}", "names", texts_to_json(condition->names, values), "classes",
        texts_to_json(condition->class_names, condition->classes), "numbers",
        transforms_to_json(condition->transforms, condition->numbers), "examples",
        whole ? numbers_to_json(condition->examples, examples * values) : NULL, "running_weights",
        whole ? numbers_to_json(condition->running_weights, examples) : NULL);
}

static Status heaps_from_json(Pool *pool, Column *column, const json_t *json) {
    if (!json_is_object(json)) return OK;
    Heaps *heaps;
    size_t offsets, zone_ends, shares;
    TRY(POOL_ALLOC(pool, &heaps, 1));
    TRY(numbers_from_json(pool, &heaps->steps, &heaps->grid_count, json_object_get(json, "steps")));
    TRY(numbers_from_json(pool, &heaps->offsets, &offsets, json_object_get(json, "offsets")));
    TRY(numbers_from_json(pool, &heaps->zone_ends, &zone_ends, json_object_get(json, "zone_ends")));
    TRY(numbers_from_json(pool, &heaps->shares, &shares, json_object_get(json, "shares")));
    heaps->zone_count = zone_ends + 1;
    column->heaps = heaps;
    if (column->knot_count > 1 && offsets == heaps->grid_count &&
        shares == heaps->zone_count * heaps->grid_count)
        return OK;
    return FAIL("the parts of its heaps do not fit together");
}

static Status quantiles_from_json(Pool *pool, Column *column, const json_t *json) {
    size_t scores;
    TRY(numbers_from_json(pool, &column->knot_values, &column->knot_count,
                          json_object_get(json, "knot_values")));
    TRY(numbers_from_json(pool, &column->knot_scores, &scores,
                          json_object_get(json, "knot_scores")));
    if (scores != column->knot_count) return FAIL("the parts of its knots do not fit together");
    return heaps_from_json(pool, column, json_object_get(json, "heaps"));
}

static Status calendar_from_json(Pool *pool, Column *column, json_t *json) {
    if (!json_is_object(json)) return OK;
    Calendar *calendar;
    TRY(calendar_create(pool, &calendar, column));
    UNPACK(json, "{si si}", "heaped_days", &calendar->heaped_days, "months", &calendar->months);
    TRY(quantiles_from_json(pool, &calendar->day, json_object_get(json, "day")));
    TRY(quantiles_from_json(pool, &calendar->kind, json_object_get(json, "kind")));
    TRY(quantiles_from_json(pool, &calendar->time, json_object_get(json, "time")));
    TRY(numbers_from_json(pool, &calendar->busy_days, &calendar->busy_day_count,
                          json_object_get(json, "busy_days")));
    column->calendar = calendar;
    return calendar->day.knot_count ? OK : FAIL("its calendar has no days");
}

Status column_from_json(Pool *pool, Column *column, json_t *json, const Condition *condition) {
    // Format 1 has no forms, and read all years of two digits as POSIX does.
    const char *kind_name, *form_name = moment_form_names[FORM_FULL];
    int kind, form;
    column->first_year = POSIX_FIRST_YEAR;
    UNPACK(json, "{s?s s?i}", "form", &form_name, "first_year", &column->first_year);
    TRY(index_from_name(&form, form_name, moment_form_names));
    column->form = form;
    UNPACK(json, "{ss ss si si sF sF si}", "name", &column->name, "kind", &kind_name, "decimals",
           &column->decimals, "digits", &column->digits, "step", &column->step, "missing_share",
           &column->missing_share, "condition", &column->condition);
    TRY(index_from_name(&kind, kind_name, column_kind_names));
    column->kind = kind;
    column->prefix = json_string_value(json_object_get(json, "prefix"));
    column->suffix = json_string_value(json_object_get(json, "suffix"));
    column->missing_text = json_string_value(json_object_get(json, "missing_text"));
    column->withheld = json_string_value(json_object_get(json, "withheld"));
    column->low = column->sampled_low = number_from_json(json_object_get(json, "low"));
    column->high = column->sampled_high = number_from_json(json_object_get(json, "high"));
    TRY(texts_from_json(pool, &column->categories, &column->category_count,
                        json_object_get(json, "categories")));
    TRY(numbers_from_json(pool, &column->levels, &column->level_count,
                          json_object_get(json, "levels")));
    TRY(status_in(quantiles_from_json(pool, column, json), "column '%s'", column->name));
    TRY(status_in(calendar_from_json(pool, column, json_object_get(json, "calendar")),
                  "column '%s'", column->name));
    const bool gives_class = column->condition == 0 && condition->classes;
    if (column->condition >= (int)condition_value_count(condition) ||
        (gives_class && column->level_count != condition->classes))
        return FAIL("the parts of column '%s' do not fit together", column->name);
    return OK;
}

static Status follower_from_json(Pool *pool, Column *column, json_t *json, const Column *columns,
                                 size_t count) {
    if (!json_is_object(json)) return OK;
    json_int_t leader;
    json_t *values;
    size_t levels;
    UNPACK(json, "{sI so}", "column", &leader, "values", &values);
    column->leader = leader;
    TRY(numbers_from_json(pool, &column->follows, &levels, values));
    if (column->leader < count && levels == columns[leader].level_count) return OK;
    return FAIL("column '%s' does not fit the one that it follows", column->name);
}

Status condition_from_json(Pool *pool, Condition *condition, const json_t *json) {
    size_t names, values;
    TRY(texts_from_json(pool, &condition->names, &names, json_object_get(json, "names")));
    TRY(texts_from_json(pool, &condition->class_names, &condition->classes,
                        json_object_get(json, "classes")));
    TRY(transforms_from_json(pool, &condition->transforms, &condition->numbers,
                             json_object_get(json, "numbers")));
    TRY(numbers_from_json(pool, &condition->examples, &values, json_object_get(json, "examples")));
    TRY(numbers_from_json(pool, &condition->running_weights, &condition->example_count,
                          json_object_get(json, "running_weights")));
    if (names != condition_value_count(condition) || values != names * condition->example_count ||
        (names && !values))
        return FAIL("the parts of the condition do not fit together");
    return OK;
}

Status columns_from_json(Pool *pool, Column **columns, json_t *list, const Condition *condition) {
    const size_t column_count = json_array_size(list);
    TRY(POOL_ALLOC(pool, columns, column_count));
    for (size_t i = 0; i < column_count; i++)
        TRY(column_from_json(pool, &(*columns)[i], json_array_get(list, i), condition));
    for (size_t i = 0; i < column_count; i++)
        TRY(follower_from_json(pool, &(*columns)[i],
                               json_object_get(json_array_get(list, i), "follows"), *columns,
                               column_count));
    return OK;
}
