#include "train/session_data.h"

#include "config/config_file.h"
#include "config/defaults.h"
#include "data/encoding/codec_match.h"
#include "data/formats/toy.h"
#include "data/sets/dataset_weights.h"

static Status refuse_change(Status status, const char *folder) {
    if (status == OK) return OK;
    status_record(
        "%s. To start a new run, choose another --out; add --init-from %s to start it from "
        "these weights",
        status_message(), folder);
    return status;
}

static const char *companions_of(const DataOptions *data) {
    if (data->condition && data->weights) return " with its --condition and --weights";
    if (data->weights) return " with its --weights";
    return data->condition ? " with its --condition" : "";
}

// A continued run keeps its settings and codec, and must be given the same data.
static Status open_same_data(Pool *pool, Session *session, const Checkpoint *checkpoint) {
    Settings *settings = session->settings;
    const OptionSet all[] = {EXPERIMENT_SETS(settings), {0}};
    const char *folder = settings->run.out;
    Codec *codec;
    const DataFacts *facts;
    TRY(refuse_change(checkpoint_read_settings(pool, all, checkpoint, REFUSE_CHANGES), folder));
    TRY(codec_load(pool, &codec, checkpoint->archive));
    TRY(facts_load(pool, &facts, checkpoint->archive));
    settings->data.needs_same_columns = true;
    TRY(status_in(dataset_reopen(pool, &session->dataset, &settings->data, codec, facts),
                  "cannot go on from %s", checkpoint->path));
    if (dataset_has_fingerprint(session->dataset, checkpoint->data_fingerprint)) return OK;
    return refuse_change(FAIL_USAGE("--data %s%s is not what the run in %s was trained on",
                                    settings->data.data, companions_of(&settings->data), folder),
                         folder);
}

// Without --data, a new run takes the old one's data. Other data is read as the old data was.
static Status inherit_data_options(Pool *pool, DataOptions *data, const Checkpoint *checkpoint,
                                   const Codec *old_codec) {
    const OptionSet own_sets[] = {{&data_option_group, data}, {0}};
    if (!options_chosen(own_sets, &data->image_size) && old_codec->form.kind == DATA_IMAGES)
        data->image_form = &old_codec->form;
    if (!data->condition && !condition_width(&old_codec->form))
        TRY(options_set(pool, own_sets, "condition", "none")); // or subfolders would be classes

    DataOptions old;
    const OptionSet old_sets[] = {{&data_option_group, &old}, {0}};
    TRY(options_reset(pool, old_sets));
    TRY(checkpoint_read_settings(pool, old_sets, checkpoint, KEEP_CHOSEN));
    TRY(data_options_inherit(pool, data, &old));
    if (!options_chosen(own_sets, &data->data))
        return checkpoint_read_settings(pool, own_sets, checkpoint, KEEP_CHOSEN);
    // A table's condition names columns, but a file of labels is for the old data alone.
    if (old_codec->columns && !data->condition) data->condition = old.condition;
    data->weights_are_inherited = !options_chosen(own_sets, &data->weights);
    if (data->weights_are_inherited) data->weights = old.weights;
    return OK;
}

static Status check_match(const Codec *fresh, const Codec *old, const DataOptions *data) {
    SCOPED_POOL(scratch);
    CodecMatch match;
    TRY(codec_match(&scratch, &match, fresh, old));
    if (condition_width(&old->form) && !condition_width(&fresh->form) && !data->condition)
        return FAIL_USAGE("it is conditional, so %s needs its labels: give --condition, or "
                          "--condition none to do without",
                          data->data);
    return OK;
}

// A run that starts from another's weights fits a codec of its own, even to the same path, so that
// its ranges, categories and mix of conditions are those of the data as it is now.
static Status open_new_data(Pool *pool, Session *session, const Checkpoint *checkpoint) {
    Settings *settings = session->settings;
    const OptionSet network[] = {{&network_option_group, &settings->network}, {0}};
    Codec *old;
    TRY(codec_load(pool, &old, checkpoint->archive));
    TRY(checkpoint_read_settings(pool, network, checkpoint, KEEP_CHOSEN));
    // A checkpoint from before --levels does not name it, and the recipe must not add layers.
    TRY(config_apply(pool, network, "levels=plain", checkpoint->path, KEEP_CHOSEN));
    TRY(inherit_data_options(pool, &settings->data, checkpoint, old));
    TRY(dataset_open(pool, &session->dataset, &settings->data, NULL));
    if (!dataset_is_weighted(session->dataset)) settings->data.weights = NULL; // if inherited
    return status_in(check_match(dataset_codec(session->dataset), old, &settings->data),
                     "cannot start from %s", checkpoint->path);
}

Status session_resolve_settings(Pool *pool, Settings *settings, const Dataset *dataset) {
    NetworkOptions *network = &settings->network;
    const OptionSet sets[] = {{&network_option_group, network}, {0}};
    const bool is_norm_chosen = options_chosen(sets, &network->batch_norm);
    const SampleForm *form = codec_form(dataset_codec(dataset));
    const size_t samples = dataset_effective_count(dataset);
    const bool has_negative_weights = dataset_has_negative_weights(dataset);
    if (!toy_exists(settings->data.data))
        TRY(settings_choose_recipe(pool, settings, form, samples, has_negative_weights));
    TRY(settings_resolve(pool, settings, form, samples));
    // The statistics of a real minibatch would count negative samples as positive.
    if (has_negative_weights && !is_norm_chosen) network->batch_norm &= ~NORM_CRITIC;
    return OK;
}

Status session_open_data(Pool *pool, Session *session, const Checkpoint *checkpoint) {
    Settings *settings = session->settings;
    if (session->resumed_from)
        TRY(open_same_data(pool, session, checkpoint));
    else if (checkpoint)
        TRY(open_new_data(pool, session, checkpoint));
    else
        TRY(dataset_open(pool, &session->dataset, &settings->data, NULL));
    // So that the run's settings hold for commands that are run from other folders.
    TRY(dataset_absolute_options(pool, &settings->data, session->dataset));
    return session_resolve_settings(pool, settings, session->dataset);
}
