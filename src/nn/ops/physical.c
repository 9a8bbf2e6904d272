#include "nn/ops/physical.h"

Status check_has_amounts(const Layer *layer, const Network *network) {
    const SampleForm *form = &network->form;
    if (!form->traits || !form->traits->scales)
        return FAIL_USAGE("it is for arrays of measured values that can be added up, and this data "
                          "has none");
    if (layer->in[0].axes == form->axes && layer->in[0].channels == form->channels) return OK;
    return FAIL_USAGE("its input is %s, but a sample is %s", extent_text(layer->in[0]).text,
                      extent_text(extent_of(grid_of_form(form), form->channels)).text);
}

Cells cells_of(Extent extent, const SampleForm *form) {
    const size_t channels = amount_channels(form);
    return (Cells){extent_floats(extent) / channels, channels, form->traits};
}

void channel_take(float *channel_values, const float *values, Cells cells, size_t channel) {
    for (size_t i = 0; i < cells.cells; i++)
        channel_values[i] = values[i * cells.channels + channel];
}

void channel_put(float *values, const float *channel_values, Cells cells, size_t channel) {
    for (size_t i = 0; i < cells.cells; i++)
        values[i * cells.channels + channel] = channel_values[i];
}
