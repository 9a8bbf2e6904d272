#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "check.h"
#include "data/sets/dataset_groups.h"

enum { PATIENTS = 1500, ROWS = 3 * PATIENTS }; // more than a column can have categories

Test(groups, rows_of_one_patient_are_a_group_with_any_codec) {
    SCOPED_POOL(pool);
    char path[] = "/tmp/wgan-groups-XXXXXX";
    FILE *file = fdopen(mkstemp(path), "w");
    cr_assert(file);
    fputs("visit_id,doctor_id,email,pulse\n", file);
    for (int row = 0; row < ROWS; row++)
        fprintf(file, "%d,D%d,p%d@mail.example,%d\n", row, row % 7, row % PATIENTS, 50 + row % 41);
    cr_assert_eq(fclose(file), 0);
    const DataOptions options = {.data = path};
    Dataset *datasets[2];
    ASSERT_OK(dataset_open(&pool, &datasets[0], &options, NULL));
    ASSERT_OK(dataset_open(&pool, &datasets[1], &options, dataset_codec(datasets[0])));
    cr_assert_eq(unlink(path), 0);
    for (size_t i = 0; i < COUNT_OF(datasets); i++) {
        cr_assert_eq(dataset_group_count(datasets[i]), PATIENTS);
        for (size_t row = 0; row < ROWS; row++)
            if (dataset_group(datasets[i], row) != row % PATIENTS) cr_assert_fail("row %zu", row);
    }
}
