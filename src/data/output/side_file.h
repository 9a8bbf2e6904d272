// The file beside a .npy or .csv of samples that holds their conditions. No option names it, so it
// replaces only what an earlier output of the same name left there. For one rank.
#pragma once

#include "base/pool.h"

// NAME.labels<extension> for NAME.npy. If NAME.csv has taken that, NAME.npy.labels<extension>.
// Fails if someone else's file is there.
Status side_file_choose(Pool *pool, const char **path, const char *samples, const char *extension);

// Once both files are in place.
Status side_file_claim(const char *path, const char *samples);
