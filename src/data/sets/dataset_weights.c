#include "data/sets/dataset_weights.h"

#include <math.h>

#include "comm/comm.h"
#include "comm/node.h"
#include "data/sets/dataset_private.h"

bool dataset_is_weighted(const Dataset *dataset) {
    return dataset->weights != NULL;
}

bool dataset_has_negative_weights(const Dataset *dataset) {
    return dataset->training_weights.negatives || dataset->held_out_weights.negatives;
}

double dataset_weight(const Dataset *dataset, size_t index) {
    return dataset->weights ? dataset->weights[dataset_stored_index(dataset, index)] : 1;
}

size_t dataset_effective_count(const Dataset *dataset) {
    const WeightSums *sums = &dataset->training_weights;
    if (!dataset->weights) return dataset_count(dataset);
    return (size_t)round(sums->absolute * sums->absolute / sums->squares);
}

Status dataset_describe_weights(Pool *pool, const char **text, const Dataset *dataset) {
    const WeightSums *sums = &dataset->training_weights;
    *text = "";
    if (!dataset->weights) return OK;
    return pool_format(pool, text,
                       "\nweights: %zu negative, %zu zero; worth %.0f samples of equal weight",
                       sums->negatives, sums->zeros, sums->net * sums->net / sums->squares);
}

Status dataset_share_weights(Pool *pool, Dataset *dataset, const double *weights) {
    bool has_weights = weights != NULL;
    TRY(comm_broadcast(&has_weights, sizeof has_weights, 0));
    TRY(comm_broadcast(&dataset->weights_are_a_column, sizeof dataset->weights_are_a_column, 0));
    return has_weights ? dataset_share(pool, &dataset->weights, weights, dataset->stored_count)
                       : OK;
}

Status dataset_sum_weights(Pool *pool, Dataset *dataset) {
    const size_t training = dataset_count(dataset);
    if (!dataset->weights) return OK;
    TRY(NODE_ALLOC(pool, &dataset->running_weights, training));
    for (size_t i = 0; i < training; i++) {
        weight_sums_add(&dataset->training_weights, dataset_weight(dataset, i));
        if (node_rank() == 0) dataset->running_weights[i] = dataset->training_weights.absolute;
    }
    for (size_t i = training; i < dataset->usable_count; i++)
        weight_sums_add(&dataset->held_out_weights, dataset_weight(dataset, i));
    TRY(node_barrier());
    TRY(weight_sums_check(&dataset->training_weights, "the training samples"));
    if (!dataset->held_out_count) return OK;
    return weight_sums_check(&dataset->held_out_weights, "the held-out samples");
}
