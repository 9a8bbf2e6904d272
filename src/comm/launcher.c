#include "comm/launcher.h"

#include <stdlib.h>

#include "base/numbers.h"

bool launcher_started_this(void) {
    static const char *const signs[] = {"OMPI_COMM_WORLD_SIZE", "PMIX_RANK",  "PMI_RANK", "PMI_ID",
                                        "PALS_RANKID",          "ALPS_APP_PE"};
    for (size_t i = 0; i < COUNT_OF(signs); i++)
        if (getenv(signs[i])) return true;
    // Under SLURM's PMI-1, only srun's own variables show. Those are also set in the shell of
    // srun --pty, where a command runs alone.
    return launcher_ranks() > 1 && !getenv("SLURM_PTY_PORT");
}

long launcher_ranks(void) {
    // SLURM's comes last, because an mpirun in a job starts its helpers with srun.
    static const char *const counts[] = {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE",
                                         "SLURM_STEP_NUM_TASKS"};
    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        const char *count = getenv(counts[i]);
        if (count) return strtol(count, NULL, 10);
    }
    return 0;
}
