#include "cli/overwrite.h"

#include <sys/stat.h>

#include "data/formats/format.h"

Status refuse_to_overwrite(const char *output, const char *const *inputs, size_t count) {
    struct stat written, read;
    if (stat(output, &written) != 0) return OK;
    for (size_t i = 0; i < count; i++) {
        SCOPED_POOL(scratch);
        Location location;
        if (!inputs[i] || location_find(&scratch, &location, inputs[i]) != OK) continue;
        for (size_t k = 0; k < location.path_count; k++)
            if (stat(location.paths[k], &read) == 0 && read.st_dev == written.st_dev &&
                read.st_ino == written.st_ino)
                return FAIL_USAGE("-o %s would replace %s, which the model or this command reads; "
                                  "choose another name",
                                  output, inputs[i]);
    }
    return OK;
}
