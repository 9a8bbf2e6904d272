#include "train/state_dict.h"

Status transfer_vector(Archive *archive, Transfer transfer, const char *group, int module,
                       const char *name, float *values, size_t count) {
    SCOPED_POOL(scratch);
    const char *path;
    if (!count) return OK;
    TRY(pool_format(&scratch, &path, "%s/%d.%s", group, module, name));
    return transfer == SAVE ? archive_put_vector(archive, path, ARCHIVE_FLOAT, values, count)
                            : archive_get(archive, values, path, ARCHIVE_FLOAT, count);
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

static Status transfer_weight(Archive *archive, Transfer transfer, const char *group, int axes,
                              const Layer *layer, float *weight) {
    SCOPED_POOL(scratch);
    const char *path;
    float *theirs;
    TRY(pool_format(&scratch, &path, "%s/%d.weight", group, layer->module));
    TRY(POOL_ALLOC(&scratch, &theirs, weight_count(&layer->shape)));
    if (transfer == LOAD)
        TRY(archive_get(archive, theirs, path, ARCHIVE_FLOAT, weight_count(&layer->shape)));
    reorder(weight, theirs, &layer->shape, transfer);
    if (transfer == LOAD) return OK;
    size_t shape[2 + MAX_AXES] = {layer->shape.small_channels, layer->shape.large_channels};
    for (int i = 0; i < axes; i++)
        shape[2 + i] = layer->shape.axes[MAX_AXES - axes + i].kernel;
    return archive_put(archive, path, ARCHIVE_FLOAT, theirs, 2 + axes, shape);
}

Status transfer_parameters(Archive *archive, Transfer transfer, const char *group,
                           const Network *network, float *values) {
    for (const Layer *layer = network->layers; layer <= last_layer(network); layer++) {
        const int owner = layer->module + layer->has_norm; // of the scale and shift
        TRY(transfer_weight(archive, transfer, group, network->axes, layer,
                            values + layer->weight.first));
        TRY(transfer_vector(archive, transfer, group, owner, "weight", values + layer->scale.first,
                            layer->scale.count));
        TRY(transfer_vector(archive, transfer, group, owner, "bias", values + layer->shift.first,
                            layer->shift.count));
    }
    return OK;
}

Status transfer_statistics(Archive *archive, Transfer transfer, const char *group,
                           const Network *network, float *statistics) {
    SCOPED_POOL(scratch);
    for (const Layer *layer = network->layers; layer <= last_layer(network); layer++) {
        if (!layer->has_norm) continue;
        float *means = statistics + layer->statistics.first;
        const int module = layer->module + 1;
        TRY(transfer_vector(archive, transfer, group, module, "running_mean", means,
                            layer->channels));
        TRY(transfer_vector(archive, transfer, group, module, "running_var",
                            means + layer->channels, layer->channels));
        if (transfer == LOAD) continue;
        const char *path; // PyTorch expects this counter, and does not use it
        TRY(pool_format(&scratch, &path, "%s/%d.num_batches_tracked", group, module));
        TRY(archive_put(archive, path, ARCHIVE_INT64, &(int64_t){0}, 0, NULL));
    }
    return OK;
}
