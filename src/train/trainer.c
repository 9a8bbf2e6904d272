#include "train/trainer.h"

#include <string.h>

#include "comm/comm.h"
#include "comm/node.h"
#include "nn/conditioning.h"
#include "nn/tangent.h"
#include "train/overlap.h"

enum { PREPARED_FLOATS = 6 << 20 };
enum { GENERATOR_ROUND, CRITIC_ROUND };               // of the stream of initial weights
static const uint64_t CALIBRATION_ROUND = 1ULL << 55; // beyond any update's

// One pass is faster and needs fewer reductions, as long as it stays in cache. All ranks must get
// the same answer, so this goes by the largest shard.
static size_t count_prepared_slots(const Trainer *trainer) {
    const Network *generator = &trainer->gan.generator;
    size_t floats = 0;
    for (size_t l = 0; l < generator->layer_count; l++)
        floats += generator->layers[l].outputs;
    floats *= divide_up(trainer->batching.batch, comm_size());
    return min_size(trainer->options->critic_steps + 1,
                    max_size(1, PREPARED_FLOATS / max_size(floats, 1)));
}

static Status create_weights(Pool *pool, Trainer *trainer) {
    const Gan *gan = &trainer->gan;
    Weights *generator = &trainer->generator, *critic = &trainer->critic;
    TRY(weights_create(pool, generator, gan->generator.parameter_count, trainer->options,
                       trainer->options->ema > 0));
    TRY(weights_create(pool, critic, gan->critic.parameter_count, trainer->options, false));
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
    TRY(POOL_ALLOC(pool, &trainer->final_generator.statistics, gan->generator.statistics_count));
    return POOL_ALLOC(pool, &trainer->final_critic.statistics, gan->critic.statistics_count);
}

static Status create_buffers(Pool *pool, Trainer *trainer) {
    const Gan *gan = &trainer->gan;
    const size_t critic_slots =
        MIXED_SLOT + (trainer->loss->constraint == PENALISED ? tangent_slots(&gan->critic) : 0);
    trainer->prepared_slots = count_prepared_slots(trainer);
    TRY(pass_create(pool, &trainer->generator_pass, &gan->generator, trainer->generator.parameters,
                    trainer->batching, trainer->prepared_slots));
    TRY(pass_create(pool, &trainer->critic_pass, &gan->critic, trainer->final_critic.parameters,
                    trainer->batching, critic_slots));
    const size_t rows = trainer->prepared_slots * shard_rows(trainer);
    TRY(POOL_ALLOC(pool, &trainer->reals, rows * gan->form.features));
    TRY(POOL_ALLOC(pool, &trainer->conditions, rows * condition_width(&gan->form)));
    return POOL_ALLOC(pool, &trainer->scratch, shard_rows(trainer) * widest_layer(&gan->critic));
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
    trainer->loss = &losses[options->loss];
    trainer->codec = dataset_codec(dataset);
    trainer->data_facts = dataset_facts(dataset);
    trainer->batching =
        (Batching){options->batch, options->norm_group ? options->norm_group : options->batch,
                   comm_share(options->batch)};
    TRY(gan_build(&trainer->gan, &settings->network, codec_form(trainer->codec)));
    TRY(sampler_create(pool, &trainer->sampler, dataset, options->seed, options->batch));
    TRY(create_weights(pool, trainer));
    TRY(plan_overlap(pool, trainer));
    return create_buffers(pool, trainer);
}

typedef Status FillInputs(Trainer *trainer, size_t minibatch);

static Status fill_latents(Trainer *trainer, size_t minibatch) {
    const Range shard = trainer->batching.shard;
    codec_draw_conditions(trainer->conditions, trainer->codec, trainer->options->seed,
                          minibatch * trainer->batching.batch + shard.first, shard.count);
    gan_generator_inputs(pass_input(&trainer->generator_pass, 0), &trainer->gan, NULL,
                         trainer_stream(trainer, RANDOM_LATENTS, CALIBRATION_ROUND + minibatch),
                         trainer->conditions, shard);
    return OK;
}

// Takes the minibatches that training needs next, which data on disk has at hand.
static Status fill_reals(Trainer *trainer, size_t minibatch) {
    TRY(sampler_draw(trainer->sampler, trainer->reals, trainer->conditions,
                     trainer->progress.critic_updates + minibatch));
    gan_critic_inputs(pass_input(&trainer->critic_pass, 0), &trainer->gan, trainer->reals,
                      trainer->conditions, shard_rows(trainer));
    return OK;
}

// A mean over n values is off by 1/sqrt(n) of their spread, which shifts every sample alike. A
// convolution averages over its points as well; a dense layer needs as many samples as are cheap.
static size_t calibration_minibatches(const Network *network, size_t batch) {
    enum { FEWEST_SAMPLES = 1024, MOST_SAMPLES = 32768, MOST_DENSE_MINIBATCHES = 256 };
    const size_t cheap = min_size(MOST_SAMPLES, (4ULL << 30) / network->parameter_count);
    const size_t dense = min_size(cheap / batch, MOST_DENSE_MINIBATCHES);
    return max_size(divide_up(FEWEST_SAMPLES, batch),
                    network->architecture == ARCH_MLP ? dense : 0);
}

// Running statistics would belong to the training weights, not to their average. These are measured
// on the very weights that they go with, and leave no state to save.
static Status calibrate(Trainer *trainer, Trained final, Pass pass, FillInputs *fill) {
    const Network *network = pass.network;
    const size_t minibatches = calibration_minibatches(network, trainer->batching.batch);
    if (!network->statistics_count) return OK;
    SCOPED_POOL(scratch);
    double *statistics;
    TRY(POOL_ALLOC(&scratch, &statistics, network->statistics_count));
    pass.parameters = final.parameters;
    for (size_t minibatch = 0; minibatch < minibatches; minibatch++) {
        TRY(fill(trainer, minibatch));
        TRY(pass_forward(&pass, 1));
        for (size_t l = 0; l < network->layer_count; l++)
            if (network->layers[l].has_norm)
                batch_norm_add_moments(statistics + network->layers[l].statistics.first,
                                       &pass.norms[l], 1.0 / minibatches);
    }
    TRY(comm_sum(statistics, network->statistics_count));
    for (size_t i = 0; i < network->statistics_count; i++)
        final.statistics[i] = (float)statistics[i];
    return OK;
}

Status trainer_calibrate(Trainer *trainer) {
    TRY(calibrate(trainer, trainer->final_generator, trainer->generator_pass, fill_latents));
    return calibrate(trainer, trainer->final_critic, trainer->critic_pass, fill_reals);
}
