// Formats that people keep data in and that we do not read, so that a message can name them.
#pragma once

#include <stdbool.h>

typedef struct {
    const char *name;   // such as "a GIF image"
    const char *advice; // the way out
    bool is_image;
} ForeignFormat;

// Each gives NULL for any other format. The first goes by content, and looks inside gzip.
const ForeignFormat *foreign_format_of_file(const char *path);
const ForeignFormat *foreign_format_of_name(const char *path);
const ForeignFormat *foreign_format_of_folder(const char *path);

// Whether its start has control characters, which text does not.
bool file_looks_binary(const char *path);
