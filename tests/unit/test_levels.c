// The operations for a table's categories, in a generator for rows of a lead of three levels, a
// number, and a category of two levels.
#include "differences.h"
#include "nn/notation.h"
#include "nn/walk.h"

enum { FEATURES = 6, LEAD_LEVELS = 3, SECOND = 4, ROWS = 5 };

static const Range runs[] = {{0, LEAD_LEVELS}, {SECOND, 2}};
static const float shares[FEATURES] = {0.25f, 0, 0.75f, 0, 0.998f, 0.002f};
static const SampleForm form = {.channels = FEATURES,
                                .features = FEATURES,
                                .one_hots = runs,
                                .one_hot_count = COUNT_OF(runs),
                                .shares = shares,
                                .lead = {0, LEAD_LEVELS}};

typedef struct {
    Pool pool;
    Network network;
    Pass pass;
    float *parameters, *gradients, *slopes;
} Bench;

static void set_up(Bench *b, size_t rows) {
    static const char *const lines[] = {"z = latent channels=2", "lead = lead",
                                        "input = concat z lead", "a = dense channels=6",
                                        "b = balance",           "c = dense gain=0.1 bias",
                                        "logits = logits",       "row = settle logits lead"};
    *b = (Bench){.network = network_start("test", &form)};
    for (size_t i = 0; i < COUNT_OF(lines); i++)
        ASSERT_OK(notation_add_line(&b->pool, &b->network, lines[i]));
    ASSERT_OK(POOL_ALLOC(&b->pool, &b->parameters, b->network.floats));
    ASSERT_OK(POOL_ALLOC(&b->pool, &b->gradients, b->network.floats));
    network_initialise(b->parameters, &b->network, (RandomStream){1, RANDOM_WEIGHTS, 0});
    b->slopes = normal_array(&b->pool, rows * FEATURES, 0);
    ASSERT_OK(pass_create(&b->pool, &b->pass, &b->network, b->parameters,
                          (Batching){rows, rows, {0, rows}}, 1));
}

static const float *generate(Bench *b, const float *partners) {
    pass_feed(&b->pass, 0, &(Feed){{0, b->pass.slot_rows}, .samples = partners});
    ASSERT_OK(walk_forward(&b->pass, 1));
    return pass_output(&b->pass, 0);
}

static double weighted_rows(void *bench) {
    Bench *b = bench;
    const float *rows = generate(b, NULL);
    double sum = 0;
    for (size_t i = 0; i < ROWS * FEATURES; i++)
        sum += (double)b->slopes[i] * rows[i];
    return sum;
}

static void find_gradients(Bench *b) {
    const Range slot = {0, 1};
    generate(b, NULL);
    memcpy(pass_output_gradient(&b->pass, 0), b->slopes, ROWS * FEATURES * sizeof(float));
    ASSERT_OK(walk_backward(&b->pass, slot));
    walk_parameter_gradients(&b->pass, b->gradients, (Range){0, b->network.layer_count}, slot,
                             slot);
}

static Range weight_of(const Bench *b, const char *layer) {
    return b->network.layers[network_find(&b->network, layer)].weight.place;
}

Test(levels, gradients_pass_back_through_them) {
    Bench b;
    set_up(&b, ROWS);
    find_gradients(&b);
    const Range first = weight_of(&b, "a");
    assert_gradient("a.weight", b.gradients + first.first, b.parameters + first.first, first.count,
                    0, weighted_rows, &b);
    pool_release(&b.pool);
}

Test(levels, an_offset_follows_the_excess_of_its_level) {
    Bench b;
    set_up(&b, ROWS);
    const size_t offsets = weight_of(&b, "logits").first;
    b.parameters[offsets + SECOND + 1] = 0.7f;
    find_gradients(&b);
    const float *row = generate(&b, NULL);
    double excess = -shares[SECOND + 1];
    for (size_t i = 0; i < ROWS; i++, row += FEATURES)
        excess += 1 / (1 + expf(row[SECOND] - row[SECOND + 1])) / ROWS;
    cr_assert_gt(excess, 0.1);
    cr_assert_float_eq(b.gradients[offsets + SECOND + 1], excess, 1e-5);
    cr_assert_float_eq(b.gradients[offsets + SECOND], -excess, 1e-5);
    cr_assert_eq(b.gradients[offsets + LEAD_LEVELS], 0); // the number's
    pool_release(&b.pool);
}

Test(levels, the_lead_is_drawn_by_its_shares) {
    enum { MANY = 4000 };
    Bench b;
    set_up(&b, MANY);
    const float *row = generate(&b, NULL);
    double counts[LEAD_LEVELS] = {0};
    for (size_t i = 0; i < MANY; i++, row += FEATURES)
        for (size_t level = 0; level < LEAD_LEVELS; level++)
            if (row[level] > 0) counts[level]++;
    cr_assert_float_eq(counts[0] / MANY, shares[0], 0.03);
    cr_assert_eq(counts[1], 0);
    cr_assert_eq(counts[0] + counts[2], MANY);
    pool_release(&b.pool);
}

Test(levels, a_fake_takes_the_lead_of_its_partner) {
    const float partners[2 * FEATURES] = {0, 1, 0, 0.3f, 1, 0, 1, 0, 0, -2, 0, 1};
    Bench b;
    set_up(&b, 2);
    const float *rows = generate(&b, partners);
    for (size_t i = 0; i < 2 * FEATURES; i++)
        if (i % FEATURES < LEAD_LEVELS) cr_assert_eq(rows[i] > 0, partners[i] > 0);
    pool_release(&b.pool);
}
