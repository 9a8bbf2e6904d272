// What the attributes of an HDF5 dataset say about its numbers.
#pragma once

#include "data/values/conventions.h"
#include "store/hdf5_call.h"

typedef struct {
    ValueType stored_type; // as HDF5 gives the numbers
    ValueType type;        // as their bits are meant, which _Unsigned may change
    Conventions conventions;
    bool unwritten_is_fill; // HDF5 gives a number that means "no value" where none was written
} Meaning;

Status hdf5_find_meaning(Meaning *meaning, hid_t dataset);

// Takes numbers that were read from `dataset` as doubles, and turns them into the values that they
// stand for, with NaN where there is none. `type` is the type that holds those.
Status hdf5_interpret(double *values, ValueType *type, size_t count, hid_t dataset);
