#include "data/sets/paired.h"

#include <string.h>

#include "data/formats/survey_once.h"
#include "data/sets/file_labels.h"
#include "data/sets/name_index.h"

// Beside signals, a row of this many numbers is a field and not a list of parameters.
enum { SHORTEST_GUESSED_SIGNAL = 33 };

// One whole sample, before any cutting, without its channels.
static Shape without_channels(const Shape *shape, ChannelAxis channels) {
    Shape grid = *shape;
    if (channels == CHANNELS_NONE) return grid;
    grid.axes--;
    if (channels == CHANNELS_FIRST)
        memmove(grid.extent, grid.extent + 1, grid.axes * sizeof *grid.extent);
    return grid;
}

static bool divides(const Shape *coarse, const Shape *fine) {
    for (int axis = 0; axis < coarse->axes; axis++)
        if (fine->extent[axis] % coarse->extent[axis]) return false;
    return coarse->axes == fine->axes;
}

static bool shrinks_evenly(const Shape *coarse, const Shape *fine) {
    for (int axis = 1; axis < coarse->axes; axis++)
        if (fine->extent[axis] / coarse->extent[axis] != fine->extent[0] / coarse->extent[0])
            return false;
    return true;
}

// Whether the shape suits a field for this grid. If it does in several ways, one with the same
// factor on every axis is taken, and otherwise one with its channels where the data's are.
static bool find_channels(ChannelAxis *channels, const Shape *shape, const Shape *grid,
                          ChannelAxis of_data) {
    const ChannelAxis candidates[] = {CHANNELS_NONE, of_data, CHANNELS_LAST, CHANNELS_FIRST};
    bool is_found = false;
    for (size_t i = 0; shape->axes && i < COUNT_OF(candidates); i++) {
        const Shape own = without_channels(shape, candidates[i]);
        if (!divides(&own, grid)) continue;
        const bool is_even = shrinks_evenly(&own, grid);
        if (is_even || !is_found) *channels = candidates[i];
        if (is_even) return true;
        is_found = true;
    }
    return is_found;
}

static Status name_layout(Pool *pool, const char **layout, const Source *data, int axes,
                          ChannelAxis channels) {
    const bool is_stacked = !data->file_is_a_sample && !data->cutting.file_is_a_box;
    return pool_format(pool, layout, "%s%s%s%s%s",
                       is_stacked && !data->samples_come_last ? "n" : "",
                       channels == CHANNELS_FIRST ? "c" : "", &"dhw"[MAX_AXES - axes],
                       channels == CHANNELS_LAST ? "c" : "", data->samples_come_last ? "n" : "");
}

// Looks at the condition's shape. If it is a field, leaves the layout to read it with.
static Status recognise(Pool *pool, bool *is_field, DataOptions *field, const Dataset *dataset,
                        const Codec *codec, ConditionKind kind) {
    SCOPED_POOL(scratch);
    const Source *data = dataset->source;
    const Shape grid = data->cutting.per_box
                           ? without_channels(&data->cutting.box, codec->channel_axis)
                       : codec->grid.axes ? codec->grid
                                          : without_channels(&codec->shape, codec->channel_axis);
    DataOptions plain = {.image_size = field->image_size, .cut_like = field->cut_like};
    Request request = {.options = &plain};
    Source *source;
    ChannelAxis channels;
    bool is_table;
    TRY(location_find_once(&scratch, &request.location, &is_table, field->data));
    if (is_table) return FAIL_USAGE("it is a table");
    if (!request.location.format->joins_files)
        TRY(name_layout(&scratch, &plain.layout, data, grid.axes, CHANNELS_NONE));
    TRY(source_open_once(&scratch, &source, &request));
    *is_field = kind == CONDITION_FIELD || (grid.axes > 1 && source->shape.axes > 1);
    if (!find_channels(&channels, &source->shape, &grid, codec->channel_axis))
        return FAIL_USAGE("its samples are %s, but a field needs the axes of the data, %s, each of "
                          "the same size or a whole number of times smaller",
                          shape_text(&source->shape).text, shape_text(&grid).text);
    *is_field |= shape_values(&source->shape) >= SHORTEST_GUESSED_SIGNAL;
    return plain.layout ? name_layout(pool, &field->layout, data, grid.axes, channels) : OK;
}

// Without its folders and extension.
static Status bare_name(Pool *pool, const char **name, const char *path) {
    const char *slash = strrchr(path, '/'), *start = slash ? slash + 1 : path;
    const char *dot = strrchr(start, '.');
    return pool_format(pool, name, "%.*s", (int)(dot ? (size_t)(dot - start) : strlen(start)),
                       start);
}

// Files are paired in their order. Where the two sides share names, those must agree with it.
static Status check_names(SampleFiles samples, SampleFiles fields) {
    SCOPED_POOL(scratch);
    const char **names;
    NameIndex *index;
    if (samples.count == 0 || samples.count != fields.count) return OK;
    TRY(POOL_ALLOC(&scratch, &names, fields.count));
    for (size_t i = 0; i < fields.count; i++)
        TRY(bare_name(&scratch, &names[i], fields.paths[i]));
    TRY(name_index_create(&scratch, &index, names, fields.count));
    for (size_t i = 0; i < samples.count; i++) {
        NameMatch match;
        TRY(name_index_find(&match, index, samples.paths[i]));
        if (match.count == 1 && *match.rows != i)
            return FAIL("files are paired in their order, which puts %s with %s and not with %s; "
                        "does a file lack its partner?",
                        samples.paths[i], fields.paths[i], fields.paths[*match.rows]);
    }
    return OK;
}

static Status check_pairs(const Dataset *dataset) {
    const Dataset *paired = dataset->paired;
    if (paired->usable_count < paired->stored_count)
        return FAIL("--condition %s has missing values; fill them first", paired->name);
    if (paired->stored_count == dataset->stored_count)
        return status_in(
            check_names(files_of_samples(dataset->source), files_of_samples(paired->source)),
            "--condition %s", paired->name);
    return FAIL("--condition %s has %zu samples, but %s has %zu", paired->name,
                paired->stored_count, dataset->name, dataset->stored_count);
}

Status paired_open(Pool *pool, Dataset *dataset, const Request *request, const Codec *codec) {
    const DataOptions *options = request->options;
    const ConditionKind kind = options->condition_kind;
    const Codec *known = request->known ? request->known->condition.field : NULL;
    const bool is_named = options->condition && strcmp(options->condition, "none") != 0;
    if (known && !is_named)
        return FAIL_USAGE("the model has a field as its condition, so %s needs its own: give "
                          "--condition",
                          dataset->name);
    if (!is_named || kind == CONDITION_CLASSES || kind == CONDITION_NUMBERS) return OK;
    if (request->known ? !known : codec->form.axes == 0 && kind == CONDITION_AUTO) return OK;

    DataOptions field = {.data = options->condition,
                         .condition = "none",
                         .crop = options->crop,
                         .memory = options->memory / 2,
                         .image_size = options->image_size,
                         .data_is_condition = true};
    if (options->crop) field.cut_like = &dataset->source->cutting;
    bool is_field = kind == CONDITION_FIELD || known;
    const Status status = known ? OK : recognise(pool, &is_field, &field, dataset, codec, kind);
    if (!is_field) return OK; // the reader of labels will say what is wrong with those
    TRY(status_in(status, "--condition %s", options->condition));
    TRY(dataset_open(pool, &dataset->paired, &field, known));
    return check_pairs(dataset);
}

Status paired_open_for(Pool *pool, Dataset **fields, const char *text, const Codec *model) {
    const DataOptions options = {.data = text, .condition = "none", .data_is_condition = true};
    TRY(dataset_open(pool, fields, &options, model->condition.field));
    if ((*fields)->usable_count == (*fields)->stored_count) return OK;
    return FAIL("%s has missing values; fill them first", text);
}
