#include "data/codec_json.h"

#include <stdlib.h>
#include <string.h>

#include "comm/comm.h"

static const char archive_name[] = "data/codec";
static const char *const data_kind_names[] = {"points", "table", "images", "fields", NULL};
static const char *const channel_axis_names[] = {"none", "first", "last", NULL};

// Gives NULL, and frees both, if either is NULL.
static json_t *append(json_t *list, json_t *item) {
    if (json_array_append_new(list, item) == 0) return list;
    json_decref(list);
    return NULL;
}

static json_t *number_to_json(double number) {
    return isfinite(number) ? json_real(number) : json_null();
}

static json_t *numbers_to_json(const double *numbers, size_t count) {
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++)
        list = append(list, number_to_json(numbers[i]));
    return list;
}

static json_t *texts_to_json(const char *const *texts, size_t count) {
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++)
        list = append(list, json_string(texts[i]));
    return list;
}

static json_t *transforms_to_json(const Transform *transforms, size_t count) {
    json_t *list = json_array();
    for (const Transform *t = transforms; count--; t++)
        list = append(list, json_pack("{ss sf sf sf sf sf sf sf sf}", "curve",
                                      curve_names[t->curve], "origin", t->origin, "unit", t->unit,
                                      "centre", t->centre, "gain", t->gain, "low", t->low, "high",
                                      t->high, "gap", t->gap, "least", t->least));
    return list;
}

static json_t *column_to_json(const Column *columns, size_t index, bool whole) {
    const Column *column = &columns[index];
    json_t *follows =
        column->follows
            ? json_pack("{sI so}", "column", (json_int_t)column->leader, "values",
                        numbers_to_json(column->follows, columns[column->leader].level_count))
            : json_null();
    const size_t knots = whole ? column->knot_count : 0;
    return json_pack("{ss ss so si si sf ss? ss? ss? sf so so si so so so* so*}", "name",
                     column->name, "kind", column_kind_names[column->kind], "categories",
                     texts_to_json(column->categories, column->category_count), "decimals",
                     column->decimals, "digits", column->digits, "step", column->step, "prefix",
                     column->prefix, "suffix", column->suffix, "missing_text", column->missing_text,
                     "missing_share", column->missing_share, "low", number_to_json(column->low),
                     "high", number_to_json(column->high), "condition", column->condition,
                     "follows", follows, "levels",
                     numbers_to_json(column->levels, column->level_count), "knot_values",
                     knots ? numbers_to_json(column->knot_values, knots) : NULL, "knot_scores",
                     knots ? numbers_to_json(column->knot_scores, knots) : NULL);
}

static json_t *condition_to_json(const Condition *condition, bool whole) {
    const size_t values = condition_value_count(condition), examples = condition->example_count;
    return json_pack(
        "{so so so so* so*}", "names", texts_to_json(condition->names, values), "classes",
        texts_to_json(condition->class_names, condition->classes), "numbers",
        transforms_to_json(condition->transforms, condition->numbers), "examples",
        whole ? numbers_to_json(condition->examples, examples * values) : NULL, "running_weights",
        whole ? numbers_to_json(condition->running_weights, examples) : NULL);
}

json_t *codec_to_json(const Codec *codec, bool whole) {
    json_t *shape = json_array(), *columns = json_array(), *incomplete = json_array();
    for (int axis = 0; axis < codec->shape.axes; axis++)
        shape = append(shape, json_integer((json_int_t)codec->shape.extent[axis]));
    for (size_t i = 0; codec->columns && i < codec->value_count; i++)
        columns = append(columns, column_to_json(codec->columns, i, whole));
    for (size_t i = 0; i < codec->incomplete_count; i++)
        incomplete = append(incomplete, json_pack("[II]", (json_int_t)codec->incomplete[i].first,
                                                  (json_int_t)codec->incomplete[i].count));
    return json_pack(
        "{ss ss so ss sb so sI sb so sb so sI so sI}", "kind", data_kind_names[codec->form.kind],
        "type", value_types[codec->type].name, "shape", shape, "channel_axis",
        channel_axis_names[codec->channel_axis], "bounded", codec->form.bounded, "transforms",
        transforms_to_json(codec->transforms, codec->transform_count), "window",
        (json_int_t)codec->window, "file_is_a_sample", codec->file_is_a_sample, "columns", columns,
        "has_header", codec->has_header, "condition", condition_to_json(&codec->condition, whole),
        "scanned_fingerprint", (json_int_t)codec->scanned_fingerprint, "incomplete", incomplete,
        "shuffle_block", (json_int_t)codec->shuffle_block);
}

// Reading. Texts point into the JSON, which the pool keeps.

#define UNPACK(json, ...)                                                                          \
    do {                                                                                           \
        json_error_t error;                                                                        \
        if (json_unpack_ex(json, &error, 0, __VA_ARGS__) != 0) return FAIL("%s", error.text);      \
    } while (0)

static Status index_from_name(int *index, const char *name, const char *const *names) {
    for (*index = 0; names[*index]; ++*index)
        if (strcmp(names[*index], name) == 0) return OK;
    return FAIL("this version does not know '%s'", name);
}

static double number_from_json(const json_t *number) {
    return json_is_number(number) ? json_number_value(number) : NAN;
}

static Status numbers_from_json(Pool *pool, double **numbers, size_t *count, const json_t *list) {
    *count = json_array_size(list);
    TRY(POOL_ALLOC(pool, numbers, *count));
    for (size_t i = 0; i < *count; i++)
        (*numbers)[i] = number_from_json(json_array_get(list, i));
    return OK;
}

static Status texts_from_json(Pool *pool, const char ***texts, size_t *count, const json_t *list) {
    *count = json_array_size(list);
    TRY(POOL_ALLOC(pool, texts, *count));
    for (size_t i = 0; i < *count; i++)
        UNPACK(json_array_get(list, i), "s", &(*texts)[i]);
    return OK;
}

static Status transforms_from_json(Pool *pool, Transform **transforms, size_t *count,
                                   const json_t *list) {
    *count = json_array_size(list);
    TRY(POOL_ALLOC(pool, transforms, *count));
    for (size_t i = 0; i < *count; i++) {
        Transform *t = &(*transforms)[i];
        const char *curve_name;
        int curve;
        UNPACK(json_array_get(list, i), "{ss sF sF sF sF sF sF sF sF}", "curve", &curve_name,
               "origin", &t->origin, "unit", &t->unit, "centre", &t->centre, "gain", &t->gain,
               "low", &t->low, "high", &t->high, "gap", &t->gap, "least", &t->least);
        TRY(index_from_name(&curve, curve_name, curve_names));
        t->curve = curve;
    }
    return OK;
}

static Status column_from_json(Pool *pool, Column *column, json_t *json,
                               const Condition *condition) {
    const char *kind_name;
    int kind;
    size_t scores;
    UNPACK(json, "{ss ss si si sF sF si}", "name", &column->name, "kind", &kind_name, "decimals",
           &column->decimals, "digits", &column->digits, "step", &column->step, "missing_share",
           &column->missing_share, "condition", &column->condition);
    TRY(index_from_name(&kind, kind_name, column_kind_names));
    column->kind = kind;
    column->prefix = json_string_value(json_object_get(json, "prefix"));
    column->suffix = json_string_value(json_object_get(json, "suffix"));
    column->missing_text = json_string_value(json_object_get(json, "missing_text"));
    column->low = number_from_json(json_object_get(json, "low"));
    column->high = number_from_json(json_object_get(json, "high"));
    TRY(texts_from_json(pool, &column->categories, &column->category_count,
                        json_object_get(json, "categories")));
    TRY(numbers_from_json(pool, &column->levels, &column->level_count,
                          json_object_get(json, "levels")));
    TRY(numbers_from_json(pool, &column->knot_values, &column->knot_count,
                          json_object_get(json, "knot_values")));
    TRY(numbers_from_json(pool, &column->knot_scores, &scores,
                          json_object_get(json, "knot_scores")));
    const bool gives_class = column->condition == 0 && condition->classes;
    if (scores != column->knot_count ||
        column->condition >= (int)condition_value_count(condition) ||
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

static Status condition_from_json(Pool *pool, Condition *condition, const json_t *json) {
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

static Status storage_from_json(Pool *pool, Codec *codec, json_t *json) {
    const char *type, *channel_axis_name;
    json_t *shape, *incomplete;
    json_int_t window, fingerprint, first, count;
    int file_is_a_sample, channel_axis;
    UNPACK(json, "{ss so ss sI sb sI so}", "type", &type, "shape", &shape, "channel_axis",
           &channel_axis_name, "window", &window, "file_is_a_sample", &file_is_a_sample,
           "scanned_fingerprint", &fingerprint, "incomplete", &incomplete);
    while (strcmp(value_types[codec->type].name, type) != 0)
        if (++codec->type == VALUE_TYPE_COUNT) return FAIL("this version does not know '%s'", type);
    TRY(index_from_name(&channel_axis, channel_axis_name, channel_axis_names));
    codec->channel_axis = channel_axis;
    codec->window = window;
    codec->shuffle_block = json_integer_value(json_object_get(json, "shuffle_block"));
    codec->file_is_a_sample = file_is_a_sample;
    codec->scanned_fingerprint = fingerprint;
    codec->shape.axes = (int)min_size(json_array_size(shape), MAX_STORED_AXES);
    for (int axis = 0; axis < codec->shape.axes; axis++)
        codec->shape.extent[axis] = json_integer_value(json_array_get(shape, axis));
    codec->incomplete_count = json_array_size(incomplete);
    TRY(POOL_ALLOC(pool, &codec->incomplete, codec->incomplete_count));
    for (size_t i = 0; i < codec->incomplete_count; i++) {
        UNPACK(json_array_get(incomplete, i), "[II]", &first, &count);
        codec->incomplete[i] = (Range){first, count};
    }
    return OK;
}

static void release_json(void *json) {
    json_decref(json);
}

static Status codec_parse(Pool *pool, Codec **parsed, const char *text) {
    json_error_t failure;
    json_t *json = json_loads(text, 0, &failure), *transforms, *columns, *condition;
    if (!json) return FAIL("%s", failure.text);
    TRY(pool_adopt(pool, json, release_json));
    TRY(POOL_ALLOC(pool, parsed, 1));
    Codec *codec = *parsed;
    const char *kind_name;
    int kind, bounded, has_header;
    UNPACK(json, "{ss sb so so sb so}", "kind", &kind_name, "bounded", &bounded, "transforms",
           &transforms, "columns", &columns, "has_header", &has_header, "condition", &condition);
    TRY(index_from_name(&kind, kind_name, data_kind_names));
    codec->form = (SampleForm){.kind = kind, .bounded = bounded};
    codec->has_header = has_header;
    TRY(storage_from_json(pool, codec, json));
    TRY(transforms_from_json(pool, &codec->transforms, &codec->transform_count, transforms));
    TRY(condition_from_json(pool, &codec->condition, condition));

    const size_t column_count = json_array_size(columns);
    if (column_count) TRY(POOL_ALLOC(pool, &codec->columns, column_count));
    for (size_t i = 0; i < column_count; i++)
        TRY(column_from_json(pool, &codec->columns[i], json_array_get(columns, i),
                             &codec->condition));
    for (size_t i = 0; i < column_count; i++)
        TRY(follower_from_json(pool, &codec->columns[i],
                               json_object_get(json_array_get(columns, i), "follows"),
                               codec->columns, column_count));
    if (column_count && column_count != shape_values(&codec->shape))
        return FAIL("the columns do not fit the shape");
    TRY(codec_finish(pool, codec));
    if (column_count || codec->transform_count == 1 ||
        codec->transform_count == codec->form.channels)
        return OK;
    return FAIL("the transforms do not fit the shape");
}

static Status codec_print(Pool *pool, const char **text, const Codec *codec) {
    json_t *json = codec_to_json(codec, true);
    char *printed = json ? json_dumps(json, JSON_COMPACT) : NULL;
    json_decref(json);
    if (!printed) return FAIL("cannot describe the data as JSON");
    *text = printed;
    return pool_adopt(pool, printed, free);
}

Status codec_save(Archive *archive, const Codec *codec) {
    SCOPED_POOL(scratch);
    const char *text;
    TRY(codec_print(&scratch, &text, codec));
    return archive_put_text(archive, archive_name, text);
}

Status codec_load(Pool *pool, Codec **codec, Archive *archive) {
    SCOPED_POOL(scratch);
    const char *text;
    TRY(archive_get_text(&scratch, archive, &text, archive_name));
    return status_in(codec_parse(pool, codec, text), "cannot use the checkpoint's %s",
                     archive_name);
}

Status codec_broadcast(Pool *pool, const Codec **codec) {
    SCOPED_POOL(scratch);
    const char *text = NULL;
    Codec *received;
    if (comm_rank() == 0) TRY(codec_print(&scratch, &text, *codec));
    TRY(comm_broadcast_text(&scratch, &text));
    TRY(codec_parse(pool, &received, text));
    *codec = received;
    return OK;
}
