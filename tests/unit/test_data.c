#include <math.h>

#include "check.h"
#include "data/sets/holdout.h"
#include "data/sets/read_ahead.h"
#include "data/sets/sampler.h"
#include "data/values/cell.h"
#include "data/values/short_number.h"
#include "kernel/random.h"

enum { COUNT = 5000 };

static void draw_normal(double *values, uint64_t seed) {
    float drawn[COUNT];
    random_normal(drawn, (RandomStream){.seed = seed}, 0, COUNT);
    values_widen(values, drawn, VALUE_FLOAT32, COUNT);
}

Test(data, every_half_float_survives_a_round_trip) {
    int checked = 0;
    for (unsigned bits = 0; bits < 1 << 16; bits++) {
        const uint16_t half = bits;
        uint16_t back;
        double value;
        values_widen(&value, &half, VALUE_FLOAT16, 1);
        if (!isfinite(value) || value == 0) continue;
        values_narrow(&back, &value, VALUE_FLOAT16, 1);
        if (back != half) cr_assert_fail("%x came back as %x", half, back);
        checked++;
    }
    cr_assert_eq(checked, 2 * (31 * 1024 - 1));
}

Test(data, sorting_keeps_the_values_and_orders_them) {
    for (int trial = 0; trial < 6; trial++) {
        double values[COUNT], total = 0;
        draw_normal(values, trial);
        for (int i = 0; i < COUNT; i++)
            total += values[i] = round(values[i] * pow(10, trial - 1)); // from all equal to few
        values_sort(values, COUNT);
        for (int i = 0; i < COUNT; i++) {
            if (i && values[i] < values[i - 1]) cr_assert_fail("trial %d", trial);
            total -= values[i];
        }
        cr_assert_eq(total, 0);
    }
}

Test(data, printed_numbers_parse_like_strtod) {
    double values[COUNT];
    int checked = 0;
    draw_normal(values, 1);
    for (int i = 0; i < COUNT; i++) {
        char text[CELL_BYTES];
        CellNumber number;
        snprintf(text, sizeof text, "%.*g", 1 + i % 17, values[i] * pow(10, i % 61 - 30) / 3);
        const double expected = strtod(text, NULL);
        if (cell_is_code(text)) continue;
        if (!cell_to_number(&number, text, '.') ||
            !(fabs(number.value - expected) <= (i % 17 < 15 ? 0 : 0x1p-52 * fabs(expected))))
            cr_assert_fail("%s", text);
        checked++;
    }
    cr_assert_gt(checked, COUNT * 9 / 10);
}

Test(data, the_fast_number_parser_agrees_with_the_full_one) {
    static const char alphabet[] = "0001234567899..-,e/:\xB0";
    int accepted = 0;
    for (uint64_t trial = 0; trial < 100000; trial++) {
        char text[24];
        const size_t length = trial % 11;
        for (size_t i = 0; i < sizeof text; i++)
            text[i] =
                alphabet[random_bits((RandomStream){.round = trial}, i) % (sizeof alphabet - 1)];
        text[length] = '\0';
        CellNumber fast, full;
        if (!cell_to_short_number(&fast, text, length, '.')) continue;
        accepted++;
        if (!cell_to_number(&full, text, '.') || fast.value != full.value ||
            fast.digits != full.digits || fast.decimals != full.decimals)
            cr_assert_fail("%s", text);
    }
    cr_assert_gt(accepted, 10000);
}

Test(data, numbers_and_dates_as_people_write_them) {
    CellNumber number;
    double seconds;
    cr_assert(cell_to_number(&number, "-1.234.567,50", ',') && number.value == -1234567.5);
    cr_assert(cell_to_number(&number, "-$1,000", '.') && number.value == -1000);
    const char *others[] = {"1,23", "0,123", "007", "1e", "1 2", ".", "9007199254740993", "1e999"};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        cr_assert_not(cell_to_number(&number, others[i], '.'), "%s", others[i]);
    const char *noons[] = {"2020-02-29 12:00", "2020-02-29T13:30:00.0+01:30",
                           "29 Feb 2020 12:00 PM", "February 29, 2020 12:00:00", "29/2/20 12:00"};
    for (size_t i = 0; i < COUNT_OF(noons); i++)
        cr_assert(cell_to_date(&seconds, noons[i], DAY_FIRST) && seconds == 1582977600, "%s",
                  noons[i]);
    cr_assert_not(cell_to_date(&seconds, "2021-02-29", YEAR_FIRST));
    cr_assert_not(cell_to_date(&seconds, "1.2.10", DAY_FIRST));
}

static double shaped(double normal, double other, int shape) {
    const double shapes[] = {1.8e9 + normal,         1e-19 * normal,
                             1e40 * exp(3 * normal), other > 0 ? exp(3 * normal) : 0,
                             other > 0 ? normal : 0, sinh(3 * normal),
                             exp(2 * normal) - 1};
    return shapes[shape];
}

Test(data, transforms_spread_values_out_and_give_them_back) {
    for (int trial = 0; trial < 14; trial++) {
        double values[COUNT], others[COUNT], back[COUNT];
        float encoded[COUNT];
        draw_normal(values, trial);
        draw_normal(others, trial + 100);
        for (int i = 0; i < COUNT; i++)
            values[i] = shaped(values[i], others[i], trial / 2);
        Extremes extremes = NO_EXTREMES;
        Transform transform;
        cr_assert(extremes_include(&extremes, values, COUNT, 1));
        ASSERT_OK(transform_fit(&transform, values, COUNT, &extremes,
                                (TransformGoal){-1, trial % 2, .keeps_zeros = true}));
        transform_encode(encoded, &transform, values, COUNT, 1);
        transform_decode(back, &transform, encoded, COUNT, 1);
        cr_assert_gt(encoded[COUNT * 9 / 10] - encoded[COUNT / 10], 0.4, "trial %d", trial);
        cr_assert_leq(fmaxf(-encoded[0], encoded[COUNT - 1]), trial % 2 ? 1.00001 : 6);
        const double spread = values[COUNT * 3 / 4] - values[COUNT / 4];
        for (int i = 0; i < COUNT; i++)
            if (values[i] == 0 ? back[i] != 0
                               : !(fabs(back[i] - values[i]) <=
                                   1e-5 * (spread + fabs(values[i] - values[COUNT / 2]))))
                cr_assert_fail("trial %d: %.17g came back as %.17g", trial, values[i], back[i]);
    }
}

static void assert_epoch_is_a_permutation(const Shuffle *shuffle, uint64_t epoch, bool *seen) {
    for (size_t i = 0; i < shuffle->count; i++) {
        const size_t stored = shuffle_stored_index(shuffle, epoch * shuffle->count + i);
        if (stored >= shuffle->dataset->stored_count || seen[stored])
            cr_assert_fail("%zu again", stored);
        seen[stored] = true;
    }
}

Test(data, an_epoch_has_each_training_sample_once_and_no_other) {
    SCOPED_POOL(pool);
    // Large enough in bytes to be shuffled by blocks.
    Dataset dataset = {.stored_count = 10007,
                       .sample_bytes = 50000,
                       .held_out_count = 777,
                       .facts.shuffle_block = 21};
    ASSERT_OK(dataset_set_incomplete(&pool, &dataset, (Range[]){{0, 3}, {500, 20}}, 2));
    const Shuffle shuffle = shuffle_create(&dataset, 1);
    cr_assert_gt(shuffle.windows, 1);
    cr_assert_neq(shuffle_stored_index(&shuffle, 0), shuffle_stored_index(&shuffle, shuffle.count));
    bool *seen;
    ASSERT_OK(POOL_ALLOC(&pool, &seen, dataset.stored_count));
    assert_epoch_is_a_permutation(&shuffle, 3, seen);
    for (size_t i = shuffle.count; i < dataset.usable_count; i++) {
        cr_assert_not(seen[dataset_stored_index(&dataset, i)]);
        seen[dataset_stored_index(&dataset, i)] = true;
    }
    for (size_t i = 0; i < dataset.stored_count; i++)
        if (seen[i] == (i < 3 || (i >= 500 && i < 520))) cr_assert_fail("sample %zu", i);
}

Test(data, minibatches_from_disk_equal_those_from_memory_in_any_order) {
    enum { BATCH = 300 };
    SCOPED_POOL(pool);
    Sampler *samplers[2];
    for (int i = 0; i < 2; i++) {
        Dataset *dataset;
        ASSERT_OK(dataset_open(&pool, &dataset,
                               &(DataOptions){.data = "circle", .memory = i * 50000}, NULL));
        cr_assert_eq(dataset->memory == NULL, i);
        ASSERT_OK(sampler_create(&pool, &samplers[i], dataset, 9, BATCH));
    }
    const uint64_t minibatches[] = {5, 6, 7, 8, 9, 2, 10, 665, 666, 667, 668};
    for (size_t i = 0; i < COUNT_OF(minibatches); i++) {
        float points[2][2 * BATCH];
        ASSERT_OK(sampler_draw(samplers[0], points[0], NULL, minibatches[i]));
        ASSERT_OK(sampler_draw(samplers[1], points[1], NULL, minibatches[i]));
        cr_assert_arr_eq(points[0], points[1], sizeof points[0]);
        cr_assert_float_eq(hypotf(points[0][0], points[0][1]), 1, 1e-6);
    }
}

Test(data, extremes_keep_interleaved_channels_apart) {
    enum { PIXELS = 37, MOST_CHANNELS = 19 };
    for (size_t channels = 1; channels <= MOST_CHANNELS; channels++) {
        double values[PIXELS * MOST_CHANNELS];
        Extremes extremes[MOST_CHANNELS];
        for (size_t c = 0; c < channels; c++) {
            extremes[c] = NO_EXTREMES;
            for (size_t pixel = 0; pixel < PIXELS; pixel++)
                values[pixel * channels + c] = (c + 1.0) * ((double)((pixel + c) % PIXELS) - 6);
        }
        cr_assert(extremes_include(extremes, values, PIXELS * channels, channels));
        for (size_t c = 0; c < channels; c++) {
            cr_assert_eq(extremes[c].low, -6 * (c + 1.0));
            cr_assert_eq(extremes[c].high, 30 * (c + 1.0));
            cr_assert_eq(extremes[c].least, c + 1.0);
        }
        values[PIXELS * channels - 1] = NAN;
        cr_assert_not(extremes_include(extremes, values, PIXELS * channels, channels));
    }
}

Test(data, holdout_takes_whole_groups_unless_the_run_took_rows) {
    enum { ROWS = 600, GROUPS = 50, WANTED = 150 };
    double groups[ROWS];
    for (int row = 0; row < ROWS; row++)
        groups[row] = row * row % 101 % GROUPS;
    for (int by_group = 0; by_group < 2; by_group++) {
        SCOPED_POOL(pool);
        Dataset dataset = {.stored_count = ROWS,
                           .usable_count = ROWS,
                           .groups = groups,
                           .group_count = GROUPS,
                           .facts.holds_out_groups = by_group};
        ASSERT_OK(holdout_choose(&pool, &dataset, (double)WANTED / ROWS));
        cr_assert(dataset.held_out_count > WANTED - 12 && dataset.held_out_count <= WANTED);
        bool is_seen[ROWS] = {0}, is_trained_on[GROUPS] = {0}, is_split = false;
        for (size_t i = 0; i < ROWS; i++) {
            const size_t row = dataset_stored_index(&dataset, i), group = (size_t)groups[row];
            if (is_seen[row]) cr_assert_fail("row %zu again", row);
            is_seen[row] = true;
            if (i < dataset_count(&dataset))
                is_trained_on[group] = true;
            else
                is_split |= is_trained_on[group];
        }
        cr_assert_eq(is_split, !by_group);
    }
}
