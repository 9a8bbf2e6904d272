#include "export/scales.h"

#include "export/tensors.h"

typedef double Property(const Transform *transform);

// clang-format off
static double origin_of(const Transform *t) { return t->origin; }
static double unit_of(const Transform *t) { return t->unit; }
static double centre_of(const Transform *t) { return t->centre; }
static double gain_of(const Transform *t) { return t->gain; }
static double low_of(const Transform *t) { return t->low; }
static double high_of(const Transform *t) { return t->high; }
static double least_of(const Transform *t) { return t->least; }
static double gap_of(const Transform *t) { return t->gap; }
static double half_gap_of(const Transform *t) { return t->gap / 2; }
// clang-format on

// Where `least` is on the curve.
static double edge_of(const Transform *transform) {
    Transform bare = *transform;
    float edge;
    bare.gap = bare.centre = 0;
    bare.gain = 1;
    transform_encode(&edge, &bare, &transform->least, 1, 1);
    return transform->gap == 0 ? 0 : edge;
}

static Tensor typed_constant(Scales scales, Property *property, ElementType type) {
    double *values = graph_alloc(scales.graph, scales.count, sizeof *values);
    for (size_t i = 0; values && i < scales.count; i++)
        values[i] = property(&scales.transforms[i]);
    return graph_reals(scales.graph, values, INTS(scales.count), type);
}

// As in apply(scales, "Mul", x, gain_of).
static Tensor apply(Scales scales, const char *operator, Tensor x, Property *property) {
    return NODE(scales.graph, operator, x, typed_constant(scales, property, ONNX_FLOAT));
}

typedef bool Test(const Transform *transform);

// clang-format off
static bool has_gap(const Transform *t) { return t->gap != 0; }
static bool is_log(const Transform *t) { return t->curve == CURVE_LOG; }
static bool is_asinh(const Transform *t) { return t->curve == CURVE_ASINH; }
// clang-format on

static size_t count_passing(Scales scales, Test *test) {
    size_t count = 0;
    for (size_t i = 0; i < scales.count; i++)
        if (test(&scales.transforms[i])) count++;
    return count;
}

static Tensor choose(Scales scales, Test *test, Tensor if_passed, Tensor otherwise) {
    if (count_passing(scales, test) == scales.count) return if_passed;
    bool *flags = graph_alloc(scales.graph, scales.count, sizeof *flags);
    for (size_t i = 0; flags && i < scales.count; i++)
        flags[i] = test(&scales.transforms[i]);
    return NODE(scales.graph, "Where", tensor_flags(scales.graph, flags, INTS(scales.count)),
                if_passed, otherwise);
}

static Tensor bend(Scales scales, Tensor values) {
    Graph *graph = scales.graph;
    const Tensor x = apply(scales, "Div", apply(scales, "Sub", values, origin_of), unit_of);
    Tensor y = x;
    if (count_passing(scales, is_log))
        y = choose(scales, is_log, NODE(graph, "Log", apply(scales, "Max", x, least_of)), y);
    if (count_passing(scales, is_asinh)) y = choose(scales, is_asinh, NODE(graph, "Asinh", x), y);
    return y;
}

Tensor scales_encode(Scales scales, Tensor values) {
    Graph *graph = scales.graph;
    Tensor at;
    if (count_passing(scales, has_gap)) {
        const Tensor bent =
            bend(scales, choose(scales, has_gap, NODE(graph, "Abs", values), values));
        const Tensor beyond = NODE(graph, "Relu", apply(scales, "Sub", bent, edge_of));
        const Tensor size = apply(scales, "Add", beyond, gap_of);
        at = choose(scales, has_gap, NODE(graph, "Mul", NODE(graph, "Sign", values), size), bent);
    } else {
        at = bend(scales, values);
    }
    return apply(scales, "Mul", apply(scales, "Sub", at, centre_of), gain_of);
}

static Tensor as_type(Graph *graph, Tensor floats, ElementType type) {
    return type == ONNX_FLOAT ? floats : tensor_cast(graph, floats, type);
}

// Doubles keep values that are far from 0, or beyond a float's range. Sinh exists only for floats.
static Tensor unbend(Scales scales, Tensor y, ElementType type) {
    Graph *graph = scales.graph;
    Tensor x = y;
    if (count_passing(scales, is_asinh)) x = choose(scales, is_asinh, NODE(graph, "Sinh", y), y);
    x = as_type(graph, x, type);
    if (count_passing(scales, is_log)) x = choose(scales, is_log, NODE(graph, "Exp", x), x);
    x = NODE(graph, "Mul", x, typed_constant(scales, unit_of, type));
    return NODE(graph, "Add", x, typed_constant(scales, origin_of, type));
}

static Tensor unbend_with_gaps(Scales scales, Tensor at, ElementType type) {
    Graph *graph = scales.graph;
    const Tensor size = NODE(graph, "Abs", at);
    const Tensor beyond = NODE(graph, "Relu", apply(scales, "Sub", size, gap_of));
    const Tensor y = choose(scales, has_gap, apply(scales, "Add", beyond, edge_of), at);
    const Tensor values = unbend(scales, y, type);
    const Tensor sign = as_type(graph, NODE(graph, "Sign", at), type);
    const Tensor is_zero = apply(scales, "Less", size, half_gap_of);
    const Tensor zero = graph_reals(graph, &(double){0}, (Ints){0}, type);
    const Tensor apart = NODE(graph, "Where", is_zero, zero, NODE(graph, "Mul", sign, values));
    return choose(scales, has_gap, apart, values);
}

Tensor scales_decode(Scales scales, Tensor encoded, ElementType type) {
    const Tensor at = apply(scales, "Add", apply(scales, "Div", encoded, gain_of), centre_of);
    Tensor values = count_passing(scales, has_gap) ? unbend_with_gaps(scales, at, type)
                                                   : unbend(scales, at, type);
    values = NODE(scales.graph, "Max", values, typed_constant(scales, low_of, type));
    return NODE(scales.graph, "Min", values, typed_constant(scales, high_of, type));
}
