#include "train/checkpoint.h"

#include <ctype.h>
#include <string.h>
#include <unistd.h>

#include "base/files.h"
#include "base/log.h"
#include "comm/node.h"
#include "store/run_folder.h"
#include "train/state_dict.h"

static Status settings_name(Pool *pool, const char **name, const OptionSet *set) {
    const char *title = set->group->title;
    return pool_format(pool, name, "settings/%c%s", tolower((unsigned char)*title), title + 1);
}

static Status write_settings(Archive *archive, Settings *settings) {
    SCOPED_POOL(scratch);
    const OptionSet sets[] = {EXPERIMENT_SETS(settings)};
    for (size_t i = 0; i < COUNT_OF(sets); i++) {
        const char *name, *text;
        TRY(settings_name(&scratch, &name, &sets[i]));
        TRY(config_format(&scratch, &text, (const OptionSet[]){sets[i], {0}}));
        TRY(archive_put_text(archive, name, text));
    }
    return OK;
}

// Format 1 has no text. Its networks are what the mlp and dcgan builders make of its settings.
Status checkpoint_read_networks(Pool *pool, NetworkOptions *options, const Checkpoint *checkpoint) {
    options->recorded = NULL;
    return checkpoint->format == 1
               ? OK
               : archive_get_text(pool, checkpoint->archive, &options->recorded, "networks");
}

static Status read_group(Pool *pool, const OptionSet *set, const Checkpoint *checkpoint,
                         Precedence precedence) {
    const char *name, *text;
    TRY(settings_name(pool, &name, set));
    TRY(archive_get_text(pool, checkpoint->archive, &text, name));
    return config_apply(pool, (const OptionSet[]){*set, {0}}, text, checkpoint->path, precedence);
}

// The recorded text stands in for the old run's file, which may be gone. Built-in networks are
// built again for a new run, so that they fit its data.
static Status read_network_group(Pool *pool, const OptionSet *set, const Checkpoint *checkpoint,
                                 Precedence precedence) {
    NetworkOptions *options = set->values;
    const bool has_own_file = options->networks;
    TRY(read_group(pool, set, checkpoint, precedence));
    const bool keeps_networks = precedence == REFUSE_CHANGES || options->networks;
    return keeps_networks && !has_own_file ? checkpoint_read_networks(pool, options, checkpoint)
                                           : OK;
}

Status checkpoint_read_settings(Pool *pool, const OptionSet *sets, const Checkpoint *checkpoint,
                                Precedence precedence) {
    for (const OptionSet *set = sets; set->group; set++)
        TRY(set->group == &network_option_group
                ? read_network_group(pool, set, checkpoint, precedence)
                : read_group(pool, set, checkpoint, precedence));
    return OK;
}

static Status transfer_final(Archive *archive, Transfer transfer, const char *name,
                             const Network *network, Trained final) {
    TRY(transfer_parameters(archive, transfer, name, network, final.parameters));
    return transfer_statistics(archive, transfer, name, network, final.statistics);
}

Status checkpoint_read_final(Trained final, const Checkpoint *checkpoint, const char *name,
                             const Network *network) {
    return transfer_final(checkpoint->archive, LOAD, name, network, final);
}

// What the node shares. The training parameters are stored only where the final ones differ.
static Status transfer_weights(Archive *archive, Transfer transfer, const char *name,
                               const Network *network, const Weights *weights, Trained final) {
    SCOPED_POOL(scratch);
    const struct {
        const char *part;
        float *values;
    } arrays[] = {
        {"parameters", final.parameters != weights->parameters ? weights->parameters : NULL},
        {"first_moment", weights->first_moment},
        {"second_moment", weights->second_moment},
    };
    TRY(transfer_final(archive, transfer, name, network, final));
    for (size_t i = 0; i < COUNT_OF(arrays); i++) {
        const char *group;
        TRY(pool_format(&scratch, &group, "training/%s/%s", name, arrays[i].part));
        if (arrays[i].values)
            TRY(transfer_parameters(archive, transfer, group, network, arrays[i].values));
    }
    return OK;
}

static Status transfer_both_networks(Archive *archive, Transfer transfer, const Trainer *trainer) {
    TRY(transfer_weights(archive, transfer, "generator", &trainer->gan.generator,
                         &trainer->generator, trainer->final_generator));
    return transfer_weights(archive, transfer, "critic", &trainer->gan.critic, &trainer->critic,
                            trainer->final_critic);
}

// What each rank has its own copy of.
static Status transfer_rank_state(Archive *archive, Transfer transfer, Trainer *trainer) {
    static const char spectral[] = "training/critic/spectral";
    const struct {
        const char *name;
        int64_t *value;
    } counters[] = {{"step", &trainer->progress.step},
                    {"critic_updates", &trainer->progress.critic_updates},
                    {"updates_in_step", &trainer->progress.updates_in_step}};
    for (size_t i = 0; i < COUNT_OF(counters); i++)
        TRY(transfer == SAVE ? archive_set_attribute(archive, counters[i].name, *counters[i].value)
                             : archive_attribute(archive, counters[i].value, counters[i].name));
    for (size_t m = 0; m < trainer->spectral.matrix_count; m++) {
        const SpectralMatrix *kept = &trainer->spectral.matrices[m];
        const Layer *layer = &trainer->gan.critic.layers[kept->matrix->layer];
        const ConvShape *shape = &kept->matrix->shape;
        TRY(transfer_vector(archive, transfer, spectral, layer, "left", kept->left,
                            weight_rows(shape)));
        TRY(transfer_vector(archive, transfer, spectral, layer, "right", kept->right,
                            shape->small_channels));
    }
    return OK;
}

Status checkpoint_write(const char *path, Trainer *trainer, Settings *settings,
                        uint64_t data_fingerprint) {
    SCOPED_POOL(scratch);
    Archive *archive;
    TRY(archive_create(&scratch, &archive, path));
    TRY(archive_set_attribute(archive, "format_version", CHECKPOINT_FORMAT));
    TRY(archive_set_attribute(archive, "data_fingerprint", (int64_t)data_fingerprint));
    TRY(write_settings(archive, settings));
    TRY(archive_put_text(archive, "networks", trainer->gan.text));
    TRY(codec_save(archive, trainer->codec));
    TRY(facts_save(archive, trainer->data_facts));
    TRY(transfer_both_networks(archive, SAVE, trainer));
    TRY(transfer_rank_state(archive, SAVE, trainer));
    return archive_commit(archive);
}

// A --networks file may move or change its comments, but not its layers.
static Status refuse_other_networks(const Trainer *trainer, const Checkpoint *checkpoint) {
    SCOPED_POOL(scratch);
    NetworkOptions recorded = *trainer->network_options;
    Gan gan;
    if (!recorded.networks || recorded.recorded) return OK;
    TRY(checkpoint_read_networks(&scratch, &recorded, checkpoint));
    recorded.networks = NULL;
    TRY(gan_build(&scratch, &gan, &recorded, &trainer->gan.form));
    if (strcmp(gan.text, trainer->gan.text) == 0) return OK;
    return FAIL_USAGE(
        "--networks %s does not have the layers of %s, and they cannot change in a run. "
        "Leave it out to continue, or choose another --out",
        trainer->network_options->networks, checkpoint->path);
}

Status checkpoint_resume(Trainer *trainer, const Checkpoint *checkpoint) {
    TRY(refuse_other_networks(trainer, checkpoint));
    TRY(node_barrier()); // no rank is still reading the random weights
    if (node_rank() == 0) TRY(transfer_both_networks(checkpoint->archive, LOAD, trainer));
    TRY(transfer_rank_state(checkpoint->archive, LOAD, trainer));
    TRY(node_barrier());
    if (trainer->spectral.network) spectral_normalise(&trainer->spectral);
    return OK;
}

Status checkpoint_open(Pool *pool, Checkpoint *checkpoint, const char *path) {
    int64_t format, fingerprint;
    checkpoint->path = path;
    TRY(archive_open(pool, &checkpoint->archive, path));
    if (archive_attribute(checkpoint->archive, &format, "format_version") != OK)
        return FAIL("%s is not a checkpoint of wgan_dist: it has no format_version", path);
    if (format > CHECKPOINT_FORMAT)
        return FAIL("%s has format_version %lld, and this wgan_dist reads up to %d; upgrade it",
                    path, (long long)format, CHECKPOINT_FORMAT);
    checkpoint->format = format;
    TRY(archive_attribute(checkpoint->archive, &fingerprint, "data_fingerprint"));
    checkpoint->data_fingerprint = (uint64_t)fingerprint;
    return archive_attribute(checkpoint->archive, &checkpoint->step, "step");
}

// A checkpoint of a newer format counts as whole, so that it is refused rather than passed over.
static Status verify(const char *path) {
    SCOPED_POOL(scratch);
    Archive *archive;
    int64_t format;
    TRY(archive_open(&scratch, &archive, path));
    TRY(archive_attribute(archive, &format, "format_version"));
    return format > CHECKPOINT_FORMAT ? OK : archive_verify(archive);
}

Status checkpoint_find_newest(Pool *pool, const char **path, const char *folder) {
    RunFile *files;
    size_t count;
    *path = NULL;
    TRY(run_files_list(pool, &files, &count, folder, RUN_CHECKPOINT));
    for (size_t i = count; i--;) {
        *path = files[i].path;
        if (access(*path, R_OK) != 0) return FAIL_ERRNO("cannot read %s", *path);
        if (verify(*path) == OK) return OK;
        if (i)
            log_warning("%s is damaged, so the one before it is used (%s)", *path,
                        status_message());
    }
    return count ? status_in(FAILED, "every checkpoint in %s is damaged", folder) : OK;
}

Status checkpoint_locate(Pool *pool, const char **path, const char *run) {
    if (access(run, R_OK) != 0) return FAIL_ERRNO("cannot read the run %s", run);
    if (!path_is_folder(run)) return pool_format(pool, path, "%s", run);
    TRY(checkpoint_find_newest(pool, path, run));
    return *path ? OK : FAIL("%s has no checkpoint yet; is it the --out of a training run?", run);
}
