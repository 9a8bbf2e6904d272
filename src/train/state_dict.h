// A network's flat arrays in an archive, named and laid out as PyTorch's state_dict.
#pragma once

#include "nn/network.h"
#include "store/archive.h"

typedef enum { SAVE, LOAD } Transfer;

// `values` has the layout of the parameters: they may also be an optimizer's moments.
Status transfer_parameters(Archive *archive, Transfer transfer, const char *group,
                           const Network *network, float *values);

Status transfer_statistics(Archive *archive, Transfer transfer, const char *group,
                           const Network *network, float *statistics);

// One vector, named "<group>/<layer>.<name>".
Status transfer_vector(Archive *archive, Transfer transfer, const char *group, const Layer *layer,
                       const char *name, float *values, size_t count);
