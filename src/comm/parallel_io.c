#include "comm/parallel_io.h"

#include <fcntl.h>
#include <limits.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "comm/mpi_call.h"
#include "comm/node.h"

#ifndef H5_HAVE_PARALLEL
#error                                                                                             \
    "This HDF5 is serial. Use a parallel build: libhdf5-openmpi-dev, or your site's hdf5 MPI module."
#endif

// Open MPI guards a file's shared pointer, which HDF5 never uses, with a semaphore that outlives
// the job. If a job was killed while it held that, opening a file of that name would never end.
static void drop_stale_semaphore(const char *path) {
    char name[NAME_MAX];
    snprintf(name, sizeof name, "/OMPIO_%s", basename(path));
    (void)sem_unlink(name); // usually there is none
}

static void close_folder(void *descriptor) {
    (void)close(*(int *)descriptor);
}

// ROMIO takes what comes before a colon for a type of file system, and Open MPI overflows a buffer
// with a long path. So they get the folder by the short name that /proc has for it once it is open.
static Status name_plainly(Pool *pool, const char **name, const char *path) {
    const char *folder;
    int *descriptor;
    TRY(pool_format(pool, &folder, "%.*s.", (int)(basename(path) - path), path));
    TRY(POOL_ALLOC(pool, &descriptor, 1));
    *descriptor = open(folder, O_PATH | O_DIRECTORY | O_CLOEXEC);
    if (*descriptor < 0) return FAIL_ERRNO("cannot open its folder");
    TRY(pool_adopt(pool, descriptor, close_folder));
    return pool_format(pool, name, "/proc/self/fd/%d/%s", *descriptor, basename(path));
}

// On NFS, MPI-IO locks the file for each write so that the caches of several hosts agree, and it
// gives up where the mount has no locks. Writers on one host share a cache and need none.
static Status forgo_locks(Pool *pool, const char **name) {
    // Open MPI's own MPI-IO reads this when it opens its first file. 1 means never to lock.
    if (setenv("OMPI_MCA_fs_ufs_lock_algorithm", "1", false) != 0)
        return FAIL_ERRNO("cannot set the environment");
    // ROMIO treats a file with this prefix as a local one. To others, it is part of the name.
    MPI_File trial;
    if (MPI_File_open(MPI_COMM_SELF, "ufs:/dev/null", MPI_MODE_RDONLY, MPI_INFO_NULL, &trial) !=
        MPI_SUCCESS)
        return OK;
    TRY(MPI_CALL(MPI_File_close(&trial)));
    return pool_format(pool, name, "ufs:%s", *name);
}

static Status set_driver(hid_t file_access, MPI_Comm ranks) {
    MPI_Info hints;
    TRY(MPI_CALL(MPI_Info_create(&hints)));
    // ROMIO's data sieving takes locks on any file system, and whole rows gain nothing from it.
    TRY(MPI_CALL(MPI_Info_set(hints, "romio_ds_write", "disable")));
    const herr_t result = H5Pset_fapl_mpio(file_access, ranks, hints);
    TRY(MPI_CALL(MPI_Info_free(&hints)));
    return result < 0 ? FAIL("HDF5 refused its MPI-IO driver") : OK;
}

Status parallel_io_select_driver(Pool *pool, const char **name, hid_t file_access,
                                 const char *draft, Writers writers) {
    *name = draft;
    if (!mpi_is_running()) return OK;
    drop_stale_semaphore(draft);
    TRY(name_plainly(pool, name, draft));
    if (writers == THIS_RANK_WRITES || host_count() == 1) TRY(forgo_locks(pool, name));
    return set_driver(file_access, writers == ALL_RANKS_WRITE ? MPI_COMM_WORLD : MPI_COMM_SELF);
}

Status parallel_io_select_collective(hid_t transfer) {
    if (mpi_is_running() && H5Pset_dxpl_mpio(transfer, H5FD_MPIO_COLLECTIVE) < 0)
        return FAIL("HDF5 refused collective transfers");
    return OK;
}
