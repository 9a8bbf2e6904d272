// The labels of samples that each have a file of their own.
#pragma once

#include "data/formats/source.h"
#include "data/sets/name_column.h"

// Has a count of 0 unless each sample, or each box of --crop, has a file of its own.
SampleFiles files_of_samples(const Source *source);

// If a column of the labels names the files, gives a row for each file, in their order and without
// that column. Otherwise gives the table as it is. `model` is the known codec, or NULL.
Status file_labels_read(Pool *pool, Table *table, const Request *labels, SampleFiles files,
                        const Codec *model);
