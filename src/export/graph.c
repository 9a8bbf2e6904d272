#include "export/graph.h"

#include <limits.h>
#include <onnx.pb-c.h>
#include <string.h>

#include "base/files.h"

enum { IR_VERSION = 7, OPERATOR_SET = 13, MOST_ATTRIBUTES = 8 };
enum { ATTRIBUTE_FLOAT = 1, ATTRIBUTE_INT = 2, ATTRIBUTE_INTS = 7 };

// Pointers to messages, as protobuf-c wants a repeated field.
typedef struct {
    void **items;
    size_t count, capacity;
} List;

struct Graph {
    Pool *pool;
    Status status;
    const char *part;
    size_t names;
    List nodes, constants, inputs, outputs, notes;
};

static const Tensor NOTHING = ""; // what calls give after a failure

Status graph_create(Pool *pool, Graph **graph) {
    TRY(POOL_ALLOC(pool, graph, 1));
    **graph = (Graph){pool, OK, .part = "graph"};
    return OK;
}

void *graph_alloc(Graph *graph, size_t count, size_t element_bytes) {
    void *memory = NULL;
    if (graph->status == OK) graph->status = pool_alloc(graph->pool, &memory, count, element_bytes);
    return graph->status == OK ? memory : NULL;
}

static void *copy_of(Graph *graph, const void *original, size_t bytes) {
    void *copy = graph_alloc(graph, bytes, 1);
    return copy ? memcpy(copy, original, bytes) : NULL;
}

static void append(Graph *graph, List *list, void *message) {
    if (graph->status == OK)
        graph->status = POOL_GROW(graph->pool, &list->items, &list->capacity, list->count + 1);
    if (graph->status == OK) list->items[list->count++] = message;
}

static char *new_name(Graph *graph, const char *what) {
    const char *name = NOTHING;
    if (graph->status == OK)
        graph->status =
            pool_format(graph->pool, &name, "%s/%s_%zu", graph->part, what, graph->names++);
    return (char *)(graph->status == OK ? name : NOTHING);
}

void graph_begin_part(Graph *graph, const char *name) {
    graph->part = name;
}

static Onnx__Shape *shape_message(Graph *graph, Ints sizes) {
    Onnx__Shape shape = ONNX__SHAPE__INIT;
    shape.dim = graph_alloc(graph, sizes.count, sizeof(Onnx__Dimension *));
    for (; shape.dim && shape.n_dim < sizes.count; shape.n_dim++) {
        Onnx__Dimension dimension = ONNX__DIMENSION__INIT;
        dimension.dim_value = sizes.at[shape.n_dim];
        dimension.has_dim_value = dimension.dim_value != ANY_COUNT;
        if (!dimension.has_dim_value) dimension.dim_param = "count";
        shape.dim[shape.n_dim] = copy_of(graph, &dimension, sizeof dimension);
    }
    return copy_of(graph, &shape, sizeof shape);
}

static void add_port(Graph *graph, List *ports, const char *name, ElementType element, Ints sizes) {
    Onnx__TensorType tensor = ONNX__TENSOR_TYPE__INIT;
    Onnx__Type type = ONNX__TYPE__INIT;
    Onnx__Port port = ONNX__PORT__INIT;
    tensor.elem_type = element;
    tensor.shape = shape_message(graph, sizes);
    type.tensor_type = copy_of(graph, &tensor, sizeof tensor);
    port.name = (char *)name;
    port.type = copy_of(graph, &type, sizeof type);
    append(graph, ports, copy_of(graph, &port, sizeof port));
}

static Onnx__Node *last_node(const Graph *graph) {
    return graph->nodes.items[graph->nodes.count - 1];
}

Tensor graph_input(Graph *graph, const char *name, Ints shape) {
    add_port(graph, &graph->inputs, name, ONNX_FLOAT, shape);
    return name;
}

void graph_output(Graph *graph, const char *name, Tensor value, ElementType type, Ints shape) {
    NODE(graph, "Identity", value);
    if (graph->status == OK) last_node(graph)->output = (char *)name;
    add_port(graph, &graph->outputs, name, type, shape);
}

void graph_note(Graph *graph, const char *key, const char *text) {
    Onnx__Property note = ONNX__PROPERTY__INIT;
    note.key = (char *)key;
    note.value = (char *)text;
    append(graph, &graph->notes, copy_of(graph, &note, sizeof note));
}

static Tensor add_constant(Graph *graph, Onnx__Constant constant, ElementType type, Ints shape) {
    constant.name = new_name(graph, "constant");
    constant.data_type = type;
    constant.n_dims = shape.count;
    constant.dims = copy_of(graph, shape.at, sizeof shape.at);
    append(graph, &graph->constants, copy_of(graph, &constant, sizeof constant));
    return constant.name;
}

Tensor graph_floats(Graph *graph, const float *values, Ints shape) {
    Onnx__Constant constant = ONNX__CONSTANT__INIT;
    constant.n_float_data = ints_product(shape);
    constant.float_data = (float *)values;
    return add_constant(graph, constant, ONNX_FLOAT, shape);
}

Tensor graph_indices(Graph *graph, const int64_t *values, size_t count) {
    Onnx__Constant constant = ONNX__CONSTANT__INIT;
    constant.n_int64_data = count;
    constant.int64_data = (int64_t *)values;
    return add_constant(graph, constant, ONNX_INT64, INTS(count));
}

Tensor graph_reals(Graph *graph, const double *values, Ints shape, ElementType type) {
    const size_t count = ints_product(shape);
    if (type == ONNX_FLOAT) {
        float *floats = graph_alloc(graph, count, sizeof *floats);
        for (size_t i = 0; floats && i < count; i++)
            floats[i] = (float)values[i];
        return graph_floats(graph, floats, shape);
    }
    Onnx__Constant constant = ONNX__CONSTANT__INIT;
    constant.n_double_data = count;
    constant.double_data = copy_of(graph, values, count * sizeof *values);
    return add_constant(graph, constant, ONNX_DOUBLE, shape);
}

Tensor graph_scalar(Graph *graph, double value) {
    return graph_reals(graph, &value, (Ints){0}, ONNX_FLOAT);
}

Tensor graph_ints(Graph *graph, Ints values) {
    return graph_indices(graph, copy_of(graph, values.at, sizeof values.at), values.count);
}

Tensor graph_node(Graph *graph, const char *operator, const Tensor * inputs) {
    Onnx__Node node = ONNX__NODE__INIT;
    while (inputs[node.n_input])
        node.n_input++;
    node.input = copy_of(graph, inputs, node.n_input * sizeof *inputs);
    node.output = new_name(graph, operator);
    node.op_type = (char *)operator;
    node.attribute = graph_alloc(graph, MOST_ATTRIBUTES, sizeof(Onnx__Attribute *));
    append(graph, &graph->nodes, copy_of(graph, &node, sizeof node));
    return node.output;
}

static void add_attribute(Graph *graph, Onnx__Attribute attribute, const char *name, int type) {
    attribute.name = (char *)name;
    attribute.type = type;
    Onnx__Attribute *copy = copy_of(graph, &attribute, sizeof attribute);
    if (copy) last_node(graph)->attribute[last_node(graph)->n_attribute++] = copy;
}

void graph_set_int(Graph *graph, const char *name, int64_t value) {
    Onnx__Attribute attribute = ONNX__ATTRIBUTE__INIT;
    attribute.has_i = true;
    attribute.i = value;
    add_attribute(graph, attribute, name, ATTRIBUTE_INT);
}

void graph_set_ints(Graph *graph, const char *name, Ints values) {
    Onnx__Attribute attribute = ONNX__ATTRIBUTE__INIT;
    attribute.n_ints = values.count;
    attribute.ints = copy_of(graph, values.at, sizeof values.at);
    add_attribute(graph, attribute, name, ATTRIBUTE_INTS);
}

void graph_set_float(Graph *graph, const char *name, float value) {
    Onnx__Attribute attribute = ONNX__ATTRIBUTE__INIT;
    attribute.has_f = true;
    attribute.f = value;
    add_attribute(graph, attribute, name, ATTRIBUTE_FLOAT);
}

static Status write_model(const Onnx__Model *model, const char *path) {
    SCOPED_POOL(scratch);
    const size_t size = onnx__model__get_packed_size(model);
    uint8_t *bytes;
    Draft *draft;
    if (size > INT_MAX) return FAIL("the generator is past the 2 GB that an ONNX file can hold");
    TRY(POOL_ALLOC(&scratch, &bytes, size));
    TRY(draft_open(&scratch, &draft, path));
    fwrite(bytes, 1, onnx__model__pack(model, bytes), draft->stream);
    return draft_commit(draft);
}

Status graph_write(Graph *graph, const char *path) {
    TRY(graph->status);
    Onnx__Graph body = ONNX__GRAPH__INIT;
    body.name = "generator";
    body.n_node = graph->nodes.count;
    body.node = (Onnx__Node **)graph->nodes.items;
    body.n_initializer = graph->constants.count;
    body.initializer = (Onnx__Constant **)graph->constants.items;
    body.n_input = graph->inputs.count;
    body.input = (Onnx__Port **)graph->inputs.items;
    body.n_output = graph->outputs.count;
    body.output = (Onnx__Port **)graph->outputs.items;

    Onnx__OperatorSet operators = ONNX__OPERATOR_SET__INIT;
    operators.domain = "";
    operators.version = OPERATOR_SET;
    Onnx__Model model = ONNX__MODEL__INIT;
    model.ir_version = IR_VERSION;
    model.producer_name = "wgan_dist";
    model.producer_version = WGAN_VERSION;
    model.graph = &body;
    model.opset_import = &operators;
    model.n_metadata_props = graph->notes.count;
    model.metadata_props = (Onnx__Property **)graph->notes.items;
    return write_model(&model, path);
}
