#include "train/session_data.h"

#include "config/defaults.h"

static Status refuse_change(Status status, const char *folder) {
    if (status == OK) return OK;
    status_record(
        "%s. To start a new run, choose another --out; add --init-from %s to start it from "
        "these weights",
        status_message(), folder);
    return status;
}

static Status inherit_settings(Pool *pool, Settings *settings, const Checkpoint *checkpoint,
                               bool resumes) {
    const OptionSet all[] = {EXPERIMENT_SETS(settings), {0}};
    if (resumes)
        return refuse_change(checkpoint_read_settings(pool, all, checkpoint, REFUSE_CHANGES),
                             settings->run.out);
    // A new run takes the old networks, and the old data unless it names its own.
    const OptionSet data_and_network[] = {
        {&data_option_group, &settings->data}, {&network_option_group, &settings->network}, {0}};
    return checkpoint_read_settings(pool,
                                    data_and_network + options_chosen(all, &settings->data.data),
                                    checkpoint, KEEP_CHOSEN);
}

Status session_open_data(Pool *pool, Session *session, const Checkpoint *checkpoint) {
    Settings *settings = session->settings;
    Codec *codec = NULL;
    if (checkpoint) {
        TRY(inherit_settings(pool, settings, checkpoint, session->resumed_from));
        TRY(codec_load(pool, &codec, checkpoint->archive));
    }
    const Status opened = dataset_open(pool, &session->dataset, &settings->data, codec);
    TRY(checkpoint ? status_in(opened, "cannot go on from %s", checkpoint->path) : opened);
    if (checkpoint && session->resumed_from &&
        dataset_fingerprint(session->dataset) != checkpoint->data_fingerprint)
        return refuse_change(
            FAIL_USAGE("--data %s%s is not what the run in %s was trained on", settings->data.data,
                       settings->data.condition ? " with its --condition" : "", settings->run.out),
            settings->run.out);
    TRY(dataset_absolute_options(pool, &settings->data)); // for commands run from other folders
    return settings_resolve(pool, settings, codec_form(dataset_codec(session->dataset)),
                            dataset_count(session->dataset));
}
