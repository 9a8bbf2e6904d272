// What the readers of HDF5 arrays and tables share.
#pragma once

#include "data/formats/format.h"
#include "store/hdf5_call.h"

// Has the pool close `handle`. Fails with HDF5's reason if it is not valid.
Status hdf5_keep(Pool *pool, hid_t *kept, hid_t handle);

// Opens the dataset or group `inner`. With NULL, that is the file's only dataset that is not a
// coordinate of others, or its root or only group if that is a table.
Status hdf5_open_object(Pool *pool, hid_t *object, const char *path, const char *inner);

// The type of a number in memory.
Status hdf5_memory_type(Pool *pool, hid_t *memory_type, ValueType type);

// Empty if the object has no such attribute, or if that is not one text. A long one is cut short.
typedef struct {
    char text[512];
} AttributeText;
AttributeText hdf5_attribute_text(hid_t object, const char *name);

// Whether a member of a group is there only for NetCDF's bookkeeping: a dimension that has no
// values, or a single number such as a map projection's. It is no column of a table.
bool hdf5_is_placeholder(hid_t group, const char *name);

// Gives NULL, or for each row whether a part of it was never written. Fails as
// hdf5_find_backing() does.
Status hdf5_find_unwritten(Pool *pool, bool **unwritten, hid_t dataset);

// Whether a group holds nothing but vectors of one length.
bool hdf5_group_is_table(hid_t group);

Status hdf5_holds_table(bool *answer, const Location *location);
Status hdf5_read_table(Pool *pool, Table *table, const Request *request);
