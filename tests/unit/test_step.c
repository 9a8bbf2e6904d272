// The training step on whole small networks: the gradients that it finds against finite differences
// of the losses that it reports, and the updates that it makes.
#include <omp.h>

#include "config/config_file.h"
#include "config/defaults.h"
#include "differences.h"
#include "kernel/sums.h"
#include "kernel/threads.h"
#include "train/step.h"

static const SampleForm vectors = {DATA_POINTS, .channels = 5, .features = 5};
static const SampleForm maps = {DATA_IMAGES, 2, {12, 7}, 2, 12 * 7 * 2, .bounded = true};

static Trainer *start(Pool *pool, const SampleForm *form, const char *lines, const char *more) {
    static const char small[] =
        "width=4\n latent=3\n depth=2\n batch=6\n critic-steps=1\n critic-warmup=0\n"
        "activation=tanh\n ema=0\n clip=10\n lr=0\n beta1=0.5";
    Settings *settings;
    Dataset *dataset;
    Trainer *trainer;
    ASSERT_OK(POOL_ALLOC(pool, &settings, 1));
    const OptionSet sets[] = {SETTINGS_SETS(settings), {0}};
    ASSERT_OK(options_reset(pool, sets));
    const char *texts[] = {lines, more, small};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        ASSERT_OK(config_apply(pool, sets, texts[i], "the test", KEEP_CHOSEN));
    gemm_hold_openblas(true);
    ASSERT_OK(dataset_random(pool, &dataset, form, 20));
    ASSERT_OK(settings_resolve_untuned(pool, settings, codec_form(dataset_codec(dataset))));
    ASSERT_OK(trainer_create(pool, &trainer, settings, dataset));
    return trainer;
}

// With a rate of 0, the first step can be made again and again.
static Tally first_step(Trainer *trainer) {
    Tally tally;
    trainer->progress = (Progress){0};
    ASSERT_OK(step_advance(trainer, &tally));
    return tally;
}

static double critic_loss(void *trainer) {
    return first_step(trainer).critic_loss;
}

static double generator_loss(void *trainer) {
    return first_step(trainer).generator_loss;
}

static float *copy_of(Pool *pool, const float *values, size_t count) {
    float *copy;
    ASSERT_OK(POOL_ALLOC(pool, &copy, count));
    return memcpy(copy, values, count * sizeof *copy);
}

// A dcgan starts with weights so small that its gradients would drown in the rounding of a loss.
static void enlarge_matrices(float *parameters, const Network *network) {
    for (const Parameter *p = network->parameters;
         p < network->parameters + network->parameter_count; p++)
        for (size_t i = 0; p->is_matrix && p->start.law == START_NORMAL && i < p->place.count; i++)
            parameters[p->place.first + i] *= 10;
}

static void check_gradients(const SampleForm *form, const char *networks) {
    static const char *const objectives[] = {
        "loss=wgan",
        "loss=wgan\n margin=0.2",
        "loss=hinge\n margin=0.3",
        "loss=gan",
        "loss=gan-minimax",
        "loss=wgan-gp",
        "loss=wgan-gp\n penalty-form=zero-centred\n penalty-every=3",
        "loss=wgan-gp\n fourier=2\n penalty-form=one-sided\n margin=1"};
    for (size_t i = 0; i < COUNT_OF(objectives); i++) {
        SCOPED_POOL(pool);
        Trainer *trainer = start(&pool, form, objectives[i], networks);
        Weights *critic = &trainer->critic, *generator = &trainer->generator;
        cr_log_info("%s", objectives[i]);
        enlarge_matrices(critic->parameters, &trainer->gan.critic);
        enlarge_matrices(generator->parameters, &trainer->gan.generator);
        first_step(trainer);
        const float *of_critic = copy_of(&pool, critic->gradients, critic->count);
        const float *of_generator = copy_of(&pool, generator->gradients, generator->count);
        assert_parameter_gradients(of_critic, critic->parameters, &trainer->gan.critic, critic_loss,
                                   trainer);
        assert_parameter_gradients(of_generator, generator->parameters, &trainer->gan.generator,
                                   generator_loss, trainer);
    }
}

Test(step, gradients_of_an_mlp) {
    check_gradients(&vectors, "arch=mlp\n batch-norm=generator");
}

Test(step, gradients_of_a_dcgan) {
    check_gradients(&maps, "arch=dcgan");
}

Test(step, gradients_of_a_resnet) {
    check_gradients(&maps, "arch=resnet");
    check_gradients(&vectors, "arch=resnet\n batch-norm=generator");
}

static double first_penalty(const char *lines, float score_gain) {
    SCOPED_POOL(pool);
    Trainer *trainer = start(&pool, &vectors, lines, "loss=wgan-gp\n penalty=2\n depth=0");
    float *weights = trainer->critic.parameters; // of a linear critic, and so its gradient
    const double norm = norm_of(weights, vectors.features);
    for (size_t i = 0; i < vectors.features; i++)
        weights[i] *= score_gain / (float)norm;
    return first_step(trainer).penalty;
}

Test(step, each_form_of_the_penalty_has_its_value) {
    cr_assert_float_eq(first_penalty("", 0.5f), 2 * 0.25, 1e-5);
    cr_assert_float_eq(first_penalty("", 3), 2 * 4, 1e-5);
    cr_assert_eq(first_penalty("penalty-form=one-sided", 0.5f), 0);
    cr_assert_float_eq(first_penalty("penalty-form=one-sided", 3), 2 * 4, 1e-5);
    cr_assert_float_eq(first_penalty("penalty-form=zero-centred", 0.5f), 2 * 0.25, 1e-5);
    cr_assert_float_eq(first_penalty("penalty-form=zero-centred\n penalty-every=4", 3), 4 * 2 * 9,
                       1e-4);
}

Test(step, a_lazy_penalty_comes_on_every_kth_update) {
    SCOPED_POOL(pool);
    Trainer *trainer = start(&pool, &vectors, "loss=wgan-gp\n penalty-every=3", "");
    for (int update = 0; update < 7; update++) {
        Tally tally;
        ASSERT_OK(step_advance(trainer, &tally));
        cr_assert_eq(tally.penalty > 0, update % 3 == 0);
    }
}

Test(step, the_gradient_goes_through_the_spectral_norm) {
    SCOPED_POOL(pool);
    Trainer *trainer = start(&pool, &maps, "loss=wgan-sn\n arch=resnet", "");
    first_step(trainer);
    // The normalised weights do not change with a matrix's length, so its gradient is across it.
    cr_assert_gt(trainer->spectral.matrix_count, 0);
    for (size_t m = 0; m < trainer->spectral.matrix_count; m++) {
        const Range place = trainer->spectral.matrices[m].matrix->place;
        const float *gradient = trainer->critic.gradients + place.first;
        const float *weights = trainer->critic.parameters + place.first;
        double along = 0;
        for (size_t i = 0; i < place.count; i++)
            along += (double)gradient[i] * weights[i];
        cr_assert_lt(fabs(along),
                     1e-4 * norm_of(gradient, place.count) * norm_of(weights, place.count));
    }
}

static double after_newton_schulz(double singular_value) {
    double s = singular_value;
    for (int step = 0; step < 4; step++)
        s = 3.4445 * s - 4.775 * pow(s, 3) + 2.0315 * pow(s, 5);
    return s;
}

// The entries of a diagonal matrix are its singular values.
Test(step, muon_evens_out_the_singular_values_of_tall_wide_and_padded_matrices) {
    for (int threads = 1; threads <= 3; threads += 2) {
        SCOPED_POOL(pool);
        omp_set_num_threads(threads);
        Trainer *trainer = start(&pool, &vectors, "optimizer=muon\n width=256", "");
        const Network *network = &trainer->gan.generator;
        Weights *weights = &trainer->generator;
        cr_assert_eq(weights->matrix_count, 3);
        cr_assert_eq(trainer->critic.matrix_count, 2);
        for (const Parameter *p = network->parameters;
             p < network->parameters + network->parameter_count; p++)
            for (size_t i = 0; p->is_matrix && i < 3; i++)
                weights->gradients[p->place.first + i * weight_stride(&p->shape) + i] =
                    (float[]){2, 3, 6}[i];
        memset(weights->parameters, 0, weights->count * sizeof(float));
        ASSERT_OK(weights_update(weights, trainer->options, (Update){1, .learning_rate = 0.1}));
        for (const Parameter *p = network->parameters;
             p < network->parameters + network->parameter_count; p++)
            for (size_t i = 0; p->is_matrix && i < 3; i++)
                cr_assert_float_eq(
                    weights->parameters[p->place.first + i * weight_stride(&p->shape) + i],
                    -0.1 * 0.2 * sqrt(256) * after_newton_schulz((double[]){2, 3, 6}[i] / 7), 1e-5);
    }
}

Test(step, muon_stays_finite_while_its_momentum_fades_away) {
    SCOPED_POOL(pool);
    ThreadPlan plan;
    ASSERT_OK(threads_start(&plan, 1)); // flushes denormals, as training does
    Trainer *trainer = start(&pool, &vectors, "optimizer=muon\n width=64", "");
    Weights *weights = &trainer->generator;
    for (size_t i = 0; i < weights->count; i++)
        weights->first_moment[i] = i == weights->matrices[1].first ? 2 : 1;
    for (int update = 1; update < 140; update++)
        ASSERT_OK(
            weights_update(weights, trainer->options, (Update){update, .learning_rate = 0.01}));
    cr_assert(all_finite(weights->parameters, weights->count));
}
