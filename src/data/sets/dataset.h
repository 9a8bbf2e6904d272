// A data set of any format, ready to be read in the networks' units or its own.
#pragma once

#include "config/data_options.h"
#include "data/encoding/codec.h"
#include "data/encoding/facts.h"

typedef struct Dataset Dataset;

// Collective. Options that are zero mean their defaults, so {.data = path} is enough.
//
// `known` is NULL to fit a codec to the data, or the codec of a checkpoint or another data set.
// That then decides the layout, window, image size and columns, and data of another shape is
// refused. Values beyond its range are accepted. So is a category or class that it does not have:
// its index is category_count or `classes`, one past the last, and it is encoded as all zeros.
Status dataset_open(Pool *pool, Dataset **dataset, const DataOptions *options, const Codec *known);

// Collective. The same for what should be a checkpoint's own data. Its `facts` spare the scan while
// the files are unchanged, and keep the order of the samples. Check the fingerprint afterwards.
Status dataset_reopen(Pool *pool, Dataset **dataset, const DataOptions *options, const Codec *known,
                      const DataFacts *facts);

// Collective. Makes the paths in the options that opened a data set absolute, so that they hold in
// any folder.
Status dataset_absolute_options(Pool *pool, DataOptions *options, const Dataset *dataset);

// Collective. Uniform random samples of this form, for benchmarks.
Status dataset_random(Pool *pool, Dataset **dataset, const SampleForm *form, size_t count);

const Codec *dataset_codec(const Dataset *dataset);
size_t dataset_count(const Dataset *dataset);          // samples that training sees
size_t dataset_held_out_count(const Dataset *dataset); // by --holdout, whatever the seed
uint64_t dataset_fingerprint(const Dataset *dataset);  // of the content, conditions and weights too

const DataFacts *dataset_facts(const Dataset *dataset);

// Whether a checkpoint's fingerprint is of this data. Format 1 computed it in another way.
bool dataset_has_fingerprint(const Dataset *dataset, uint64_t fingerprint);

// The files may hold incomplete samples, which are left out. This counts them too, and the other
// says how many of the files' first `in_files` samples are complete.
size_t dataset_count_in_files(const Dataset *dataset);
size_t dataset_complete_before(const Dataset *dataset, size_t in_files);

// A few lines for the start-up summary, with no line break after the last.
Status dataset_describe(Pool *pool, const char **text, const Dataset *dataset);

// Both read samples first..first+count in stored order, where the held-out ones follow the
// training ones. They are not collective, and for one thread at a time. Either output may be NULL.

// Encoded: [count x features] and [count x condition_width].
Status dataset_read(Dataset *dataset, float *samples, float *conditions, size_t first,
                    size_t count);

// In the data's own units: [count x value_count] and [count x condition_value_count].
Status dataset_read_values(Dataset *dataset, double *values, double *conditions, size_t first,
                           size_t count);
