// An ONNX graph that is being built, with the operators of operator set 13.
//
// So that calls can be nested as formulas are, none returns a Status. After a failure they do
// nothing, and graph_write() reports it.
#pragma once

#include <stdint.h>

#include "base/numbers.h"
#include "base/pool.h"

typedef struct Graph Graph;
typedef const char *Tensor; // its name

// With the numbers that the standard gives them.
typedef enum { ONNX_FLOAT = 1, ONNX_INT64 = 7, ONNX_BOOL = 9, ONNX_DOUBLE = 11 } ElementType;

enum { MOST_INTS = 12, ANY_COUNT = -1 };

// A shape, or a list of axes or pads. In a shape, ANY_COUNT is the number of samples.
typedef struct {
    size_t count;
    int64_t at[MOST_INTS];
} Ints;

#define INTS(...) ((Ints){sizeof((int64_t[]){__VA_ARGS__}) / sizeof(int64_t), {__VA_ARGS__}})

static inline void ints_add(Ints *ints, int64_t value) {
    ints->at[ints->count++] = value;
}

static inline size_t ints_product(Ints ints) {
    size_t product = 1;
    for (size_t i = 0; i < ints.count; i++)
        product *= ints.at[i];
    return product;
}

Status graph_create(Pool *pool, Graph **graph);
Status graph_write(Graph *graph, const char *path);

// Zeroed memory that lasts as long as the graph, or NULL after a failure.
void *graph_alloc(Graph *graph, size_t count, size_t element_bytes);

// Later tensors are named after this, such as a layer.
void graph_begin_part(Graph *graph, const char *name);

Tensor graph_input(Graph *graph, const char *name, Ints shape);
void graph_output(Graph *graph, const char *name, Tensor value, ElementType type, Ints shape);
void graph_note(Graph *graph, const char *key, const char *text);

// Constants. The values must last as long as the graph.
Tensor graph_floats(Graph *graph, const float *values, Ints shape);
Tensor graph_indices(Graph *graph, const int64_t *values, size_t count);

// These copy their values. The first stores them as floats or as doubles.
Tensor graph_reals(Graph *graph, const double *values, Ints shape, ElementType type);
Tensor graph_scalar(Graph *graph, double value);
Tensor graph_ints(Graph *graph, Ints values);

// As in NODE(graph, "Add", a, b).
#define NODE(graph, operator, ...) graph_node(graph, operator,(Tensor[]){__VA_ARGS__, NULL})
Tensor graph_node(Graph *graph, const char *operator, const Tensor * inputs);

// Attributes of the last node.
void graph_set_int(Graph *graph, const char *name, int64_t value);
void graph_set_ints(Graph *graph, const char *name, Ints values);
void graph_set_float(Graph *graph, const char *name, float value);
