#include <fnmatch.h>
#include <stddef.h>
#include <string.h>
#include <unistd.h>

#include "base/files.h"
#include "cli/command.h"
#include "cli/json.h"
#include "comm/comm.h"
#include "data/encoding/codec_json.h"
#include "data/sets/dataset.h"
#include "data/sets/dataset_weights.h"
#include "store/run_folder.h"
#include "train/model.h"

typedef struct {
    OptionMask chosen;
    bool json, networks;
} InfoOptions;

static const Option option_rows[] = {
    {"json", OPTION_FLAG, offsetof(InfoOptions, json), .help = "print one line of JSON"},
    {"networks", OPTION_FLAG, offsetof(InfoOptions, networks),
     .help = "print a run's networks as text, which train --networks reads"},
    {0},
};

static const OptionGroup option_group = {"Output", option_rows, sizeof(InfoOptions)};
static InfoOptions options;
static DataOptions data;
static const OptionSet sets[] = {{&option_group, &options}, {&data_option_group, &data}, {0}};

// A damaged checkpoint counts by its name, so that the message is about that.
static Status is_run(bool *answer, const char *path) {
    SCOPED_POOL(scratch);
    const char *config;
    RunFile *checkpoints;
    Archive *archive;
    size_t count = 0;
    int64_t version;
    if (path_is_folder(path)) {
        TRY(pool_format(&scratch, &config, "%s/config.ini", path));
        TRY(run_files_list(&scratch, &checkpoints, &count, path, RUN_CHECKPOINT));
        *answer = count > 0 || access(config, F_OK) == 0;
    } else {
        *answer =
            fnmatch("checkpoint-*.h5", basename(path), 0) == 0 ||
            (path_has_extension(path, ".h5") && archive_open(&scratch, &archive, path) == OK &&
             archive_attribute(archive, &version, "format_version") == OK &&
             archive_attribute(archive, &version, "step") == OK);
    }
    return OK;
}

static json_t *option_to_json(const OptionSet *set, const Option *option) {
    const void *field = option_field(set, option);
    switch (option->type) {
    case OPTION_FLAG:
        return json_boolean(*(const bool *)field);
    case OPTION_CHOICE:
        return json_string(option->choices[*(const int *)field]);
    case OPTION_TEXT:
        return json_pack("s?", *(const char *const *)field);
    case OPTION_INTEGER:
    case OPTION_BYTES:
        return json_integer(*(const int64_t *)field);
    default:
        return json_real(*(const double *)field);
    }
}

static json_t *settings_to_json(Settings *settings) {
    const OptionSet groups[] = {EXPERIMENT_SETS(settings), {0}};
    json_t *object = json_object();
    for (const OptionSet *set = groups; set->group; set++)
        for (const Option *option = set->group->options; option->name; option++)
            if (json_object_set_new(object, option->name, option_to_json(set, option)) != 0) {
                json_decref(object);
                return NULL;
            }
    return object;
}

static Status print_run(Pool *pool, const char *path) {
    Model *model;
    const char *reading, *networks;
    TRY(model_open_together(pool, &model, path));
    if (options.networks && !options.json) {
        if (comm_rank() == 0) fputs(model->gan.text, stdout);
        return OK;
    }
    if (options.json)
        return json_print(json_pack(
            "{ss sI sI sI ss so so}", "checkpoint", model->path, "step", (json_int_t)model->step,
            "generator_parameters", (json_int_t)network_size(&model->gan.generator),
            "critic_parameters", (json_int_t)network_size(&model->gan.critic), "networks",
            model->gan.text, "settings", settings_to_json(&model->settings), "data",
            codec_to_json(model->codec, false)));
    TRY(codec_describe(pool, &reading, model->codec, true));
    TRY(model_describe(pool, &networks, model));
    if (comm_rank() == 0)
        printf("%s: step %lld of %lld\n%s\n\ntrained on %s\n%s\n", model->path,
               (long long)model->step, (long long)model->settings.training.steps, networks,
               model->settings.data.data, reading);
    return OK;
}

static Status print_data(Pool *pool) {
    Dataset *dataset;
    const char *text;
    TRY(dataset_open(pool, &dataset, &data, NULL));
    if (options.json) {
        json_t *object = json_pack("{sI sI}", "samples", (json_int_t)dataset_count(dataset),
                                   "held_out", (json_int_t)dataset_held_out_count(dataset));
        if (json_object_update_new(object, codec_to_json(dataset_codec(dataset), false)) == 0)
            return json_print(object);
        json_decref(object);
        return json_print(NULL);
    }
    TRY(codec_describe(pool, &text, dataset_codec(dataset), true));
    const char *weights;
    TRY(dataset_describe_weights(pool, &weights, dataset));
    if (comm_rank() == 0)
        printf("%s: %zu samples\n%s%s\n", data.data, dataset_count(dataset), text, weights);
    return OK;
}

static Status run(Pool *pool, Operands operands) {
    const bool has_operand = operands.count > 0, has_option = options_chosen(sets, &data.data);
    if (has_operand == has_option)
        return FAIL_USAGE("usage: wgan_dist info %s", info_command.usage);
    if (operands.count) data.data = operands.words[0];
    bool is_a_run = false;
    if (operands.count) TRY(is_run(&is_a_run, data.data));
    if (options.networks && !is_a_run)
        return FAIL_USAGE(
            "--networks is for a run, which %s is not; train with --steps 0 to get one", data.data);
    return is_a_run ? print_run(pool, data.data) : print_data(pool);
}

const Command info_command = {
    "info",    "RUN|DATA [options]", "say what a run holds, or how data will be read", 0, 1, sets,
    .run = run};
