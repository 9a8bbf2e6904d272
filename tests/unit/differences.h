// Checks a gradient against finite differences of the function that it belongs to.
#pragma once

#include <math.h>

#include "check.h"
#include "kernel/random.h"
#include "nn/network.h"

static const double TOLERANCE = 2e-3; // of a gradient's norm

typedef double Function(void *context);

static inline float *normal_array(Pool *pool, size_t count, uint64_t round) {
    float *values;
    ASSERT_OK(POOL_ALLOC(pool, &values, count));
    random_normal(values, (RandomStream){7, RANDOM_WEIGHTS, round}, 0, count);
    return values;
}

static inline double norm_of(const float *values, size_t count) {
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += (double)values[i] * values[i];
    return sqrt(sum);
}

// The slope along a unit direction. It goes half along the gradient, so that it is well above the
// noise, and half at random, so that what the gradient lacks shows too. `floor` is the size of a
// gradient that float32 cannot tell from zero.
static inline void assert_gradient(const char *name, const float *gradient, float *values,
                                   size_t count, double floor, Function *function, void *context) {
    SCOPED_POOL(pool);
    float *direction = normal_array(&pool, count, count), *origin;
    ASSERT_OK(POOL_ALLOC(&pool, &origin, count));
    memcpy(origin, values, count * sizeof *origin);
    const double size = fmax(norm_of(gradient, count), floor), length = norm_of(direction, count);
    double expected = 0, least_error = INFINITY;
    for (size_t i = 0; i < count; i++) {
        direction[i] = (float)(direction[i] / length + gradient[i] / size) / 2;
        expected += (double)direction[i] * gradient[i];
    }
    // Too long a step meets curvature, and too short a one meets rounding. A ReLU's kink may be
    // close by on one side.
    static const float steps[] = {1e-1f, 3e-2f, 1e-2f, 3e-3f, 1e-3f, 3e-4f};
    const double middle = function(context);
    for (size_t s = 0; s < COUNT_OF(steps) && !(least_error < TOLERANCE); s++) {
        double errors[2];
        for (int side = 0; side < 2; side++) {
            const float step = side ? steps[s] : -steps[s];
            for (size_t i = 0; i < count; i++)
                values[i] = origin[i] + step * direction[i];
            errors[side] = ((function(context) - middle) / step - expected) / size;
            least_error = fmin(least_error, fabs(errors[side]));
        }
        least_error = fmin(least_error, fabs(errors[0] + errors[1]) / 2);
    }
    memcpy(values, origin, count * sizeof *origin);
    cr_assert_lt(least_error, TOLERANCE, "%s is off by %g of %g", name, least_error, size);
}

// Each tensor by itself, so that a small one cannot hide behind a large one.
static inline void assert_parameter_gradients(const float *gradients, float *parameters,
                                              const Network *network, Function *function,
                                              void *context) {
    const double whole = norm_of(gradients, network->floats);
    cr_assert_gt(whole, 0);
    for (size_t p = 0; p < network->parameter_count; p++) {
        const Parameter *parameter = &network->parameters[p];
        assert_gradient(parameter->name, gradients + parameter->place.first,
                        parameters + parameter->place.first, parameter->place.count, whole / 100,
                        function, context);
    }
}
