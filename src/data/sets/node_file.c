#include "data/sets/node_file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/magic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "comm/comm.h"
#include "comm/node.h"

struct NodeFile {
    int descriptor;
    const char *folder;
};

static bool is_in_memory(const char *folder) {
    struct statfs system;
    return statfs(folder, &system) == 0 && system.f_type == TMPFS_MAGIC;
}

static void close_file(void *resource) {
    const NodeFile *file = resource;
    if (file->descriptor >= 0) (void)close(file->descriptor);
}

static Status make(NodeFile *file, char path[PATH_MAX]) {
    if (is_in_memory(file->folder)) return FAIL("%s is held in memory", file->folder);
    snprintf(path, PATH_MAX, "%s/wgan_dist-XXXXXX", file->folder);
    file->descriptor = mkostemp(path, O_CLOEXEC);
    return file->descriptor >= 0 ? OK : FAIL_ERRNO("%s takes no copy", file->folder);
}

static Status join(NodeFile *file, const char *path) {
    file->descriptor = open(path, O_RDWR | O_CLOEXEC);
    return file->descriptor >= 0 ? OK : FAIL_ERRNO("%s takes no copy", file->folder);
}

static Status reserve(const NodeFile *file, size_t bytes) {
    errno = posix_fallocate(file->descriptor, 0, (off_t)bytes);
    return errno == 0 ? OK : FAIL_ERRNO("%s takes no copy", file->folder);
}

static Status open_together(NodeFile *file, size_t bytes) {
    SCOPED_POOL(scratch);
    char *path;
    const bool leads = node_rank() == 0;
    TRY(NODE_ALLOC(&scratch, &path, PATH_MAX));
    Status status = comm_agree(leads ? make(file, path) : OK);
    TRY(node_barrier());
    if (status == OK) status = comm_agree(leads ? OK : join(file, path));
    if (leads && file->descriptor >= 0) (void)unlink(path);
    return status == OK ? comm_agree(leads ? reserve(file, bytes) : OK) : status;
}

Status node_file_create(Pool *pool, NodeFile **created, size_t bytes) {
    NodeFile *file;
    const char *chosen = getenv("TMPDIR");
    TRY(POOL_ALLOC(pool, &file, 1));
    *file = (NodeFile){-1, chosen && *chosen && !is_in_memory(chosen) ? chosen : "/var/tmp"};
    const Status status = open_together(file, bytes);
    if (status != OK) {
        close_file(file); // gives back the room that was reserved
        return status;
    }
    *created = file;
    return pool_adopt(pool, file, close_file);
}

Status node_file_write(const NodeFile *file, const void *in, size_t offset, size_t bytes) {
    for (size_t done = 0; done < bytes;) {
        const ssize_t length =
            pwrite(file->descriptor, (const char *)in + done, bytes - done, (off_t)(offset + done));
        if (length <= 0) return FAIL_ERRNO("cannot write a temporary file in %s", file->folder);
        done += length;
    }
    return OK;
}

Status node_file_read(const NodeFile *file, void *out, size_t offset, size_t bytes) {
    for (size_t done = 0; done < bytes;) {
        const ssize_t length =
            pread(file->descriptor, (char *)out + done, bytes - done, (off_t)(offset + done));
        if (length <= 0) return FAIL_ERRNO("cannot read a temporary file in %s", file->folder);
        done += length;
    }
    return OK;
}

void node_file_expect(const NodeFile *file, size_t offset, size_t bytes) {
    (void)posix_fadvise(file->descriptor, (off_t)offset, (off_t)bytes, POSIX_FADV_WILLNEED);
}
