// A trained generator as an ONNX file, from conditions in the data's units to samples in them.
#pragma once

#include "train/model.h"

// Fails, with the way out, for a model that ONNX cannot hold.
Status export_onnx(const char *path, const Model *model);

// Lines that name the file's inputs and output, with their shapes.
Status export_describe(Pool *pool, const char **text, const Model *model);
