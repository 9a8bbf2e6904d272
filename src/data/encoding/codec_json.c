#include "data/encoding/codec_json.h"

#include <string.h>

#include "comm/comm.h"
#include "data/encoding/column_json.h"
#include "data/encoding/json_parts.h"
#include "data/encoding/row_plan_json.h"
#include "data/encoding/traits_json.h"
#include "data/values/axes.h"

static const char archive_name[] = "data/codec";
static const char *const data_kind_names[] = {"points", "table", "images", "fields", NULL};
static const char *const channel_axis_names[] = {"none", "first", "last", NULL};

// The lengths of alternate runs of cells, starting with unmasked ones. Empty if none is masked.
static json_t *mask_to_json(const bool *masked, size_t count) {
    json_t *runs = json_array();
    bool is_masked = false;
    for (size_t end = 0; masked && end < count; is_masked = !is_masked) {
        const size_t first = end;
        while (end < count && masked[end] == is_masked)
            end++;
        runs = list_append(runs, json_integer((json_int_t)(end - first)));
    }
    return runs;
}

static json_t *shape_to_json(const Shape *shape) {
    json_t *extents = json_array();
    for (int axis = 0; axis < shape->axes; axis++)
        extents = list_append(extents, json_integer((json_int_t)shape->extent[axis]));
    return extents;
}

json_t *codec_to_json(const Codec *codec, bool whole) {
    const SampleForm *form = &codec->form;
    json_t *columns = json_array();
    for (size_t i = 0; codec->columns && i < codec->value_count; i++)
        columns = list_append(columns, column_to_json(codec->columns, i, whole));
    const struct {
        const char *key;
        json_t *value;
    } members[] = {
        {"kind", json_string(data_kind_names[form->kind])},
        {"type", json_string(value_types[codec->type].name)},
        {"whole_numbers", json_boolean(codec->is_whole)},
        {"shape", shape_to_json(&codec->shape)},
        {"channel_axis", json_string(channel_axis_names[codec->channel_axis])},
        {"bounded", json_boolean(form->bounded)},
        {"transforms", transforms_to_json(codec->transforms, codec->transform_count)},
        {"masked_cells", json_integer((json_int_t)flags_count(form->masked, codec->value_count))},
        {"mask", whole ? mask_to_json(form->masked, codec->value_count) : json_null()},
        {"window", json_integer((json_int_t)codec->window)},
        {"file_is_a_sample", json_boolean(codec->file_is_a_sample)},
        {"samples_come_last", json_boolean(codec->samples_come_last)},
        {"drops_alpha", json_boolean(codec->drops_alpha)},
        {"columns", columns},
        {"rules", codec->plan ? row_plan_to_json(codec->plan, whole) : json_null()},
        {"has_header", json_boolean(codec->has_header)},
        {"grid", shape_to_json(&codec->grid)},
        {"periodic", json_string(axes_text(form->is_periodic).text)},
        {"is_piece", json_boolean(form->is_piece)},
        {"traits", traits_to_json(form, whole)},
        {"field",
         codec->condition.field ? codec_to_json(codec->condition.field, whole) : json_null()},
        {"condition", condition_to_json(&codec->condition, whole)},
    };
    json_t *json = json_object();
    bool is_complete = true;
    for (size_t i = 0; i < COUNT_OF(members); i++)
        if (json_object_set_new(json, members[i].key, members[i].value) != 0) is_complete = false;
    if (is_complete) return json;
    json_decref(json);
    return NULL;
}

// Reading. Texts point into the JSON, which the pool keeps.

static Status type_from_name(ValueType *type, const char *name) {
    for (*type = 0; *type < VALUE_TYPE_COUNT; ++*type)
        if (strcmp(value_types[*type].name, name) == 0) return OK;
    return FAIL("this version does not know '%s'", name);
}

static Shape shape_from_json(const json_t *extents) {
    Shape shape = {.axes = (int)min_size(json_array_size(extents), MAX_STORED_AXES)};
    for (int axis = 0; axis < shape.axes; axis++)
        shape.extent[axis] = json_integer_value(json_array_get(extents, axis));
    return shape;
}

static Status storage_from_json(Codec *codec, json_t *json) {
    const char *type, *channel_axis_name;
    json_t *shape;
    json_int_t window;
    int file_is_a_sample, channel_axis;
    UNPACK(json, "{ss so ss sI sb}", "type", &type, "shape", &shape, "channel_axis",
           &channel_axis_name, "window", &window, "file_is_a_sample", &file_is_a_sample);
    TRY(type_from_name(&codec->type, type));
    TRY(index_from_name(&channel_axis, channel_axis_name, channel_axis_names));
    codec->channel_axis = channel_axis;
    codec->window = window;
    codec->file_is_a_sample = file_is_a_sample;
    codec->is_whole = json_is_true(json_object_get(json, "whole_numbers"));
    codec->samples_come_last = json_is_true(json_object_get(json, "samples_come_last"));
    codec->shape = shape_from_json(shape);
    codec->grid = shape_from_json(json_object_get(json, "grid"));
    codec->form.is_piece = json_is_true(json_object_get(json, "is_piece"));
    const char *periodic = json_string_value(json_object_get(json, "periodic"));
    return periodic ? axes_parse(codec->form.is_periodic, periodic, MAX_AXES) : OK;
}

static Status mask_from_json(Pool *pool, Codec *codec, const json_t *runs) {
    if (json_array_size(runs) == 0) return OK;
    bool *masked;
    size_t done = 0;
    TRY(POOL_ALLOC(pool, &masked, codec->value_count));
    for (size_t i = 0; i < json_array_size(runs); i++) {
        const size_t length = json_integer_value(json_array_get(runs, i));
        if (length > codec->value_count - done) return FAIL("the mask does not fit the shape");
        if (i % 2 == 1) memset(masked + done, true, length);
        done += length;
    }
    codec->form.masked = masked;
    return OK;
}

static Status codec_from_json(Pool *pool, Codec **parsed, json_t *json) {
    json_t *transforms, *columns, *condition, *field = json_object_get(json, "field");
    TRY(POOL_ALLOC(pool, parsed, 1));
    Codec *codec = *parsed;
    const char *kind_name;
    int kind, bounded, has_header;
    UNPACK(json, "{ss sb so so sb so}", "kind", &kind_name, "bounded", &bounded, "transforms",
           &transforms, "columns", &columns, "has_header", &has_header, "condition", &condition);
    TRY(index_from_name(&kind, kind_name, data_kind_names));
    codec->form = (SampleForm){.kind = kind, .bounded = bounded};
    codec->has_header = has_header;
    codec->drops_alpha = !json_is_false(json_object_get(json, "drops_alpha")); // as format 1 did
    TRY(storage_from_json(codec, json));
    TRY(transforms_from_json(pool, &codec->transforms, &codec->transform_count, transforms));
    TRY(condition_from_json(pool, &codec->condition, condition));
    if (json_is_object(field)) TRY(codec_from_json(pool, &codec->condition.field, field));

    const size_t column_count = json_array_size(columns);
    if (column_count) TRY(columns_from_json(pool, &codec->columns, columns, &codec->condition));
    if (column_count && column_count != shape_values(&codec->shape))
        return FAIL("the columns do not fit the shape");
    if (column_count) {
        TRY(row_plan_start(pool, &codec->plan, codec->columns, column_count));
        TRY(row_plan_from_json(pool, codec->plan, json_object_get(json, "rules"),
                               &codec->condition));
    }
    TRY(codec_finish(pool, codec));
    if (!column_count) TRY(mask_from_json(pool, codec, json_object_get(json, "mask")));
    if (!column_count && codec->transform_count != 1 &&
        codec->transform_count != codec->form.channels)
        return FAIL("the transforms do not fit the shape");
    return traits_from_json(pool, codec, json_object_get(json, "traits"));
}

static Status codec_parse(Pool *pool, Codec **parsed, const char *text) {
    json_t *json;
    TRY(json_from_text(pool, &json, text));
    return codec_from_json(pool, parsed, json);
}

static Status codec_print(Pool *pool, const char **text, const Codec *codec) {
    return text_from_json(pool, text, codec_to_json(codec, true));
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
