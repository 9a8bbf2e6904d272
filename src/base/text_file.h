// Small text files that people write, such as configs.
#pragma once

#include "base/pool.h"

// Gives the text with \n for every kind of line end, and without a byte-order mark. UTF-16 and
// UTF-32 become UTF-8. A file that is not text, or has 1 MB or more, is BAD_USAGE.
Status text_file_read(Pool *pool, const char **text, const char *path);
