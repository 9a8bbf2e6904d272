#include "metric/summaries/design.h"

#include <math.h>

#include "metric/line.h"

enum { SAMPLES_A_TERM = 20, FEWEST_IN_A_CLASS = 10 };

static const double RIDGE = 1e-8; // keeps terms that repeat each other from spoiling the fit
static const double FARTHEST = 5; // of an encoded number, whose cube would otherwise rule the fit

// From LAPACK, which is part of OpenBLAS. The last argument is the length of the string.
void dpotrf_(const char *triangle, const int *order, double *matrix, const int *stride, int *info,
             size_t length);
void dpotri_(const char *triangle, const int *order, double *matrix, const int *stride, int *info,
             size_t length);

Status matrix_invert(double *matrix, size_t order) {
    const int n = (int)order;
    int info;
    dpotrf_("U", &n, matrix, &n, &info, 1);
    if (info == 0) dpotri_("U", &n, matrix, &n, &info, 1);
    if (info != 0) return FAIL("cannot fit a trend: the conditions are not finite");
    for (size_t i = 0; i < order; i++) // Fortran's upper triangle is our lower one
        for (size_t j = 0; j < i; j++)
            matrix[j * order + i] = matrix[i * order + j];
    return OK;
}

static Status choose_classes(Design *design, const double *conditions, size_t count) {
    SCOPED_POOL(scratch);
    const Condition *condition = design->condition;
    double *members; // with a place for a class that the model does not know
    TRY(POOL_ALLOC(&scratch, &members, condition->classes + 1));
    for (size_t i = 0; i < count; i++)
        members[(size_t)conditions[i * condition_value_count(condition)]]++;
    while (design->class_count < MOST_FITTED_CLASSES) {
        const size_t commonest = index_of_largest(members, condition->classes);
        if (members[commonest] < FEWEST_IN_A_CLASS) break;
        design->classes[design->class_count++] = commonest;
        members[commonest] = 0;
    }
    return OK;
}

static void add_part(Design *design, size_t terms) {
    design->parts[design->part_count++] = (Range){design->terms, terms};
    design->terms += terms;
}

Status design_create(Pool *pool, Design *design, const Condition *condition,
                     const double *conditions, size_t count) {
    SCOPED_POOL(scratch);
    *design = (Design){condition, .terms = 1};
    if (condition->classes) {
        TRY(choose_classes(design, conditions, count));
        add_part(design, design->class_count ? design->class_count - 1 : 0);
    }
    const size_t numbers = min_size(condition->numbers, MOST_JUDGED_PARTS - design->part_count);
    const size_t affordable = count / SAMPLES_A_TERM;
    for (size_t i = 0; i < numbers; i++)
        add_part(design, min_size(HIGHEST_POWER, affordable / numbers));
    double *terms;
    TRY(design_terms(&scratch, &terms, design, conditions, count));
    return design_invert(pool, &design->inverse, design, terms, count);
}

static void fill_terms(double *terms, const Design *design, const double *values) {
    const Condition *condition = design->condition;
    const size_t first_number = condition->classes ? 1 : 0;
    terms[0] = 1;
    for (size_t i = 1; i < design->class_count; i++)
        terms[i] = values[0] == design->classes[i] ? 1 : 0;
    for (size_t part = first_number; part < design->part_count; part++) {
        float encoded;
        transform_encode(&encoded, &condition->transforms[part - first_number], &values[part], 1,
                         1);
        const double number = fmin(fmax(encoded, -FARTHEST), FARTHEST);
        double power = number;
        for (size_t i = 0; i < design->parts[part].count; i++, power *= number)
            terms[design->parts[part].first + i] = power;
    }
}

Status design_terms(Pool *pool, double **terms, const Design *design, const double *conditions,
                    size_t count) {
    const size_t width = condition_value_count(design->condition);
    TRY(POOL_ALLOC(pool, terms, count * design->terms));
    for (size_t i = 0; i < count; i++)
        fill_terms(*terms + i * design->terms, design, conditions + i * width);
    return OK;
}

Status design_invert(Pool *pool, double **inverse, const Design *design, const double *terms,
                     size_t count) {
    const size_t n = design->terms;
    TRY(POOL_ALLOC(pool, inverse, n * n));
    double *products = *inverse;
    for (const double *row = terms; row < terms + count * n; row += n)
        for (size_t i = 0; i < n; i++)
            for (size_t j = 0; j <= i; j++)
                products[i * n + j] += row[i] * row[j];
    for (size_t i = 1; i < n; i++)
        products[i * n + i] += RIDGE * count;
    return matrix_invert(products, n);
}

void design_fit(double *weights, const Design *design, const double *inverse, const double *terms,
                const double *values, size_t count) {
    const size_t n = design->terms;
    double products[MOST_TERMS] = {0};
    for (size_t sample = 0; sample < count; sample++)
        for (size_t i = 0; i < n; i++)
            products[i] += terms[sample * n + i] * values[sample];
    for (size_t i = 0; i < n; i++)
        weights[i] = design_apply(design, products, inverse, i);
}
