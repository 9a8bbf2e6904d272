#include "cli/json.h"

#include <float.h>

#include "comm/comm.h"

Status json_print(json_t *object) {
    if (!object) return FAIL("cannot make JSON: out of memory, or text that is not UTF-8");
    bool failed = false;
    if (comm_rank() == 0)
        failed =
            json_dumpf(object, stdout, JSON_REAL_PRECISION(DBL_DIG)) != 0 || putchar('\n') == EOF;
    json_decref(object);
    return failed ? FAIL_ERRNO("cannot write to standard output") : OK;
}
