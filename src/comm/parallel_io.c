#include "comm/parallel_io.h"

#include <limits.h>
#include <semaphore.h>
#include <stdio.h>
#include <string.h>

#include "comm/mpi_call.h"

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

Status parallel_io_select_driver(hid_t file_access, const char *path, Writers writers) {
    if (!mpi_is_running()) return OK;
    drop_stale_semaphore(path);
    MPI_Comm ranks = writers == ALL_RANKS_WRITE ? MPI_COMM_WORLD : MPI_COMM_SELF;
    if (H5Pset_fapl_mpio(file_access, ranks, MPI_INFO_NULL) < 0)
        return FAIL("HDF5 refused its MPI-IO driver");
    return OK;
}

Status parallel_io_select_collective(hid_t transfer) {
    if (mpi_is_running() && H5Pset_dxpl_mpio(transfer, H5FD_MPIO_COLLECTIVE) < 0)
        return FAIL("HDF5 refused collective transfers");
    return OK;
}
