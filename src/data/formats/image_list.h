// Which files under some folders are a user's images.
#pragma once

#include "data/formats/image_file.h"
#include "data/tables/request.h"

typedef struct {
    const char **paths;
    ImageHeader *headers;
    size_t count;
    size_t at_top; // images that are in no subfolder of a named folder
} ImageList;

// Collective. Leaves out what this program wrote, and fails if many of the images are in formats
// that it does not read. Where the request has a known codec, the headers of JPEG files are blank.
Status image_list_read(Pool *pool, ImageList *list, const Request *request);

// False for a folder that is empty, is a run's, or holds runs and no images besides.
Status folder_may_hold_data(bool *answer, const char *folder);

// By its extension, which is that of PNG or JPEG.
bool path_is_named_as_image(const char *path);
