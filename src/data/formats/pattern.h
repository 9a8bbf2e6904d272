// Shell patterns, which may lie under folders whose own names have * ? [ ] or \.
#pragma once

#include "base/pool.h"

// Gives the matches in natural order, and a `count` of 0 if there is none. A name that exists is
// taken as it is spelled.
Status pattern_expand(Pool *pool, const char ***paths, size_t *count, const char *pattern);
