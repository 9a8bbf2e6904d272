#include <math.h>
#include <string.h>

#include "base/numbers.h"
#include "check.h"
#include "data/encoding/rule_search.h"
#include "kernel/random.h"

enum { ROWS = 600, WIDTH = 4 };

static const char *levels[100] = {"x", "y", "z"};
static double table[ROWS][WIDTH];

#define NUMBER(label)                                                                              \
    { .name = (label), .kind = COLUMN_REAL, .decimals = 2, .digits = 5, .high = 1000 }
#define WHOLE(label)                                                                               \
    { .name = (label), .kind = COLUMN_INTEGER, .step = 1 }
#define CATEGORY(label, count)                                                                     \
    { .name = (label), .kind = COLUMN_CATEGORY, .categories = levels, .category_count = (count) }

// One of 0..count.
static double pick(uint64_t count) {
    static uint64_t drawn;
    return (double)(random_bits((RandomStream){1, RANDOM_TOY_DATA, 0}, drawn++) % count);
}

static double cents(double most) {
    return pick(100 * most) / 100;
}

// The rules of the first rows, each followed by a semicolon.
static const char *found_in(const Column *columns, size_t rows) {
    static Pool pool;
    const char *all = "", *text;
    Rules rules;
    ASSERT_OK(rules_find(&pool, &rules, columns, (Rows){&table[0][0], rows, WIDTH}, NULL));
    for (size_t i = 0; i < rules.count; i++) {
        ASSERT_OK(rule_describe(&pool, &text, &rules.all[i], columns));
        ASSERT_OK(pool_format(&pool, &all, "%s%s;", all, text));
    }
    return all;
}

static const Column numbers[WIDTH] = {NUMBER("a"), NUMBER("b"), NUMBER("c"), NUMBER("d")};

Test(rules, an_exact_sum_is_found_beside_missing_values) {
    for (int i = 0; i < ROWS; i++) {
        const double a = cents(50) - 20, b = cents(9) - 4;
        memcpy(table[i], (double[]){a, i % 7 ? b : NAN, cents(90) - 45, a + b}, sizeof *table);
    }
    cr_assert_str_eq(found_in(numbers, ROWS), "d equals a + b;");
    table[ROWS - 1][3] += 0.05;
    cr_assert_str_eq(found_in(numbers, ROWS), "");
}

Test(rules, a_rounded_change_of_units_is_linear) {
    for (int i = 0; i < ROWS; i++) {
        const double a = cents(200) - 100;
        memcpy(table[i], (double[]){a, round(180 * a + 3200) / 100, 1, 1}, sizeof *table);
    }
    cr_assert_str_eq(found_in(numbers, ROWS), "b equals 32 + 1.8 x a;");
}

Test(rules, a_one_hot_group_sums_to_one) {
    const Column columns[WIDTH] = {WHOLE("a"), WHOLE("b"), WHOLE("c"), WHOLE("d")};
    for (int i = 0; i < ROWS; i++)
        table[i][(int)pick(WIDTH)] = 1;
    cr_assert_str_eq(found_in(columns, ROWS), "exactly one is set of a, b, c, d;");
}

Test(rules, a_total_is_at_least_its_parts_but_separate_ranges_are_no_rule) {
    for (int i = 0; i < ROWS; i++) {
        const double a = cents(50), b = cents(9);
        memcpy(table[i], (double[]){a, b, a + b + cents(3), 1000 + cents(9)}, sizeof *table);
    }
    cr_assert_str_eq(found_in(numbers, ROWS), "c is at least a + b;");
}

Test(rules, a_category_decides_another_with_three_rows_a_level) {
    const Column columns[WIDTH] = {CATEGORY("town", 100), CATEGORY("land", 3), CATEGORY("size", 3),
                                   NUMBER("d")};
    for (int i = 0; i < 300; i++)
        memcpy(table[i], (double[]){i % 100, i % 100 % 3, pick(3), 1 + cents(9)}, sizeof *table);
    cr_assert_str_eq(found_in(columns, 300), "town decides land;");
}

Test(rules, a_category_rules_out_states) {
    const Column columns[WIDTH] = {CATEGORY("pay", 2), NUMBER("tip"), CATEGORY("kind", 2),
                                   NUMBER("age")};
    for (int i = 0; i < ROWS; i++) {
        const double pay = pick(2), kind = pick(2);
        memcpy(table[i], (double[]){pay, pay * pick(3), kind, kind ? NAN : 50 + cents(9)},
               sizeof *table);
    }
    cr_assert_str_eq(found_in(columns, ROWS),
                     "tip is never a number other than 0 where pay is x;"
                     "age is never missing where kind is x, and 1 more of that kind;");
}

Test(rules, small_random_tables_have_none) {
    const Column columns[WIDTH] = {CATEGORY("a", 20), CATEGORY("b", 2), WHOLE("c"), WHOLE("d")};
    for (size_t trial = 0; trial < 300; trial++) {
        const size_t rows = 5 + trial % 60;
        for (size_t i = 0; i < rows; i++)
            memcpy(table[i], (double[]){pick(20), pick(2), pick(4), 2 + pick(9)}, sizeof *table);
        cr_assert_str_eq(found_in(columns, rows), "");
    }
}
