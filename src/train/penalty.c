#include "train/penalty.h"

#include <math.h>

#include "kernel/sums.h"
#include "kernel/threads.h"
#include "nn/conditioning.h"
#include "nn/tangent.h"

// Fills the mixed slot of the critic's values at `index`, whose rows have `width` floats.
static void mix(const Pass *pass, size_t index, size_t width, const float *real_share) {
    const float *real = pass_slot(pass, pass->values, index, REAL_SLOT);
    const float *fake = pass_slot(pass, pass->values, index, FAKE_SLOT);
    float *mixed = pass_slot(pass, pass->values, index, MIXED_SLOT);
#pragma omp parallel for if (pass->slot_rows * width >= PARALLEL_FROM)
    for (size_t row = 0; row < pass->slot_rows; row++)
        for (size_t i = row * width; i < (row + 1) * width; i++)
            mixed[i] = fake[i] + real_share[row] * (real[i] - fake[i]);
}

Status penalty_forward(Trainer *trainer) {
    enum { COSTLY_FROM_INPUTS = 128 };
    Pass *pass = &trainer->critic_pass;
    const Layer *first = pass->network->layers;
    const size_t rows = shard_rows(trainer), slots = MIXED_SLOT + 1;
    float *real_share = trainer->scratch;
    random_uniform(real_share,
                   trainer_stream(trainer, RANDOM_MIXING, trainer->progress.critic_updates),
                   trainer->batching.shard.first, rows);
    mix(pass, 0, first->inputs, real_share);
    if (weight_rows(&first->shape) < COSTLY_FROM_INPUTS) return pass_forward(pass, slots);

    // The first layer is linear up to its activation, so its results can be mixed instead.
    Epilogue bias = plain_epilogue(first, pass->parameters);
    bias.activation = NO_ACTIVATION;
    forward_map(first, pass->convs)(pass->values[1], pass->values[0],
                                    pass->parameters + first->weight.first, MIXED_SLOT * rows,
                                    &bias, pass->convs);
    mix(pass, 1, first->outputs, real_share);
    epilogue_apply_threaded(pass->values[1], pass->values[1],
                            &(Epilogue){.activation = first->activation}, slots * rows,
                            first->outputs);
    return pass_forward_from(pass, 1, slots);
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
