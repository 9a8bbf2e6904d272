#include "check.h"
#include "data/encoding/codec_match.h"

#define NEW SIZE_MAX

static double knots[] = {0, 1};

static Codec table_of(Pool *pool, Column *columns, size_t count, Condition condition) {
    Codec codec = {.form.kind = DATA_TABLE,
                   .shape = {1, {count}},
                   .columns = columns,
                   .has_header = true,
                   .condition = condition};
    ASSERT_OK(codec_finish(pool, &codec));
    return codec;
}

static Column category(const char *name, const char **categories, size_t count) {
    static double indices[] = {0, 1, 2};
    return (Column){name,      COLUMN_CATEGORY,   categories,           count,
                    .step = 1, .levels = indices, .level_count = count, .condition = -1};
}

static Column number(const char *name, double *levels, size_t count) {
    return (Column){name,
                    COLUMN_REAL,
                    .levels = levels,
                    .level_count = count,
                    .knot_values = knots,
                    .knot_count = COUNT_OF(knots),
                    .condition = -1};
}

Test(codec_match, columns_levels_classes_and_numbers_match_by_name) {
    SCOPED_POOL(pool);
    // The features are Bergen, Oslo; 0, missing, another number, the score.
    Column old_columns[] = {category("town", (const char *[]){"Bergen", "Oslo"}, 2),
                            number("price", (double[]){0, NAN}, 2)};
    // Here they are missing, another number, the score; the score; Lima, OSLO.
    Column new_columns[] = {number("Price", (double[]){NAN}, 1), number("tax", NULL, 0),
                            category("town", (const char *[]){"Lima", "OSLO"}, 2)};
    const Condition old_condition = {(const char *[]){"cat", "dog"}, 2, 2,
                                     .names = (const char *[]){"kind", "mass", "age"}};
    const Condition new_condition = {(const char *[]){"ant", "bee", "cat"}, 3, 2,
                                     .names = (const char *[]){"kind", "age", "size"}};
    const Codec old = table_of(&pool, old_columns, 2, old_condition);
    const Codec fresh = table_of(&pool, new_columns, 3, new_condition);
    CodecMatch match;
    ASSERT_OK(codec_match(&pool, &match, &fresh, &old));
    const size_t features[] = {3, 4, 5, NEW, NEW, 1}, condition[] = {NEW, NEW, 0, 3, NEW};
    cr_assert_eq(fresh.form.features, COUNT_OF(features));
    cr_assert_arr_eq(match.features, features, sizeof features);
    cr_assert_arr_eq(match.condition, condition, sizeof condition);
}
