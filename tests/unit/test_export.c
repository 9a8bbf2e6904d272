#include <criterion/criterion.h>

#include "export/forms.h"

Test(export, every_operation_has_a_form_or_a_reason) {
    for (const Operation *const *operation = operations; *operation; operation++) {
        const FormRow *row = form_row_of(*operation);
        cr_assert(row, "%s needs a row in src/export/forms.c", (*operation)->name);
        const bool has_reason = row->refusal && *row->refusal;
        cr_expect(has_reason != (row->form != NULL), "%s needs either a form or a refusal",
                  (*operation)->name);
    }
}
