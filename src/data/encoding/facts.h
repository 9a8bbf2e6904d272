// What was found in the one data set that a run trains on. A codec holds for any data that the
// networks are shown, but these hold only while the data is the same.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/numbers.h"
#include "store/archive.h"

typedef struct {
    uint64_t fingerprint; // of the samples, without their conditions
    uint64_t stamp;       // of their files at the time of the scan, or 0 if that is not known
    Range *incomplete;    // the samples that have missing values, in rising order
    size_t incomplete_count;
    size_t shuffle_block;  // see shuffle.h
    bool holds_out_groups; // and not single rows, as format 1 did for every table
} DataFacts;

Status facts_save(Archive *archive, const DataFacts *facts); // under "data/"
Status facts_load(Pool *pool, const DataFacts **facts, Archive *archive);
