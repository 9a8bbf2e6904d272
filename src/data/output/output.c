#include <float.h>
#include <libgen.h>
#include <string.h>
#include <sys/statvfs.h>

#include "base/files.h"
#include "comm/comm.h"
#include "data/encoding/class_numbers.h"
#include "data/output/side_file.h"
#include "data/output/sink.h"
#include "data/output/tiled.h"

static const struct {
    const char *extension;
    const Sink *sink;
} sinks[] = {{".npy", &stream_sink}, {".csv", &stream_sink}, {".tsv", &stream_sink},
             {".h5", &hdf5_sink},    {".hdf5", &hdf5_sink},  {"/", &image_folder_sink}};

static Status choose_sink(const Sink **sink, const OutputPlan *plan) {
    for (size_t i = 0; i < COUNT_OF(sinks); i++) {
        *sink = sinks[i].sink;
        if (path_has_extension(plan->path, sinks[i].extension)) return OK;
    }
    *sink = &image_folder_sink;
    const char *dot = strrchr(plan->path, '.');
    if (plan->codec->form.kind == DATA_IMAGES && (!dot || strchr(dot, '/'))) return OK;
    return FAIL_USAGE(
        "the format of %s is unknown; end its name in .npy, .h5, .csv or .tsv, or for "
        "samples in .png for a picture or / for a folder of images",
        plan->path);
}

// Conditions go beside the samples in a form that --condition reads: numbers, or else a table.
static Status add_labels(Pool *pool, Output *output, const Condition *condition) {
    const size_t width = condition_value_count(condition);
    Codec *codec;
    TRY(POOL_ALLOC(pool, &codec, 1));
    const Shape shape = {.axes = width > 1 ? 1 : 0, .extent = {width}};
    *codec = (Codec){.value_count = width, .shape = shape, .has_header = true};
    TRY(class_numbers_find(pool, &output->class_numbers, condition));
    codec->type = condition->numbers ? VALUE_FLOAT64 : VALUE_INT64;
    if (!output->class_numbers) {
        TRY(POOL_ALLOC(pool, &codec->columns, width));
        for (size_t i = 0; i < width; i++)
            codec->columns[i] = (Column){condition->names[i], .decimals = FULL_PRECISION,
                                         .digits = DBL_DECIMAL_DIG};
        codec->columns->kind = COLUMN_CATEGORY;
        codec->columns->categories = condition->class_names;
        codec->columns->category_count = condition->classes;
    }
    TRY(POOL_ALLOC(pool, &output->labels, comm_share(output->round).count * width));
    Part *part = &output->parts[output->part_count++];
    *part = (Part){.name = "conditions", .codec = codec};
    if (output->sink != &stream_sink) return OK;
    const char *samples = output->parts->path;
    const char *extension = codec->columns ? ".csv" : strrchr(samples, '.');
    TRY(comm_agree(comm_rank() == 0 ? side_file_choose(pool, &part->path, samples, extension)
                                    : OK));
    return comm_broadcast_text(pool, &part->path);
}

static Status check_room(const OutputPlan *plan) {
    SCOPED_POOL(scratch);
    const char *copy;
    struct statvfs disk;
    TRY(pool_format(&scratch, &copy, "%s", plan->path));
    if (statvfs(dirname((char *)copy), &disk) != 0)
        return FAIL_ERRNO("cannot write %s", plan->path);
    const bool is_binary = tiled_output_takes(plan->path);
    const double least_text_bytes = 0.1; // low on purpose, since images may compress that well
    const double value_bytes =
        is_binary ? (double)value_types[plan->codec->type].bytes : least_text_bytes;
    const double needed = (double)plan->count * (double)plan->codec->value_count * value_bytes;
    const double room = (double)disk.f_bavail * (double)disk.f_frsize;
    if (needed <= room || disk.f_blocks == 0) return OK;
    return FAIL("cannot write %s: it needs at least %.1f MB, and the disk has %.1f MB free",
                plan->path, needed / 1e6, room / 1e6);
}

Status output_check_room(const OutputPlan *plan) {
    return comm_agree(comm_rank() == 0 ? check_room(plan) : OK);
}

Status output_open(Pool *pool, Output **opened, OutputPlan plan) {
    const Codec *codec = plan.codec;
    TRY(POOL_ALLOC(pool, opened, 1));
    Output *output = *opened;
    double portion = (double)plan.portion;
    TRY(comm_max(&portion, 1));
    *output = (Output){.parts = {{plan.path, plan.name, codec, NULL}},
                       .part_count = 1,
                       .count = plan.count,
                       .round = min_size((size_t)portion * comm_size(), plan.count)};
    TRY(choose_sink(&output->sink, &plan));
    if (!codec->columns && condition_part_count(&codec->condition))
        TRY(add_labels(pool, output, &codec->condition));
    TRY(output_check_room(&plan));
    return output->sink->open(pool, output);
}

size_t output_round(const Output *output) {
    return output->round;
}

Range output_rows(const Output *output, size_t first) {
    const Range share = comm_share(min_size(output->round, output->count - first));
    return (Range){first + share.first, share.count};
}

Status output_write(Output *output, const double *values, const double *conditions) {
    const Range rows = output_rows(output, output->written);
    const Condition *condition = &output->parts->codec->condition;
    const size_t width = condition_value_count(condition);
    if (output->class_numbers && condition->classes && output->sink != &image_folder_sink) {
        memcpy(output->labels, conditions, rows.count * width * sizeof *conditions);
        for (size_t i = 0; i < rows.count; i++)
            output->labels[i * width] = output->class_numbers[(size_t)conditions[i * width]];
        conditions = output->labels;
    }
    output->written += output->round;
    return output->sink->write(output, (const double *[]){values, conditions}, rows);
}

Status output_commit(Output *output) {
    TRY(output->sink->commit(output));
    return comm_barrier(); // no rank may go on, and clear away the draft, until it is renamed
}

const char *output_labels_path(const Output *output) {
    return output->parts[1].path;
}
