#include "metric/detector/classifier.h"

#include <math.h>
#include <string.h>

#include "kernel/simd.h"
#include "nn/notation.h"
#include "nn/walk.h"

static const char *const layers[] = {
    "clues = sample",
    "first = dense channels=64 bias leaky-relu",
    "second = dense channels=64 bias leaky-relu",
    "logit = dense channels=1 bias",
};

enum { BATCH = 128, FEWEST_STEPS_A_ROUND = 4, MOST_ROUNDS = 24, PATIENCE = 3 };

static const float RATE = 4e-3f, DECAY = 0.1f, BETA1 = 0.9f, BETA2 = 0.99f;

typedef struct {
    Network network;
    Pass learner, judge; // the second runs on the averaged parameters
    size_t count;
    float *parameters, *gradients, *first_moment, *second_moment, *average;
    uint64_t seed, steps;
} Classifier;

static Status classifier_create(Pool *pool, Classifier *c, size_t features, uint64_t seed) {
    *c = (Classifier){.seed = seed};
    c->network =
        network_start("detector", &(SampleForm){.channels = features, .features = features});
    for (size_t i = 0; i < COUNT_OF(layers); i++)
        TRY(notation_add_line(pool, &c->network, layers[i]));
    c->count = c->network.floats;
    float **arrays[] = {&c->parameters, &c->gradients, &c->first_moment, &c->second_moment,
                        &c->average};
    for (size_t i = 0; i < COUNT_OF(arrays); i++)
        TRY(POOL_ALLOC(pool, arrays[i], c->count));
    network_initialise(c->parameters, &c->network, (RandomStream){seed, RANDOM_WEIGHTS, 0});
    const Batching batching = {BATCH, BATCH, {0, BATCH}};
    TRY(pass_create(pool, &c->learner, &c->network, c->parameters, batching, 1));
    return pass_create(pool, &c->judge, &c->network, c->average, batching, 1);
}

// Adam with weight decay. The trainer's optimizer would not do, as all ranks must call it together.
VECTORISED static void update(const Classifier *c, float rate, float averaging) {
    float *restrict parameters = c->parameters, *restrict average = c->average;
    float *restrict first = c->first_moment, *restrict second = c->second_moment;
    const float *restrict gradients = c->gradients;
    const float tiny = 1e-12f; // also keeps the moments clear of slow, subnormal numbers
    for (size_t i = 0; i < c->count; i++) {
        first[i] = BETA1 * first[i] + (1 - BETA1) * gradients[i];
        first[i] = fabsf(first[i]) < tiny ? 0 : first[i];
        second[i] = BETA2 * second[i] + (1 - BETA2) * gradients[i] * gradients[i] + tiny * tiny;
        parameters[i] -= rate * first[i] / sqrtf(second[i] + tiny) + RATE * DECAY * parameters[i];
        average[i] += averaging * (parameters[i] - average[i]);
    }
}

static Status learn_batch(Classifier *c, Points inputs, const Split *split, size_t steps_a_round) {
    const size_t count = split->learning.count;
    size_t places[BATCH];
    for (size_t i = 0; i < BATCH; i++) {
        const uint64_t drawn = c->steps * BATCH + i;
        const RandomStream epoch = {c->seed, RANDOM_SHUFFLE, drawn / count};
        places[i] = random_permuted(epoch, drawn % count, count);
        memcpy(pass_values(&c->learner, c->network.sample, 0) + i * inputs.features,
               point_at(inputs, places[i]), inputs.features * sizeof(float));
    }
    TRY(walk_forward(&c->learner, 1));
    for (size_t i = 0; i < BATCH; i++)
        pass_output_gradient(&c->learner, 0)[i] =
            logistic_gradient(pass_output(&c->learner, 0)[i], places[i]) / BATCH;
    const Range slot = {0, 1};
    TRY(walk_backward(&c->learner, slot));
    walk_parameter_gradients(&c->learner, c->gradients, (Range){0, c->network.layer_count}, slot,
                             slot);
    c->steps++;
    const float unbiasing = sqrtf(1 - powf(BETA2, c->steps)) / (1 - powf(BETA1, c->steps));
    update(c, RATE * unbiasing, 1.0f / min_size(c->steps, steps_a_round));
    return OK;
}

static Status find_logits(float *logits, Classifier *c, Points inputs, Range places) {
    for (size_t first = places.first; first < range_end(places); first += BATCH) {
        const size_t count = min_size(BATCH, range_end(places) - first);
        memcpy(pass_values(&c->judge, c->network.sample, 0), point_at(inputs, first),
               count * inputs.features * sizeof(float));
        TRY(walk_forward(&c->judge, 1));
        memcpy(logits + first, pass_output(&c->judge, 0), count * sizeof *logits);
    }
    return OK;
}

Status classifier_judge(float *logits, Points inputs, const Split *split, uint64_t seed) {
    SCOPED_POOL(pool);
    const size_t steps_a_round = max_size(FEWEST_STEPS_A_ROUND, split->learning.count / BATCH);
    Classifier c;
    float *trial, *room;
    TRY(classifier_create(&pool, &c, inputs.features, seed));
    TRY(POOL_ALLOC(&pool, &trial, split->count));
    TRY(POOL_ALLOC(&pool, &room, 2 * split->choosing.count));
    double best = -1;
    for (int round = 0, last_gain = 0;
         round < MOST_ROUNDS && round <= last_gain + PATIENCE && best < PERFECT_AUC; round++) {
        for (size_t step = 0; step < steps_a_round; step++)
            TRY(learn_batch(&c, inputs, split, steps_a_round));
        TRY(find_logits(trial, &c, inputs, split->choosing));
        const double auc = split_auc(trial, split->choosing, room);
        if (auc <= best) continue;
        best = auc;
        last_gain = round;
        memcpy(logits, trial, split->count * sizeof *logits);
        TRY(find_logits(logits, &c, inputs, split->scoring));
    }
    return OK;
}
