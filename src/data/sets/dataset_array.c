#include "data/sets/dataset_array.h"

#include <string.h>
#include <xxhash.h>

#include "base/log.h"
#include "base/memory_limit.h"
#include "comm/comm.h"
#include "comm/node.h"
#include "data/formats/file_stamp.h"
#include "data/formats/survey_once.h"
#include "data/sets/array_conditions.h"
#include "data/sets/array_fit.h"
#include "data/sets/paired.h"
#include "data/sets/restack.h"
#include "data/sets/scan.h"
#include "data/sets/shuffle.h"
#include "data/sets/weights_read.h"
#include "data/values/axes.h"

static Status check_options(const Request *request, const Source *source) {
    const DataOptions *options = request->options;
    if (request->known) return OK;
    const bool has_label_file = options->condition && strcmp(options->condition, "none") != 0;
    if ((options->columns || options->missing || options->header) && !has_label_file)
        return FAIL_USAGE("--columns, --missing and --header are for tables, which %s is not",
                          request->location.text);
    if (source->nature == ARRAY_PIXELS && (options->layout || options->window))
        return FAIL_USAGE("--layout and --window are for arrays, not image files");
    if (source->nature == ARRAY_UNSCALED && options->image_size)
        return FAIL_USAGE("--image-size is for images, which %s is not", request->location.text);
    if (options->crop && (options->shape || options->window || data_options_name_weights(options)))
        return FAIL_USAGE("--crop cannot go with --shape, --window or --weights");
    return OK;
}

static Status read_grid(Shape *grid, const Shape *stored, const char *text) {
    TRY(status_in(sizes_parse(grid, text), "--shape"));
    if (stored->axes == 1 && shape_values(grid) == shape_values(stored)) return OK;
    return FAIL_USAGE("--shape %s is for flat samples of %zu values, but these are %s", text,
                      shape_values(grid), shape_text(stored).text);
}

// Gives a codec that knows how samples are stored, but not yet their kind or scale.
static Status lay_out(Pool *pool, Codec *codec, const Source *source, const DataOptions *options) {
    const char *layout = options->layout;
    *codec = (Codec){.form.is_piece = source->cutting.per_box > 0,
                     .type = source->type,
                     .shape = source->shape,
                     .window = source->window,
                     .file_is_a_sample = source->file_is_a_sample,
                     .samples_come_last = source->samples_come_last};
    if (options->shape)
        TRY(read_grid(&codec->grid, &source->shape, options->shape));
    else if (codec->form.is_piece)
        codec->channel_axis = source->cutting.channel_axis;
    else if (source->nature == ARRAY_PIXELS)
        codec->channel_axis = source->shape.axes == 3 ? CHANNELS_LAST : CHANNELS_NONE;
    else if (source->window && !layout && source->shape.axes <= 2)
        codec->channel_axis = source->shape.axes == 2 ? CHANNELS_LAST : CHANNELS_NONE;
    else
        TRY(layout_find_channels(&codec->channel_axis, &source->shape, layout));
    return codec_finish(pool, codec);
}

static Shape without_ones(const Shape *shape) {
    Shape squeezed = {0};
    for (int axis = 0; axis < shape->axes; axis++)
        if (shape->extent[axis] != 1) squeezed.extent[squeezed.axes++] = shape->extent[axis];
    return squeezed;
}

static Status check_fit(const Dataset *dataset, const Codec *known) {
    const Shape found = without_ones(&dataset->source->shape), wanted = without_ones(&known->shape);
    if (shape_equal(&found, &wanted)) return OK;
    if (dataset->source->request.options->data_is_condition)
        return FAIL(
            "the fields of %s are %s, but the samples need fields of %s; sample draws other "
            "sizes with --size",
            dataset->name, shape_text(&dataset->source->shape).text,
            shape_text(&known->shape).text);
    return FAIL("the samples of %s are %s, but those of the model or data that it goes with are %s",
                dataset->name, shape_text(&dataset->source->shape).text,
                shape_text(&known->shape).text);
}

static Status reserve_memory(Pool *pool, Dataset *dataset, const DataOptions *options) {
    double nodes_here = node_rank() == 0 ? 1 : 0;
    TRY(host_sum(&nodes_here, 1));
    // By default the nodes of a host share half of its memory, and leave the rest to training.
    double budget = options->memory ? (double)options->memory : memory_limit() / 2 / nodes_here;
    TRY(comm_min(&budget, 1));
    dataset->budget = (size_t)budget;
    if (dataset->stored_count > dataset->budget / dataset->sample_bytes) return OK;
    return NODE_ALLOC(pool, &dataset->memory, dataset->stored_count * dataset->sample_bytes);
}

// The same bytes are other data if they are of another type, or if other samples are left out.
static Status scan(Pool *pool, Pool *scratch, Findings *findings, Dataset *dataset,
                   const Codec *codec, bool is_known) {
    Census *census;
    if (!dataset->memory)
        log_note("scanning %s, which a continued run will not repeat", dataset->name);
    TRY(census_create(scratch, &census, dataset, codec, is_known));
    TRY(scan_samples(dataset, census));
    TRY(census_finish(pool, findings, census));
    DataFacts *facts = &dataset->facts;
    facts->fingerprint =
        XXH3_64bits_withSeed(facts->incomplete, facts->incomplete_count * sizeof *facts->incomplete,
                             dataset->fingerprint + dataset->type);
    if (dataset->type != codec->type) dataset->format_1_fingerprint = 0;
    return OK;
}

// Data that stays on disk need not be read, if its files are as they were when it was scanned.
static bool is_vouched_for(const Dataset *dataset, const DataFacts *earlier) {
    const uint64_t stamp = dataset->facts.stamp;
    return !dataset->memory && earlier && stamp != NO_STAMP && stamp == earlier->stamp;
}

Status dataset_open_array(Pool *pool, Dataset *dataset, const Request *request,
                          const DataFacts *earlier) {
    const DataOptions *options = request->options;
    TRY(source_open_once(pool, &dataset->source, request));
    const Source *source = dataset->source;
    TRY(check_options(request, source));
    dataset->stored_count = source->count;
    dataset->sample_bytes = source->sample_bytes;
    dataset->type = source->type;
    dataset->facts.shuffle_block = earlier ? earlier->shuffle_block : shuffle_choose_block(source);
    dataset->facts.stamp = source->stamp;
    TRY(comm_broadcast(&dataset->facts.stamp, sizeof dataset->facts.stamp, 0));

    SCOPED_POOL(scratch);
    Codec fitted = {0};
    const bool is_known = request->known != NULL;
    const Codec *codec = is_known ? request->known : &fitted;
    if (is_known)
        TRY(check_fit(dataset, codec));
    else
        TRY(status_in(lay_out(&scratch, &fitted, source, options), "%s", dataset->name));
    if (!is_known && source->shape.axes == 0)
        log_note("each number of %s is read as a sample; --window LENGTH cuts it into signals",
                 dataset->name);
    double *conditions = NULL, *weights = NULL;
    if (comm_rank() == 0) TRY(weights_read_for_array(&scratch, &weights, source, request));
    TRY(dataset_share_weights(pool, dataset, weights));
    TRY(paired_open(pool, dataset, request, codec));
    if (comm_rank() == 0 && !dataset->paired)
        TRY(array_conditions_read(&scratch, &conditions, &fitted.condition, dataset, request));
    TRY(reserve_memory(pool, dataset, options));
    TRY(restack_if_scattered(pool, dataset));

    Findings findings = {0};
    if (is_known && is_vouched_for(dataset, earlier)) {
        dataset->facts.fingerprint = earlier->fingerprint;
        TRY(dataset_set_incomplete(pool, dataset, earlier->incomplete, earlier->incomplete_count));
    } else {
        TRY(scan(pool, &scratch, &findings, dataset, codec, is_known));
    }
    dataset->fingerprint = dataset->facts.fingerprint;

    if (!is_known) {
        if (comm_rank() == 0)
            TRY(array_fit(&scratch, &fitted, dataset, &findings, conditions, options));
        TRY(codec_broadcast(pool, &codec));
    }
    dataset->codec = codec;
    if (dataset->paired)
        dataset->paired->codec = codec->condition.field; // which the fit may change
    return dataset_share(pool, &dataset->conditions, conditions,
                         dataset->stored_count * condition_part_count(&codec->condition));
}
