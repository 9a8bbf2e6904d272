// Measures the batch-norm statistics of the networks that sample and score.
#include <math.h>

#include "comm/comm.h"
#include "nn/ops/batch_norm.h"
#include "nn/walk.h"
#include "train/trainer.h"

static const uint64_t CALIBRATION_ROUND = 1ULL << 55; // beyond any update's
static const double CHEAP_PRODUCTS = 0x1p32;          // take a fraction of a second

typedef Status FillInputs(Trainer *trainer, size_t minibatch);

static Status fill_latents(Trainer *trainer, size_t minibatch) {
    const Range shard = trainer->batching.shard;
    trainer_draw_conditions(trainer, trainer->conditions, minibatch);
    const RandomStream stream =
        trainer_stream(trainer, RANDOM_LATENTS, CALIBRATION_ROUND + minibatch);
    pass_feed(&trainer->generator_pass, 0,
              &(Feed){shard, .conditions = trainer->conditions, .stream = stream});
    return OK;
}

// Takes the minibatches that training needs next, which data on disk has at hand.
static Status fill_reals(Trainer *trainer, size_t minibatch) {
    TRY(sampler_draw(trainer->sampler, trainer->reals, trainer->conditions,
                     trainer->progress.critic_updates + minibatch));
    feed_critic(trainer, 0, trainer->reals, trainer->conditions);
    return OK;
}

// A mean over n values is off by 1/sqrt(n) of their spread, which shifts every sample alike. A
// convolution averages over its points as well; a dense layer needs as many samples as are cheap.
static size_t calibration_minibatches(const Network *network, size_t batch) {
    enum { FEWEST_SAMPLES = 1024, MOST_SAMPLES = 32768, MOST_DENSE_MINIBATCHES = 256 };
    const size_t fewest = divide_up(FEWEST_SAMPLES, batch);
    bool has_dense_norm = false;
    for (const Layer *layer = network->layers; layer <= last_layer(network); layer++)
        has_dense_norm |= layer->statistics.count && layer->out.axes == 0;
    if (!has_dense_norm) return fewest;
    const size_t cheap = (size_t)fmin(MOST_SAMPLES, CHEAP_PRODUCTS / network_products(network));
    return max_size(fewest, min_size(cheap / batch, MOST_DENSE_MINIBATCHES));
}

// Running statistics would belong to the training weights, not to their average. These are measured
// on the very weights that they go with, and leave no state to save.
static Status calibrate(Trainer *trainer, Trained final, Pass pass, FillInputs *fill) {
    const Network *network = pass.network;
    const size_t minibatches = calibration_minibatches(network, trainer->batching.batch);
    if (!network->has_batch_norm) return OK;
    SCOPED_POOL(scratch);
    double *statistics;
    TRY(POOL_ALLOC(&scratch, &statistics, network->statistics_floats));
    pass.parameters = final.parameters;
    for (size_t minibatch = 0; minibatch < minibatches; minibatch++) {
        TRY(fill(trainer, minibatch));
        TRY(walk_forward(&pass, 1));
        batch_norm_add_moments(statistics, &pass, 1.0 / (double)minibatches);
    }
    TRY(comm_sum(statistics, network->statistics_floats));
    for (size_t i = 0; i < network->statistics_floats; i++)
        final.statistics[i] = (float)statistics[i];
    return OK;
}

Status trainer_calibrate(Trainer *trainer) {
    TRY(calibrate(trainer, trainer->final_generator, trainer->generator_pass, fill_latents));
    if (trainer->retoucher) TRY(retoucher_fit(trainer->retoucher, trainer->final_generator));
    return calibrate(trainer, trainer->final_critic, trainer->critic_pass, fill_reals);
}
