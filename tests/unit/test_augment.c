// The changes that the critic sees: their gradient, and that they belong to a row of the minibatch.
#include "differences.h"
#include "nn/augment.h"

enum { ROWS = 40 };

typedef struct {
    Augmentation augmentation;
    size_t floats; // of all the rows
    float *images, *changed, *slopes;
} Batch;

static Batch batch_of(Pool *pool, Extent image, AugmentStrength strength) {
    const size_t floats = ROWS * extent_floats(image);
    return (Batch){{strength, image, {3, RANDOM_AUGMENTATION, 5}, {0, ROWS}},
                   floats,
                   normal_array(pool, floats, 0),
                   normal_array(pool, floats, 1),
                   normal_array(pool, floats, 2)};
}

static double weighted_sum(void *context) {
    const Batch *batch = context;
    double sum = 0;
    augment_images(batch->changed, batch->images, &batch->augmentation);
    for (size_t i = 0; i < batch->floats; i++)
        sum += (double)batch->slopes[i] * batch->changed[i];
    return sum;
}

Test(augment, the_gradient_matches_finite_differences) {
    const Extent images[] = {
        {2, {1, 9, 14}, 3}, {2, {1, 8, 8}, 1}, {2, {1, 1, 2}, 4}, {3, {5, 6, 7}, 2}};
    for (size_t i = 0; i < COUNT_OF(images); i++) {
        SCOPED_POOL(pool);
        Batch batch = batch_of(&pool, images[i], AUGMENT_STRONG);
        float *gradient = normal_array(&pool, batch.floats, 3);
        memcpy(batch.changed, batch.slopes, batch.floats * sizeof(float));
        augment_backward(gradient, batch.changed, &batch.augmentation);
        assert_gradient("the images", gradient, batch.images, batch.floats, 0, weighted_sum,
                        &batch);
    }
}

Test(augment, a_shard_gets_the_changes_of_its_rows) {
    SCOPED_POOL(pool);
    Batch batch = batch_of(&pool, (Extent){2, {1, 9, 14}, 3}, AUGMENT_STRONG);
    const size_t floats = batch.floats / ROWS;
    const Range shard = {11, 7};
    float *part = normal_array(&pool, shard.count * floats, 3);
    augment_images(batch.changed, batch.images, &batch.augmentation);
    batch.augmentation.rows = shard;
    augment_images(part, batch.images + shard.first * floats, &batch.augmentation);
    cr_assert_arr_eq(part, batch.changed + shard.first * floats,
                     shard.count * floats * sizeof *part);
}

static size_t count_unchanged(AugmentStrength strength) {
    SCOPED_POOL(pool);
    const Batch batch = batch_of(&pool, (Extent){2, {1, 9, 14}, 3}, strength);
    const size_t floats = batch.floats / ROWS;
    size_t count = 0;
    augment_images(batch.changed, batch.images, &batch.augmentation);
    for (size_t at = 0; at < batch.floats; at += floats)
        if (memcmp(batch.changed + at, batch.images + at, floats * sizeof(float)) == 0) count++;
    return count;
}

Test(augment, a_higher_strength_leaves_fewer_images_as_they_are) {
    cr_assert_eq(count_unchanged(AUGMENT_NONE), ROWS);
    cr_assert_lt(count_unchanged(AUGMENT_LIGHT), ROWS);
    cr_assert_lt(count_unchanged(AUGMENT_STRONG), count_unchanged(AUGMENT_LIGHT));
}
