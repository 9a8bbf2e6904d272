// Every operation inside a small critic: its gradients and its part in the penalty against finite
// differences, and inference against training.
#include <stdio.h>

#include "differences.h"
#include "nn/notation.h"
#include "nn/ops/batch_norm.h"
#include "nn/tangent.h"
#include "nn/walk.h"

enum { ROWS = 3, CLASSES = 2, NUMBERS = 2, CHANNELS = 3 };

// Lines that go between `a`, a layer of 4 channels on the sample's grid, and a dense score. Each
// ACT becomes an activation.
typedef struct {
    Sizes grid;
    const char *lines;
} Case;

#define SIGNAL                                                                                     \
    {                                                                                              \
        1, {                                                                                       \
            9                                                                                      \
        }                                                                                          \
    }
#define MAP                                                                                        \
    {                                                                                              \
        2, {                                                                                       \
            5, 6                                                                                   \
        }                                                                                          \
    }
#define VOLUME                                                                                     \
    {                                                                                              \
        3, {                                                                                       \
            3, 4, 5                                                                                \
        }                                                                                          \
    }
#define FLAT                                                                                       \
    { 0 }

static const Case cases[] = {
    {FLAT, "b = dense channels=6 bias ACT; c = dense channels=4 skip=a ACT"},
    {MAP, "b = dense grid=2x2 channels=3 bias ACT; c = conv kernel=2 pad=1 bias ACT"},
    {SIGNAL, "b = conv kernel=5 stride=2 bias ACT"},
    {SIGNAL, "b = conv kernel=7 wrap skip=a ACT; c = deconv kernel=4 stride=2 wrap bias ACT"},
    {MAP, "b = conv kernel=3x5 wrap=w bias ACT; c = conv kernel=1 skip=b bias ACT"},
    {MAP,
     "b = conv kernel=4 stride=2 channels=5 ACT; c = deconv kernel=4 stride=2 grid=5x6 bias ACT"},
    {VOLUME, "b = conv wrap=dh bias ACT; c = deconv kernel=1 channels=2 bias ACT"},
    {MAP, "b = mean; c = deconv grid=2x3 kernel=2x3 pad=0 bias ACT"},
    {MAP, "b = conv ACT; c = conv skip=a; d = conv skip=a ACT; e = add d a; f = add e e ACT"},
    {MAP, "n = numbers; s = dense channels=4 bias ACT; b = add a s ACT"},
    {MAP, "b = conv channels=2 ACT; c = concat a b; k = classes; d = concat c k ACT"},
    {MAP, "b = mean; c = concat a b; d = conv ACT"},
    {MAP, "b = reshape grid=10 ACT; c = conv; d = reshape skip=b"},
    {SIGNAL, "b = upsample factor=3 ACT; c = downsample grid=4"},
    {MAP, "b = downsample; c = upsample grid=5x6 skip=a ACT"},
    {VOLUME, "b = downsample factor=1x4x2 ACT; c = upsample"},
    {MAP, "n = noise grid=5x6 channels=1; b = inject a n ACT; c = conv ACT; d = inject b c ACT"},
    {MAP, "b = conv channels=1 ACT; c = inject a b ACT"},
    {MAP, "k = condition; m = dense channels=8 bias; b = modulate a m ACT"},
    {MAP, "m = conv channels=8 ACT; b = modulate a m ACT"},
    {FLAT, "b = dense channels=3; k = classes; c = project b k"},
    {FLAT, "b = dense channels=3 ACT; c = project a b ACT"},
    {FLAT, "z = latent channels=2; b = concat a z"},
    {SIGNAL, "b = fourier frequencies=2"},
    {FLAT, "b = dense channels=19 gain=0.3; c = fourier frequencies=3 ACT"},
    {MAP, "b = fourier x frequencies=1; c = concat a b"},
    {MAP, "b = conv; c = batchnorm ACT; d = conv; e = batchnorm skip=a ACT"},
    {FLAT, "b = batchnorm; c = dense ACT; d = batchnorm skip=b"},
    {MAP, "b = dense grid=2x2; c = batchnorm ACT"},
    {VOLUME, "b = crop grid=2x2x3 ACT; c = crop grid=1x2x1 from=1x0x2"},
    {SIGNAL, "b = conv channels=3 ACT; c = colour; d = whiten wrap ACT"},
    {MAP, "b = conv channels=3; c = whiten wrap=h ACT; d = retouch wrap; e = colour wrap"},
    {VOLUME, "b = conv channels=3 ACT; c = colour wrap=dw"},
    {MAP, "b = conv channels=3; t = trend; c = modulate b t; u = detrend; d = modulate c u ACT"},
    {MAP, "b = conv channels=3 ACT; c = snap; d = regrade"},
    {MAP, "b = conv channels=3 ACT; c = mean; d = conserve b c"},
    {VOLUME, "b = conv channels=3 ACT; c = downsample grid=1x2x5; d = conserve b c"},
    {MAP, "f = field; g = upsample grid=5x6; b = concat a g; c = conv channels=3; l = level; "
          "d = conserve c l"},
    {VOLUME, "b = conv channels=3 ACT; c = sums"},
    {MAP, "b = conv channels=3 ACT; c = root gain=2"},
    {FLAT, "b = dense channels=1; t = trend of=quantiles; c = quantile b t"},
    {FLAT, "b = dense channels=3; c = dense channels=1; d = conserve b c; e = sums"},
};

typedef struct {
    Pool pool;
    Network network;
    Pass pass;
    float *parameters, *gradients;
    float *samples[2], *conditions; // fake and real
    float *slopes, *direction, real_share[ROWS];
} Bench;

static void add_lines(Bench *b, const char *lines, const char *activation) {
    const char *copy, *line;
    ASSERT_OK(pool_format(&b->pool, &copy, "%s", lines));
    for (char *rest = (char *)copy; rest;) {
        line = strsep(&rest, ";");
        const char *mark = strstr(line, "ACT");
        if (mark)
            ASSERT_OK(pool_format(&b->pool, &line, "%.*s%s", (int)(mark - line), line, activation));
        cr_assert(notation_add_line(&b->pool, &b->network, line) == OK, "%s: %s", line,
                  status_message());
    }
}

// Each channel has another curve, and a range that the values stay within.
static const FieldTraits *make_traits(Pool *pool, int axes) {
    static AmountScale scales[] = {
        {CURVE_LOG, .slope = 0.7f, .size = 1, .base = 0.001f, -9, 50, .empty = -9},
        {CURVE_LINEAR, .slope = 1, .size = 0.1f, .base = -2, -20, 20, .empty = -20},
        {CURVE_ASINH, .slope = 0.5f, .size = 0.2f, .base = -3, -6, 6, .empty = -6}};
    static Total totals[] = {{TOTAL_GIVEN, 0.3, 0.5}, {TOTAL_FREE, 0, 0}, {TOTAL_GIVEN, 0.1, 1}};
    static double factors[] = {0.1, -0.2, 0.3, 0.2, 0.1, -0.1};
    FieldTraits *traits;
    Filter filter = {0};
    for (int axis = MAX_AXES - axes; axis < MAX_AXES; axis++)
        filter.radius[axis] = 1;
    const size_t points = filter_points(&filter);
    ASSERT_OK(POOL_ALLOC(pool, &filter.taps, CHANNELS * points));
    for (size_t c = 0; c < CHANNELS; c++)
        for (size_t i = 0; i < points; i++) // the same at both ends
            filter.taps[c * points + i] =
                cos((double)(c + 1) * ((double)i - (double)(points - 1) / 2)) / 3;
    ASSERT_OK(POOL_ALLOC(pool, &traits, 1));
    *traits = (FieldTraits){true,
                            scales,
                            totals,
                            {.numbers = 1},
                            {{CHANNELS, factors, factors}},
                            filter,
                            .whitening = filter,
                            .retouching = filter};
    static double quantiles[2 * QUANTILES_OF_TOTAL];
    for (size_t i = 0; i < COUNT_OF(quantiles); i++)
        quantiles[i] = (double)(i * i) / 200;
    traits->trends[OF_QUANTILES] = (FittedTrend){QUANTILES_OF_TOTAL, quantiles, quantiles};
    return traits;
}

// `view` are any lines between the sample and `a`.
static void set_up(Bench *b, const Case *c, const char *view, const char *activation) {
    SampleForm form = {
        .axes = c->grid.count, .channels = CHANNELS, .classes = CLASSES, .numbers = NUMBERS};
    memcpy(form.extent, c->grid.along, sizeof form.extent);
    form.features = extent_floats(extent_of(c->grid, CHANNELS));
    *b = (Bench){.real_share = {0.2f, 0.5f, 0.9f}};
    form.traits = make_traits(&b->pool, form.axes);
    if (strstr(c->lines, "= field")) {
        form.classes = form.numbers = 0;
        form.field = (__typeof__(form.field)){{1, 3}, CHANNELS, 3 * CHANNELS};
    }
    b->network = network_start("test", &form);
    add_lines(b, "x = sample", activation);
    if (view) add_lines(b, view, activation);
    add_lines(b,
              form.axes ? "a = conv channels=4 gain=2 bias ACT"
                        : "a = dense channels=4 gain=2 bias ACT",
              activation);
    add_lines(b, c->lines, activation);
    add_lines(b, "score = dense channels=1 gain=2 bias", activation);

    const Network *network = &b->network;
    ASSERT_OK(POOL_ALLOC(&b->pool, &b->parameters, network->floats));
    ASSERT_OK(POOL_ALLOC(&b->pool, &b->gradients, network->floats));
    network_initialise(b->parameters, network, (RandomStream){1, RANDOM_WEIGHTS, 0});
    for (int slot = 0; slot < 2; slot++)
        b->samples[slot] = normal_array(&b->pool, ROWS * form.features, slot);
    b->conditions = normal_array(&b->pool, ROWS * condition_width(&form), 2);
    b->slopes = normal_array(&b->pool, ROWS, 3);
    b->direction =
        normal_array(&b->pool, ROWS * extent_floats(network->layers[network->view].out), 4);
    gemm_hold_openblas(true);
    ASSERT_OK(pass_create(&b->pool, &b->pass, network, b->parameters,
                          (Batching){ROWS, ROWS, {0, ROWS}}, MIXED_SLOT + tangent_slots(network)));
}

static void feed(Pass *pass, const Bench *b, size_t slot) {
    const float *samples = slot == MIXED_SLOT ? NULL : b->samples[slot];
    pass_feed(pass, slot * ROWS, &(Feed){{0, ROWS}, samples, .conditions = b->conditions});
}

static double weighted_scores(void *bench) {
    Bench *b = bench;
    feed(&b->pass, b, 0);
    ASSERT_OK(walk_forward(&b->pass, 1));
    double sum = 0;
    for (size_t row = 0; row < ROWS; row++)
        sum += (double)b->slopes[row] * pass_output(&b->pass, 0)[row];
    return sum;
}

static void check_gradients(Bench *b) {
    const Network *network = &b->network;
    const Range slot = {0, 1};
    weighted_scores(b);
    memcpy(pass_output_gradient(&b->pass, 0), b->slopes, ROWS * sizeof(float));
    ASSERT_OK(walk_backward(&b->pass, slot));
    ASSERT_OK(walk_back_to(&b->pass, network->sample, 0));
    walk_parameter_gradients(&b->pass, b->gradients, (Range){0, network->layer_count}, slot, slot);
    assert_parameter_gradients(b->gradients, b->parameters, network, weighted_scores, b);
    assert_gradient("the sample", pass_deltas(&b->pass, network->sample, 0), b->samples[0],
                    ROWS * network->form.features, 0, weighted_scores, b);
}

// u . dD/dx, at the mixed samples.
static double slope_along_direction(void *bench) {
    Bench *b = bench;
    const size_t view = b->network.view;
    for (size_t slot = 0; slot <= MIXED_SLOT; slot++)
        feed(&b->pass, b, slot);
    ASSERT_OK(tangent_forward_mixed(&b->pass, b->real_share));
    for (size_t row = 0; row < ROWS; row++)
        pass_output_gradient(&b->pass, MIXED_SLOT)[row] = 1;
    ASSERT_OK(walk_backward(&b->pass, (Range){MIXED_SLOT, 1}));
    ASSERT_OK(walk_back_to(&b->pass, view, MIXED_SLOT));
    double sum = 0;
    for (size_t i = 0; i < slot_floats(&b->pass, view); i++)
        sum += (double)b->direction[i] * pass_deltas(&b->pass, view, MIXED_SLOT)[i];
    return sum;
}

static void check_tangents(Bench *b) {
    const Network *network = &b->network;
    const Range slots = {MIXED_SLOT, tangent_slots(network)};
    slope_along_direction(b);
    memcpy(tangent_direction(&b->pass), b->direction,
           slot_floats(&b->pass, network->view) * sizeof(float));
    ASSERT_OK(tangent_propagate(&b->pass));
    walk_parameter_gradients(&b->pass, b->gradients, (Range){0, network->layer_count}, slots,
                             (Range){MIXED_SLOT, slots.count - 1});
    assert_parameter_gradients(b->gradients, b->parameters, network, slope_along_direction, b);
}

// With the statistics of this very minibatch, batch norm is the same in both.
static void check_inference(Bench *b) {
    const size_t count = b->network.statistics_floats;
    double *moments;
    float *statistics;
    Pass inference;
    ASSERT_OK(POOL_ALLOC(&b->pool, &moments, count));
    ASSERT_OK(POOL_ALLOC(&b->pool, &statistics, count));
    weighted_scores(b);
    batch_norm_add_moments(moments, &b->pass, 1);
    for (size_t i = 0; i < count; i++)
        statistics[i] = (float)moments[i];
    ASSERT_OK(pass_create_for_inference(&b->pool, &inference, &b->network, b->parameters,
                                        statistics, (const size_t[]){ROWS}, 1));
    feed(&inference, b, 0);
    ASSERT_OK(walk_forward(&inference, 1));
    for (size_t row = 0; row < ROWS; row++)
        cr_assert_float_eq(pass_output(&inference, 0)[row], pass_output(&b->pass, 0)[row], 1e-5);
}

static bool can_be_penalised(const Network *network) {
    for (size_t l = 0; l < network->layer_count; l++)
        if (network->layers[l].operation->lacks_tangent) return false;
    return !network->has_batch_norm;
}

static void check_every_case(const char *view, const char *activation) {
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Bench b;
        if (view && strstr(cases[i].lines, " x ")) continue; // it would go round the view
        cr_log_info("%s", cases[i].lines);
        set_up(&b, &cases[i], view, activation);
        check_gradients(&b);
        check_inference(&b);
        if (can_be_penalised(&b.network)) check_tangents(&b);
        pool_release(&b.pool);
    }
}

Test(operations, with_tanh) {
    check_every_case(NULL, "tanh");
}

Test(operations, with_the_sigmoid) {
    check_every_case(NULL, "sigmoid");
}

Test(operations, with_the_leaky_relu) {
    check_every_case(NULL, "leaky-relu");
}

// 5 frequencies also make the first product on a map large enough to be mixed in place of run.
Test(operations, behind_fixed_features) {
    check_every_case("waves = fourier frequencies=5 penalty-here", "tanh");
}

Test(operations, each_has_a_case) {
    for (const Operation *const *operation = operations; *operation; operation++) {
        char words[64];
        const bool is_in_test_levels = *operation == &lead_op || *operation == &settle_op ||
                                       *operation == &balance_op || *operation == &logits_op;
        bool is_tried = *operation == &sample_op || is_in_test_levels;
        snprintf(words, sizeof words, "= %s", (*operation)->name);
        for (size_t i = 0; i < COUNT_OF(cases); i++)
            is_tried |= strstr(cases[i].lines, words) != NULL;
        cr_assert(is_tried, "add a case for %s", (*operation)->name);
    }
}

Test(operations, a_piecewise_linear_critic_needs_no_second_order) {
    const Case projected = {FLAT, "b = dense channels=3; k = classes; c = project b k"};
    Bench b;
    set_up(&b, &projected, "waves = fourier penalty-here", "relu");
    cr_assert_eq(tangent_slots(&b.network), 1);
    pool_release(&b.pool);
}

Test(operations, fourier_features_are_sines_and_cosines_of_the_numbers_alone) {
    SCOPED_POOL(pool);
    const SampleForm form = {
        .channels = 4, .features = 4, .one_hots = &(Range){1, 2}, .one_hot_count = 1};
    const float sample[] = {-4.7f, 0, 1, 0.3f};
    Network network = network_start("test", &form);
    Pass pass;
    ASSERT_OK(notation_add_line(&pool, &network, "x = sample"));
    ASSERT_OK(notation_add_line(&pool, &network, "waves = fourier frequencies=4"));
    ASSERT_OK(pass_create(&pool, &pass, &network, NULL, (Batching){1, 1, {0, 1}}, 1));
    pass_feed(&pass, 0, &(Feed){{0, 1}, .samples = sample});
    ASSERT_OK(walk_forward(&pass, 1));
    const float *out = pass_output(&pass, 0);
    cr_assert_eq(last_layer(&network)->out.channels, 4 + 4 * 2 * 2);
    cr_assert_arr_eq(out, sample, sizeof sample);
    for (int i = 0; i < 4; i++) {
        const double f = 2 << i, *expected = (double[]){sin(f * sample[0]), sin(f * sample[3]),
                                                        cos(f * sample[0]), cos(f * sample[3])};
        for (int k = 0; k < 4; k++)
            cr_assert_float_eq(out[4 + 4 * i + k], expected[k] / sqrt(f), 1e-5);
    }
}

Test(operations, values_that_are_far_out_of_range_are_led_back) {
    SCOPED_POOL(pool);
    SampleForm form = {.channels = 4, .features = 4, .traits = make_traits(&pool, 0)};
    const float sample[] = {-100, -100, 100, 100}, deltas[] = {1, -1, 1, -1};
    Network network = network_start("test", &form);
    Pass pass;
    ASSERT_OK(notation_add_line(&pool, &network, "x = sample"));
    ASSERT_OK(notation_add_line(&pool, &network, "kept = snap"));
    ASSERT_OK(pass_create(&pool, &pass, &network, NULL, (Batching){1, 1, {0, 1}}, 1));
    pass_feed(&pass, 0, &(Feed){{0, 1}, .samples = sample});
    ASSERT_OK(walk_forward(&pass, 1));
    memcpy(pass_output_gradient(&pass, 0), deltas, sizeof deltas);
    ASSERT_OK(walk_back_to(&pass, network.sample, 0));
    for (size_t i = 0; i < COUNT_OF(sample); i++)
        cr_assert_gt(pass_deltas(&pass, network.sample, 0)[i] * sample[i],
                     1); // descent goes against it
}
