#include "train/state_dict.h"

#include "nn/operation.h"

static Status transfer_array(Archive *archive, Transfer transfer, const char *path, float *values,
                             size_t count) {
    return transfer == SAVE ? archive_put_vector(archive, path, ARCHIVE_FLOAT, values, count)
                            : archive_get(archive, values, path, ARCHIVE_FLOAT, count);
}

Status transfer_vector(Archive *archive, Transfer transfer, const char *group, const Layer *layer,
                       const char *name, float *values, size_t count) {
    SCOPED_POOL(scratch);
    const char *path;
    TRY(pool_format(&scratch, &path, "%s/%s.%s", group, layer->name, name));
    return transfer_array(archive, transfer, path, values, count);
}

// Ours is [kernel][large][small]. PyTorch's is [small][large][kernel] for linear layers,
// convolutions and transposed convolutions alike.
static void reorder(float *ours, float *theirs, const ConvShape *shape, Transfer transfer) {
    // A matrix to transpose for each large channel, or with a single tap one for them all.
    const size_t taps = kernel_points(shape), large = shape->large_channels;
    const size_t matrices = taps > 1 ? large : 1, rows = taps > 1 ? taps : large;
    const size_t our_stride = matrices * weight_stride(shape), their_stride = large * taps;
    for (size_t c = 0; c < matrices; c++) {
        float *our = ours + c * weight_stride(shape), *their = theirs + c * taps;
        if (transfer == SAVE)
            matrix_copy(their, their_stride, (Matrix){our, our_stride, true}, shape->small_channels,
                        rows);
        else
            matrix_copy(our, our_stride, (Matrix){their, their_stride, true}, rows,
                        shape->small_channels);
    }
}

static Status transfer_matrix(Archive *archive, Transfer transfer, const char *path,
                              const Parameter *matrix, float *weights) {
    SCOPED_POOL(scratch);
    const ConvShape *shape = &matrix->shape;
    const int axes = matrix->kernel_axes;
    float *theirs;
    TRY(POOL_ALLOC(&scratch, &theirs, weight_count(shape)));
    if (transfer == LOAD)
        TRY(archive_get(archive, theirs, path, ARCHIVE_FLOAT, weight_count(shape)));
    reorder(weights, theirs, shape, transfer);
    if (transfer == LOAD) return OK;
    size_t extents[2 + MAX_AXES] = {shape->small_channels, shape->large_channels};
    for (int i = 0; i < axes; i++)
        extents[2 + i] = shape->axes[MAX_AXES - axes + i].kernel;
    return archive_put(archive, path, ARCHIVE_FLOAT, theirs, 2 + axes, extents);
}

Status transfer_parameters(Archive *archive, Transfer transfer, const char *group,
                           const Network *network, float *values) {
    SCOPED_POOL(scratch);
    for (size_t p = 0; p < network->parameter_count; p++) {
        const Parameter *parameter = &network->parameters[p];
        float *own = values + parameter->place.first;
        const char *path;
        TRY(pool_format(&scratch, &path, "%s/%s", group, parameter->name));
        TRY(parameter->is_matrix
                ? transfer_matrix(archive, transfer, path, parameter, own)
                : transfer_array(archive, transfer, path, own, parameter->place.count));
    }
    return OK;
}

Status transfer_statistics(Archive *archive, Transfer transfer, const char *group,
                           const Network *network, float *statistics) {
    SCOPED_POOL(scratch);
    for (const Layer *layer = network->layers; layer <= last_layer(network); layer++) {
        if (!layer->statistics.count) continue;
        if (layer->operation != &batch_norm_op) {
            TRY(transfer_vector(archive, transfer, group, layer, "corrections",
                                statistics + layer->statistics.first, layer->statistics.count));
            continue;
        }
        const size_t channels = layer->out.channels;
        float *means = statistics + layer->statistics.first, *variances = means + channels;
        TRY(transfer_vector(archive, transfer, group, layer, "running_mean", means, channels));
        TRY(transfer_vector(archive, transfer, group, layer, "running_var", variances, channels));
        if (transfer == LOAD) continue;
        const char *path; // PyTorch expects this counter, and does not use it
        TRY(pool_format(&scratch, &path, "%s/%s.num_batches_tracked", group, layer->name));
        TRY(archive_put(archive, path, ARCHIVE_INT64, &(int64_t){0}, 0, NULL));
    }
    return OK;
}
