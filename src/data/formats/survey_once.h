// A parallel file system has one server for names and headers, which thousands of ranks would
// swamp. So rank 0 looks at the files and tells the others, who open only those that they read.
// Both functions are collective, and fail on all ranks or on none.
#pragma once

#include "data/formats/source.h"

// location_find() and location_holds_table().
Status location_find_once(Pool *pool, Location *location, bool *is_table, const char *text);

// source_open().
Status source_open_once(Pool *pool, Source **source, const Request *request);
