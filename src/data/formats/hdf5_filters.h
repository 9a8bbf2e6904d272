// The filters, mostly compressors, that the chunks of a dataset have passed through.
#pragma once

#include "store/hdf5_call.h"

// Makes them ready for reading, or names the one that is missing. Takes a creation property list.
Status hdf5_prepare_filters(hid_t creation);
