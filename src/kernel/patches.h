// Copies between the large grid and a matrix with a kernel-sized patch in each row.
#pragma once

#include "kernel/conv.h"

// `lines` count [sample][z][y] of the small grid. The first one's patches start the matrix.
void patches_unfold(float *patches, const float *large, const ConvShape *shape, Range lines);

// The adjoint. `lines` count [sample][z][y] of the large grid, and are overwritten.
void patches_fold(float *large, const float *patches, const ConvShape *shape, Range lines);
