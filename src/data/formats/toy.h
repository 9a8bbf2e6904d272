// The built-in sets of points in the plane.
#pragma once

#include <stdbool.h>

bool toy_exists(const char *name);

// NULL if no set has a name like it.
const char *toy_nearest_name(const char *typed);
