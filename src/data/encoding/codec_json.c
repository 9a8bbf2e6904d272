#include "data/encoding/codec_json.h"

#include <string.h>

#include "comm/comm.h"
#include "data/encoding/column_json.h"
#include "data/encoding/json_parts.h"

static const char archive_name[] = "data/codec";
static const char *const data_kind_names[] = {"points", "table", "images", "fields", NULL};
static const char *const channel_axis_names[] = {"none", "first", "last", NULL};

json_t *codec_to_json(const Codec *codec, bool whole) {
    json_t *shape = json_array(), *columns = json_array(), *incomplete = json_array();
    for (int axis = 0; axis < codec->shape.axes; axis++)
        shape = list_append(shape, json_integer((json_int_t)codec->shape.extent[axis]));
    for (size_t i = 0; codec->columns && i < codec->value_count; i++)
        columns = list_append(columns, column_to_json(codec->columns, i, whole));
    for (size_t i = 0; i < codec->incomplete_count; i++)
        incomplete =
            list_append(incomplete, json_pack("[II]", (json_int_t)codec->incomplete[i].first,
                                              (json_int_t)codec->incomplete[i].count));
    return json_pack(
        "{ss ss so ss sb so sI sb so sb so sI so sI sb}", "kind", data_kind_names[codec->form.kind],
        "type", value_types[codec->type].name, "shape", shape, "channel_axis",
        channel_axis_names[codec->channel_axis], "bounded", codec->form.bounded, "transforms",
        transforms_to_json(codec->transforms, codec->transform_count), "window",
        (json_int_t)codec->window, "file_is_a_sample", codec->file_is_a_sample, "columns", columns,
        "has_header", codec->has_header, "condition", condition_to_json(&codec->condition, whole),
        "scanned_fingerprint", (json_int_t)codec->scanned_fingerprint, "incomplete", incomplete,
        "shuffle_block", (json_int_t)codec->shuffle_block, "drops_alpha", codec->drops_alpha);
}

// Reading. Texts point into the JSON, which the pool keeps.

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

static Status codec_parse(Pool *pool, Codec **parsed, const char *text) {
    json_t *json, *transforms, *columns, *condition;
    TRY(json_from_text(pool, &json, text));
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
    TRY(storage_from_json(pool, codec, json));
    TRY(transforms_from_json(pool, &codec->transforms, &codec->transform_count, transforms));
    TRY(condition_from_json(pool, &codec->condition, condition));

    const size_t column_count = json_array_size(columns);
    if (column_count) TRY(columns_from_json(pool, &codec->columns, columns, &codec->condition));
    if (column_count && column_count != shape_values(&codec->shape))
        return FAIL("the columns do not fit the shape");
    TRY(codec_finish(pool, codec));
    if (column_count || codec->transform_count == 1 ||
        codec->transform_count == codec->form.channels)
        return OK;
    return FAIL("the transforms do not fit the shape");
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
