#include "train/trainer.h"

#include <string.h>

#include "base/memory_limit.h"
#include "comm/comm.h"
#include "comm/node.h"
#include "data/sets/dataset_weights.h"
#include "nn/augment.h"
#include "train/overlap.h"

enum { PREPARED_FLOATS = 12 << 20 };    // of values, which stay in a shared cache
enum { GENERATOR_ROUND, CRITIC_ROUND }; // of the stream of initial weights

// One pass is faster and needs fewer reductions, as long as it stays in cache. All ranks must get
// the same answer, so this goes by the largest shard.
static size_t count_prepared_slots(const Trainer *trainer) {
    const size_t rows = divide_up(trainer->batching.batch, comm_size());
    const size_t fitting = PREPARED_FLOATS / network_values(&trainer->gan.generator) / rows;
    return min_size(trainer->options->critic_steps + 1, max_size(1, fitting));
}

static size_t count_critic_slots(const Trainer *trainer) {
    const bool is_penalised = trainer->loss->constraint == PENALISED;
    return is_penalised ? MIXED_SLOT + tangent_slots(&trainer->gan.critic) : REAL_SLOT + 1;
}

static Status check_batch_norm(const Trainer *trainer) {
    const Constraint constraint = trainer->loss->constraint;
    const bool is_in_critic = trainer->gan.critic.has_batch_norm;
    if (is_in_critic && (constraint == PENALISED || constraint == SPECTRALLY_NORMALISED))
        return FAIL_USAGE("--loss %s cannot have batch norm in the critic: %s; use --batch-norm "
                          "generator or none, or take it out of --networks",
                          loss_names[trainer->options->loss],
                          constraint == PENALISED
                              ? "the penalty is on each sample's own gradient, and batch norm "
                                "makes a score depend on the other samples"
                              : "it rescales each layer and so undoes the Lipschitz bound");
    if ((is_in_critic || trainer->gan.generator.has_batch_norm) && trainer->batching.group < 2)
        return FAIL_USAGE("batch norm needs at least 2 samples in --batch and --norm-group; "
                          "--batch-norm none does without");
    return OK;
}

static Status check_negative_weights(const Trainer *trainer) {
    if (!trainer->has_negative_weights) return OK;
    if (trainer->loss->constraint == UNCONSTRAINED)
        return FAIL_USAGE("--loss %s cannot learn from negative --weights: its critic would gain "
                          "without limit on those samples alone; use a wgan loss",
                          loss_names[trainer->options->loss]);
    if (trainer->gan.critic.has_batch_norm)
        return FAIL_USAGE("batch norm in the critic would count samples with negative --weights as "
                          "positive; use --batch-norm generator or none, or take it out of "
                          "--networks");
    return OK;
}

static Status refuse_size(double minibatches, double weights, const char *place, double limit) {
    return FAIL_USAGE(
        "training needs %.1f GB for minibatches and %.1f GB for weights %s, which may use "
        "%.1f GB; lower --batch or --width, or use more nodes",
        minibatches / 1e9, weights / 1e9, place, limit / 1e9);
}

// Memory is granted before it is touched, so too large a job would be killed later with no message.
static Status check_memory(const Trainer *trainer) {
    const Gan *gan = &trainer->gan;
    const size_t rows = shard_rows(trainer);
    const double reals =
        (double)rows * (double)gan->form.features * (double)trainer->prepared_slots;
    const double minibatches = pass_bytes(&gan->generator, rows, trainer->prepared_slots) +
                               pass_bytes(&gan->critic, rows, count_critic_slots(trainer)) +
                               reals * sizeof(float);
    const double node_weights =
        weights_bytes(&gan->generator, trainer->options, trainer->options->ema > 0) +
        weights_bytes(&gan->critic, trainer->options, false);
    double host[] = {minibatches, node_weights / node_size()};
    TRY(host_sum(host, COUNT_OF(host)));
    if (host[0] + host[1] > memory_limit_of_host())
        return refuse_size(host[0], host[1], "on this host", memory_limit_of_host());
    if (minibatches + node_weights > memory_limit_of_process())
        return refuse_size(minibatches, node_weights, "in each rank", memory_limit_of_process());
    return OK;
}

static Status create_weights(Pool *pool, Trainer *trainer) {
    const Gan *gan = &trainer->gan;
    Weights *generator = &trainer->generator, *critic = &trainer->critic;
    TRY(weights_create(pool, generator, &gan->generator, trainer->options,
                       trainer->options->ema > 0));
    TRY(weights_create(pool, critic, &gan->critic, trainer->options, false));
    if (node_rank() == 0) {
        network_initialise(generator->parameters, &gan->generator,
                           trainer_stream(trainer, RANDOM_WEIGHTS, GENERATOR_ROUND));
        network_initialise(critic->parameters, &gan->critic,
                           trainer_stream(trainer, RANDOM_WEIGHTS, CRITIC_ROUND));
        if (generator->average)
            memcpy(generator->average, generator->parameters, generator->count * sizeof(float));
    }
    TRY(node_barrier());
    trainer->final_generator.parameters =
        generator->average ? generator->average : generator->parameters;
    trainer->final_critic.parameters = critic->parameters;
    if (trainer->loss->constraint == SPECTRALLY_NORMALISED) {
        TRY(spectral_create(pool, &trainer->spectral, &gan->critic, critic->parameters));
        spectral_start(&trainer->spectral, trainer->options->seed);
        trainer->final_critic.parameters = trainer->spectral.normalised;
    }
    TRY(POOL_ALLOC(pool, &trainer->final_generator.statistics, gan->generator.statistics_floats));
    return POOL_ALLOC(pool, &trainer->final_critic.statistics, gan->critic.statistics_floats);
}

static Status create_buffers(Pool *pool, Trainer *trainer) {
    const Gan *gan = &trainer->gan;
    TRY(pass_create(pool, &trainer->generator_pass, &gan->generator, trainer->generator.parameters,
                    trainer->batching, trainer->prepared_slots));
    TRY(pass_create(pool, &trainer->critic_pass, &gan->critic, trainer->final_critic.parameters,
                    trainer->batching, count_critic_slots(trainer)));
    const size_t rows = trainer->prepared_slots * shard_rows(trainer);
    TRY(POOL_ALLOC(pool, &trainer->reals, rows * gan->form.features));
    TRY(POOL_ALLOC(pool, &trainer->conditions, rows * condition_width(&gan->form)));
    TRY(POOL_ALLOC(pool, &trainer->factors, rows));
    return POOL_ALLOC(pool, &trainer->scratch, shard_rows(trainer) * gan->form.features);
}

static Status plan_overlap(Pool *pool, Trainer *trainer) {
    const size_t rows = divide_up(trainer->batching.batch, comm_size());
    TRY(overlap_plan(pool, &trainer->generator, &trainer->gan.generator, rows));
    // Spectral normalisation changes the gradients after the last layer's are known.
    if (trainer->loss->constraint == SPECTRALLY_NORMALISED) return OK;
    return overlap_plan(pool, &trainer->critic, &trainer->gan.critic, MIXED_SLOT * rows);
}

Status trainer_create(Pool *pool, Trainer **created, const Settings *settings, Dataset *dataset) {
    const TrainingOptions *options = &settings->training;
    TRY(POOL_ALLOC(pool, created, 1));
    Trainer *trainer = *created;
    trainer->options = options;
    trainer->network_options = &settings->network;
    trainer->loss = &losses[options->loss];
    trainer->codec = dataset_codec(dataset);
    trainer->data_facts = dataset_facts(dataset);
    trainer->has_negative_weights = dataset_has_negative_weights(dataset);
    trainer->batching =
        (Batching){options->batch, options->norm_group ? options->norm_group : options->batch,
                   comm_share(options->batch)};
    TRY(comm_agree(gan_build(pool, &trainer->gan, &settings->network, codec_form(trainer->codec))));
    trainer->prepared_slots = count_prepared_slots(trainer);
    TRY(check_batch_norm(trainer));
    TRY(check_negative_weights(trainer));
    TRY(comm_agree(check_memory(trainer)));
    TRY(sampler_create(pool, &trainer->sampler, dataset, options->seed, options->batch));
    TRY(create_weights(pool, trainer));
    TRY(plan_overlap(pool, trainer));
    TRY(retoucher_create(pool, &trainer->retoucher, &trainer->gan, dataset));
    return create_buffers(pool, trainer);
}

// Real samples are drawn by the magnitude of their weights, and lend their conditions to the fakes
// that the critic sees. Batch norm must meet that same mix in the generator's other minibatches.
void trainer_draw_conditions(const Trainer *trainer, float *conditions, uint64_t minibatch) {
    const Batching *batching = &trainer->batching;
    if (trainer->gan.form.field.features)
        sampler_last_fields(trainer->sampler, conditions);
    else if (trainer->has_negative_weights && condition_width(&trainer->gan.form))
        sampler_draw_conditions(trainer->sampler, conditions, minibatch);
    else
        codec_draw_conditions(conditions, trainer->codec, trainer->options->seed,
                              minibatch * batching->batch + batching->shard.first,
                              batching->shard.count);
}

// Each update changes its fakes and its real samples in ways of their own.
static Augmentation augmentation_of(const Trainer *trainer, size_t slot) {
    const Network *critic = &trainer->gan.critic;
    const uint64_t update = trainer->progress.step + trainer->progress.critic_updates;
    return (Augmentation){trainer->options->augment, critic->layers[critic->sample].out,
                          trainer_stream(trainer, RANDOM_AUGMENTATION, 2 * update + slot),
                          trainer->batching.shard};
}

void feed_critic(Trainer *trainer, size_t slot, const float *samples, const float *conditions) {
    Pass *pass = &trainer->critic_pass;
    pass_feed(pass, slot * shard_rows(trainer),
              &(Feed){trainer->batching.shard, samples, .conditions = conditions});
    if (!samples || trainer->options->augment == AUGMENT_NONE) return;
    const Augmentation augmentation = augmentation_of(trainer, slot);
    augment_images(pass_values(pass, pass->network->sample, slot), samples, &augmentation);
}

void gradient_at_fakes(float *gradient, Trainer *trainer) {
    const Pass *pass = &trainer->critic_pass;
    float *at_input = pass_deltas(pass, pass->network->sample, FAKE_SLOT);
    const Augmentation augmentation = augmentation_of(trainer, FAKE_SLOT);
    if (augmentation.strength == AUGMENT_NONE)
        memcpy(gradient, at_input, slot_floats(pass, pass->network->sample) * sizeof *gradient);
    else
        augment_backward(gradient, at_input, &augmentation);
}
