#include "train/model.h"

#include "comm/comm.h"
#include "train/checkpoint.h"

static Status read_network(Pool *pool, Trained *trained, const Checkpoint *checkpoint,
                           const char *name, const Network *network) {
    TRY(POOL_ALLOC(pool, &trained->parameters, network->floats));
    TRY(POOL_ALLOC(pool, &trained->statistics, network->statistics_floats));
    TRY(runners_create(pool, &trained->idle));
    return checkpoint_read_final(*trained, checkpoint, name, network);
}

Status model_open(Pool *pool, Model **opened, const char *run) {
    SCOPED_POOL(scratch); // closes the file
    Checkpoint checkpoint;
    Codec *codec;
    TRY(POOL_ALLOC(pool, opened, 1));
    Model *model = *opened;
    Settings *settings = &model->settings;
    TRY(checkpoint_locate(pool, &model->path, run));
    TRY(checkpoint_open(&scratch, &checkpoint, model->path));
    TRY(options_reset(pool, (const OptionSet[]){SETTINGS_SETS(settings), {0}}));
    TRY(checkpoint_read_settings(pool, (const OptionSet[]){EXPERIMENT_SETS(settings), {0}},
                                 &checkpoint, KEEP_CHOSEN));
    TRY(codec_load(pool, &codec, checkpoint.archive));
    model->codec = codec;
    TRY(facts_load(pool, &model->data_facts, checkpoint.archive));
    model->step = checkpoint.step;
    model->data_fingerprint = checkpoint.data_fingerprint;
    TRY(checkpoint_read_networks(pool, &settings->network, &checkpoint));
    TRY(gan_build(pool, &model->gan, &settings->network, codec_form(codec)));
    settings->network.latent = (int64_t)model->gan.latent; // a --networks file has its own
    TRY(read_network(pool, &model->generator, &checkpoint, "generator", &model->gan.generator));
    return read_network(pool, &model->critic, &checkpoint, "critic", &model->gan.critic);
}

Status model_open_together(Pool *pool, Model **model, const char *run) {
    const char *path = NULL;
    TRY(comm_agree(comm_rank() == 0 ? checkpoint_locate(pool, &path, run) : OK));
    TRY(comm_broadcast_text(pool, &path));
    return comm_agree(model_open(pool, model, path));
}

Status model_generate(const Model *model, float *samples, const float *latents,
                      const float *conditions, uint64_t seed, uint64_t first, size_t count) {
    return infer_samples(samples, &model->gan, model->generator, latents, conditions, seed,
                         (Range){first, count});
}

Status model_score(const Model *model, float *scores, const float *samples, const float *conditions,
                   Range rows) {
    return infer_scores(scores, &model->gan, model->critic, samples, conditions, rows);
}

size_t model_portion(const Model *model, const Network *network) {
    const Codec *codec = model->codec;
    return inference_portion(network, max_size(codec->value_count, codec->form.features));
}

Status model_describe(Pool *pool, const char **text, const Model *model) {
    const char *networks, *training;
    TRY(gan_describe(pool, &networks, &model->gan));
    TRY(training_describe(pool, &training, &model->settings.training));
    return pool_format(pool, text, "%s\n%s", networks, training);
}
