// Which axes of a sample wrap round, as those of a simulation box do.
#pragma once

#include "data/sets/dataset_private.h"

// Sets the form's periodic axes as --periodic says or, if that is NULL, from the data.
Status periodicity_find(Codec *codec, const Dataset *dataset, const char *option);
