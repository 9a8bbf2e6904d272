#include "train/penalty.h"

#include <math.h>

#include "kernel/sums.h"
#include "kernel/threads.h"
#include "nn/conditioning.h"
#include "nn/tangent.h"

void penalty_mix(Trainer *trainer) {
    const Pass *pass = &trainer->critic_pass;
    const size_t width = pass->network->layers[0].inputs, rows = shard_rows(trainer);
    const float *real = pass_input(pass, REAL_SLOT), *fake = pass_input(pass, FAKE_SLOT);
    float *mixed = pass_input(pass, MIXED_SLOT), *real_share = trainer->scratch;
    random_uniform(real_share,
                   trainer_stream(trainer, RANDOM_MIXING, trainer->progress.critic_updates),
                   trainer->batching.shard.first, rows);
#pragma omp parallel for if (rows * width >= PARALLEL_FROM)
    for (size_t row = 0; row < rows; row++)
        for (size_t i = row * width; i < (row + 1) * width; i++)
            mixed[i] = fake[i] + real_share[row] * (real[i] - fake[i]);
}

double penalty_propagate(Trainer *trainer) {
    Pass *pass = &trainer->critic_pass;
    const Gan *gan = &trainer->gan;
    const size_t features = gan->form.features, rows = shard_rows(trainer);
    const double weight = trainer->options->penalty / (double)trainer->batching.batch;
    float *slopes = trainer->scratch; // dD/dx, then the penalty's gradient in it
    gan_sample_gradient(slopes, gan, pass_input_gradient(pass, MIXED_SLOT), rows);

    double penalty = 0;
    for (float *slope = slopes; slope < slopes + rows * features; slope += features) {
        const double norm = sqrt(dot_product(slope, slope, features));
        const float factor = norm > 0 ? (float)(2 * weight * (norm - 1) / norm) : 0;
        penalty += weight * (norm - 1) * (norm - 1);
        for (size_t i = 0; i < features; i++)
            slope[i] *= factor;
    }
    float *direction = pass_input(pass, MIXED_SLOT + tangent_slots(pass->network) - 1);
    gan_critic_inputs(direction, gan, slopes, NULL, rows);
    tangent_propagate(pass, MIXED_SLOT, trainer->scratch);
    return penalty;
}
