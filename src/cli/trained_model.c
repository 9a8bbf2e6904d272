#include "cli/trained_model.h"

#include <sys/stat.h>

#include "comm/comm.h"
#include "data/format.h"
#include "train/checkpoint.h"

Status trained_model_open(Pool *pool, Model **model, const char *run) {
    const char *path = NULL;
    if (comm_rank() == 0) TRY(checkpoint_locate(pool, &path, run));
    TRY(comm_broadcast_text(pool, &path));
    return model_open(pool, model, path);
}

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
