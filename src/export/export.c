#include "export/export.h"

#include <assert.h>

#include "data/encoding/class_numbers.h"
#include "data/encoding/condition_range.h"
#include "data/encoding/json_parts.h"
#include "export/forms.h"
#include "export/samples.h"
#include "export/scales.h"

// What stands for each class in the input: as in the labels that `sample` writes, that is its name
// if all names are whole numbers, and otherwise its index.
static Status find_class_values(Pool *pool, double **values, const Condition *condition) {
    TRY(class_numbers_find(pool, values, condition));
    if (*values) return OK;
    TRY(POOL_ALLOC(pool, values, condition->classes));
    for (size_t i = 0; i < condition->classes; i++)
        (*values)[i] = (double)i;
    return OK;
}

typedef struct {
    Tensor encoded;      // [count][condition_width]
    Tensor class_checks; // [count][1]: 0, or NaN where the class is unknown; NULL without classes
} Conditions;

static Conditions add_conditions(Graph *graph, const Condition *condition,
                                 const double *class_values) {
    Conditions added = {0};
    const Tensor given =
        graph_input(graph, "condition", INTS(ANY_COUNT, condition_part_count(condition)));
    graph_begin_part(graph, "encoding");
    if (condition->classes) {
        const Tensor known = graph_reals(graph, class_values, INTS(condition->classes), ONNX_FLOAT);
        const Tensor is_it =
            NODE(graph, "Equal", tensor_slice(graph, given, 1, (Range){0, 1}), known);
        added.encoded = tensor_cast(graph, is_it, ONNX_FLOAT);
        const Tensor matches = NODE(graph, "ReduceSum", added.encoded, graph_ints(graph, INTS(1)));
        added.class_checks = NODE(graph, "Div", graph_scalar(graph, 0), matches);
    }
    if (condition->numbers) {
        const Range part = {condition_first_number(condition), condition->numbers};
        const Scales scales = {graph, condition->transforms, condition->numbers};
        const Tensor numbers = scales_encode(scales, tensor_slice(graph, given, 1, part));
        added.encoded = added.encoded ? tensor_join(graph, 1, added.encoded, numbers) : numbers;
    }
    return added;
}

static Tensor add_field(Graph *graph, const Codec *field) {
    const Tensor given = graph_input(graph, "condition", samples_shape(field));
    graph_begin_part(graph, "encoding");
    return samples_encode(graph, given, field);
}

static Tensor activate(Graph *graph, Tensor x, Activation activation) {
    static const char *const operators[] = {
        [RELU] = "Relu", [LEAKY_RELU] = "LeakyRelu", [TANH] = "Tanh", [SIGMOID] = "Sigmoid"};
    static_assert(COUNT_OF(operators) == NO_ACTIVATION, "each activation needs its operator");
    if (activation == NO_ACTIVATION) return x;
    x = NODE(graph, operators[activation], x);
    if (activation == LEAKY_RELU) graph_set_float(graph, "alpha", LEAK);
    return x;
}

// Gives the flat, encoded samples.
static Status add_layers(Pool *pool, Tensor *samples, Site site) {
    const Network *network = site.pass->network;
    Graph *graph = site.graph;
    Tensor *results;
    TRY(POOL_ALLOC(pool, &results, network->layer_count));
    for (size_t l = 0; l < network->layer_count; l++) {
        const Layer *layer = site.layer = &network->layers[l];
        const FormRow *row = form_row_of(layer->operation);
        if (!row || !row->form)
            return FAIL_USAGE(
                "the generator's layer %s is '%s', which has no form in ONNX: %s. The "
                "C library, libwgan, draws from any model",
                layer->name, layer->operation->name, row ? row->refusal : "it is new");
        site.stage = &site.pass->stages[l];
        for (int i = 0; i < layer->operation->inputs; i++)
            site.in[i] = results[layer->inputs[i]];
        graph_begin_part(graph, layer->name);
        Tensor x = row->form(&site);
        if (layer->skip != NO_LAYER) {
            const Extent skip = network->layers[layer->skip].out;
            x = NODE(graph, "Add", x, tensor_recast(graph, results[layer->skip], skip, layer->out));
        }
        results[l] = activate(graph, x, layer->activation);
    }
    *samples = tensor_to_flat(graph, results[network->layer_count - 1], last_layer(network)->out);
    return OK;
}

// A sample for an unknown class becomes NaN.
static Tensor spoil_unknown(Graph *graph, Tensor samples, Tensor class_checks, const Codec *codec) {
    Ints shape = INTS(ANY_COUNT);
    for (int axis = 0; axis < codec->shape.axes; axis++)
        ints_add(&shape, 1);
    const Tensor checks = tensor_reshape(graph, class_checks, shape);
    return NODE(graph, "Add", samples, tensor_cast(graph, checks, samples_type(codec)));
}

// So that a program which has only the file knows its classes, and the range that it is good for.
static Status note_conditions(Pool *pool, Graph *graph, const Condition *condition,
                              const double *class_values) {
    const size_t count = condition_part_count(condition);
    double *low, *high;
    const char *text;
    TRY(POOL_ALLOC(pool, &low, count));
    TRY(POOL_ALLOC(pool, &high, count));
    condition_range(low, high, condition);
    if (condition->classes) {
        Extremes extremes = NO_EXTREMES;
        (void)extremes_include(&extremes, class_values, condition->classes, 1); // all are finite
        low[0] = extremes.low;
        high[0] = extremes.high;
    }
    json_t *json =
        json_pack("{so so so so so}", "names", texts_to_json(condition->names, count), "low",
                  numbers_to_json(low, count), "high", numbers_to_json(high, count), "classes",
                  texts_to_json(condition->class_names, condition->classes), "class_values",
                  numbers_to_json(class_values, condition->classes));
    TRY(text_from_json(pool, &text, json));
    graph_note(graph, "condition", text);
    return OK;
}

Status export_onnx(const char *path, const Model *model) {
    const Codec *codec = model->codec;
    if (codec->columns)
        return FAIL_USAGE(
            "%s is a model of a table, whose categories, dates and rules ONNX cannot "
            "hold. Draw from it with `sample`, the Python package or libwgan; or save "
            "columns of numbers as .npy, and train on that",
            model->path);
    SCOPED_POOL(scratch);
    Pass pass;
    Site site = {.pass = &pass};
    Conditions conditions = {0};
    Tensor encoded;
    TRY(pass_create_for_inference(&scratch, &pass, &model->gan.generator,
                                  model->generator.parameters, model->generator.statistics,
                                  &(size_t){1}, 1));
    TRY(graph_create(&scratch, &site.graph));
    site.latent = graph_input(site.graph, "latent", INTS(ANY_COUNT, model->gan.latent));
    if (condition_part_count(&codec->condition)) {
        double *class_values;
        TRY(find_class_values(&scratch, &class_values, &codec->condition));
        TRY(note_conditions(&scratch, site.graph, &codec->condition, class_values));
        conditions = add_conditions(site.graph, &codec->condition, class_values);
        site.condition = conditions.encoded;
    }
    if (codec->condition.field) site.condition = add_field(site.graph, codec->condition.field);
    TRY(add_layers(&scratch, &encoded, site));
    graph_begin_part(site.graph, "decoding");
    Tensor samples = samples_decode(site.graph, encoded, codec);
    if (conditions.class_checks)
        samples = spoil_unknown(site.graph, samples, conditions.class_checks, codec);
    graph_output(site.graph, "samples", samples, samples_type(codec), samples_shape(codec));
    return graph_write(site.graph, path);
}

Status export_describe(Pool *pool, const char **text, const Model *model) {
    const Codec *codec = model->codec;
    const size_t conditions = condition_part_count(&codec->condition);
    TRY(pool_format(pool, text, "latent     float32, count x %zu: standard normal numbers\n",
                    model->gan.latent));
    if (conditions)
        TRY(pool_format(pool, text, "%scondition  float32, count x %zu%s\n", *text, conditions,
                        codec->condition.classes ? ": the class comes first" : ""));
    if (codec->condition.field)
        TRY(pool_format(pool, text, "%scondition  float32, count x %s\n", *text,
                        shape_text(&codec->condition.field->shape).text));
    TRY(pool_format(pool, text, "%ssamples    %s, count", *text,
                    samples_type(codec) == ONNX_FLOAT ? "float32" : "float64"));
    if (codec->shape.axes == 0) return OK;
    return pool_format(pool, text, "%s x %s", *text, shape_text(&codec->shape).text);
}
