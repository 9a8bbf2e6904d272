// Opens a data set of any kind.
#include <string.h>
#include <xxhash.h>

#include "base/files.h"
#include "comm/comm.h"
#include "comm/node.h"
#include "data/formats/survey_once.h"
#include "data/sets/dataset_array.h"
#include "data/sets/dataset_table.h"
#include "data/sets/holdout.h"
#include "kernel/random.h"

// `values` is [stored_count x width].
static void add_to_fingerprints(Dataset *dataset, const double *values, size_t width) {
    const size_t bytes = dataset->stored_count * width * sizeof *values;
    if (bytes == 0) return;
    dataset->fingerprint = XXH3_64bits_withSeed(values, bytes, dataset->fingerprint);
    if (dataset->format_1_fingerprint)
        dataset->format_1_fingerprint =
            XXH3_64bits_withSeed(values, bytes, dataset->format_1_fingerprint);
}

Status dataset_reopen(Pool *pool, Dataset **opened, const DataOptions *options, const Codec *known,
                      const DataFacts *facts) {
    DataOptions *kept; // a source reads them whenever it opens a file
    TRY(POOL_ALLOC(pool, &kept, 1));
    TRY(POOL_ALLOC(pool, opened, 1));
    *kept = *options;
    Dataset *dataset = *opened;
    Request request = {.options = kept, .known = known};
    bool is_table;
    if (!options->data) return FAIL_USAGE("--data needs a value");
    TRY(pool_format(pool, &dataset->name, "%s", options->data));
    TRY(location_find_once(pool, &request.location, &is_table, dataset->name));
    if (options->group && !is_table)
        return FAIL_USAGE("--group names a column, and %s is not a table", dataset->name);
    if (is_table && !known &&
        (options->shape || options->crop || options->periodic ||
         options->condition_kind == CONDITION_FIELD))
        return FAIL_USAGE(
            "--shape, --crop, --periodic and fields are for arrays, and %s is a table",
            dataset->name);
    if (known && known->columns && !is_table)
        return FAIL("%s is not a table, unlike the model or data that it goes with", dataset->name);
    TRY(is_table ? dataset_open_table(pool, dataset, &request)
                 : dataset_open_array(pool, dataset, &request, facts));

    add_to_fingerprints(dataset, dataset->conditions,
                        condition_part_count(&dataset->codec->condition));
    if (dataset->paired)
        dataset->fingerprint += XXH3_64bits(&dataset->paired->fingerprint, sizeof(uint64_t));
    TRY(symmetry_parse(&dataset->symmetry, options->symmetry, &dataset->codec->form));
    if (dataset->weights) add_to_fingerprints(dataset, dataset->weights, 1);
    dataset->facts.holds_out_groups = facts ? facts->holds_out_groups : dataset->group_count > 1;
    TRY(holdout_choose(pool, dataset, options->holdout));
    return dataset_sum_weights(pool, dataset);
}

Status dataset_open(Pool *pool, Dataset **opened, const DataOptions *options, const Codec *known) {
    return dataset_reopen(pool, opened, options, known, NULL);
}

static bool names_files(const char *text) {
    SCOPED_POOL(scratch);
    Location location;
    return location_find(&scratch, &location, text) == OK && location.format != &toy_format;
}

static Status make_absolute(Pool *pool, const char **text) {
    if (!*text || **text == '/') return OK;
    bool is_path = comm_rank() == 0 && names_files(*text);
    TRY(comm_broadcast(&is_path, sizeof is_path, 0));
    return is_path ? path_make_absolute(pool, text) : OK;
}

Status dataset_absolute_options(Pool *pool, DataOptions *options, const Dataset *dataset) {
    const bool is_table = dataset->source == NULL;
    const char *const relative_data = options->data;
    TRY(make_absolute(pool, &options->data));
    // A column may be named by its path in an HDF5 file, which must stay under that of the data.
    if (dataset->weights && (!dataset->weights_are_a_column ||
                             strncmp(options->weights, relative_data, strlen(relative_data)) == 0))
        TRY(make_absolute(pool, &options->weights));
    return is_table ? OK : make_absolute(pool, &options->condition); // a table's names its columns
}

Status dataset_random(Pool *pool, Dataset **made, const SampleForm *form, size_t count) {
    Codec *codec;
    TRY(POOL_ALLOC(pool, &codec, 1));
    *codec = (Codec){.form = {.kind = form->kind, .bounded = form->bounded},
                     .type = form->kind == DATA_IMAGES ? VALUE_UINT8 : VALUE_FLOAT32,
                     .shape.axes = form->axes + 1,
                     .channel_axis = CHANNELS_LAST,
                     .transform_count = 1};
    memcpy(codec->shape.extent, form->extent, sizeof form->extent);
    codec->shape.extent[form->axes] = form->channels;
    TRY(POOL_ALLOC(pool, &codec->transforms, 1));
    *codec->transforms = transform_of_range(0, UINT8_MAX);
    TRY(codec_finish(pool, codec));

    TRY(POOL_ALLOC(pool, made, 1));
    Dataset *dataset = *made;
    const size_t bytes = value_types[codec->type].bytes;
    *dataset = (Dataset){.name = "random samples",
                         .codec = codec,
                         .stored_count = count,
                         .usable_count = count,
                         .sample_bytes = codec->value_count * bytes,
                         .type = codec->type};
    TRY(NODE_ALLOC(pool, &dataset->memory, count * dataset->sample_bytes));
    const Range share = node_share(count * codec->value_count);
    for (size_t i = share.first; i < range_end(share); i++) {
        const double value = (uint8_t)random_bits((RandomStream){0, RANDOM_TOY_DATA, 0}, i);
        values_narrow(dataset->memory + i * bytes, &value, codec->type, 1);
    }
    return node_barrier();
}
