#include "export/export.h"

#include <assert.h>

#include "data/encoding/class_numbers.h"
#include "data/encoding/condition_range.h"
#include "data/encoding/json_parts.h"
#include "export/forms.h"
#include "export/scales.h"

static size_t latent_size(const Model *model) {
    return model->gan.latent + model->gan.generator.noise_floats;
}

// Floats, unless the data has more digits than those.
static ElementType sample_type(const Codec *codec) {
    return value_type_common(codec->type, VALUE_FLOAT32) == VALUE_FLOAT32 ? ONNX_FLOAT
                                                                          : ONNX_DOUBLE;
}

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
        graph_input(graph, "condition", INTS(ANY_COUNT, condition_value_count(condition)));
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

static Tensor blank_masked_cells(Graph *graph, Tensor flat, const Codec *codec) {
    double *blanks = graph_alloc(graph, codec->value_count, sizeof *blanks);
    if (blanks) values_blank(blanks, codec->form.masked, codec->value_count);
    const Tensor constant =
        graph_reals(graph, blanks, INTS(codec->value_count), sample_type(codec));
    return NODE(graph, "Add", flat, constant);
}

// As codec_decode() and codec_values_to_stored() do.
static void add_decoding(Graph *graph, Tensor encoded, const Codec *codec, Tensor class_checks) {
    const ElementType type = sample_type(codec);
    const size_t scales = codec->transform_count, channels = codec->form.channels;
    graph_begin_part(graph, "decoding");
    Tensor x = tensor_reshape(graph, encoded, INTS(ANY_COUNT, codec->value_count / scales, scales));
    x = scales_decode((Scales){graph, codec->transforms, scales}, x, type);
    if (codec->is_whole) x = NODE(graph, "Round", x);
    x = tensor_reshape(graph, x, INTS(ANY_COUNT, codec->value_count));
    if (codec->form.masked) x = blank_masked_cells(graph, x, codec);
    if (class_checks) x = NODE(graph, "Add", x, tensor_cast(graph, class_checks, type));
    if (codec->channel_axis == CHANNELS_FIRST) {
        x = tensor_reshape(graph, x, INTS(ANY_COUNT, codec->value_count / channels, channels));
        x = tensor_transpose(graph, x, INTS(0, 2, 1));
    }
    Ints shape = INTS(ANY_COUNT);
    for (int axis = 0; axis < codec->shape.axes; axis++)
        ints_add(&shape, (int64_t)codec->shape.extent[axis]);
    graph_output(graph, "samples", tensor_reshape(graph, x, shape), type, shape);
}

// So that a program which has only the file knows its classes, and the range that it is good for.
static Status note_conditions(Pool *pool, Graph *graph, const Condition *condition,
                              const double *class_values) {
    const size_t count = condition_value_count(condition);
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
    site.latent = graph_input(site.graph, "latent", INTS(ANY_COUNT, latent_size(model)));
    if (condition_value_count(&codec->condition)) {
        double *class_values;
        TRY(find_class_values(&scratch, &class_values, &codec->condition));
        TRY(note_conditions(&scratch, site.graph, &codec->condition, class_values));
        conditions = add_conditions(site.graph, &codec->condition, class_values);
        site.condition = conditions.encoded;
    }
    TRY(add_layers(&scratch, &encoded, site));
    add_decoding(site.graph, encoded, codec, conditions.class_checks);
    return graph_write(site.graph, path);
}

Status export_describe(Pool *pool, const char **text, const Model *model) {
    const Codec *codec = model->codec;
    const size_t conditions = condition_value_count(&codec->condition);
    TRY(pool_format(pool, text, "latent     float32, count x %zu: standard normal numbers\n",
                    latent_size(model)));
    if (conditions)
        TRY(pool_format(pool, text, "%scondition  float32, count x %zu%s\n", *text, conditions,
                        codec->condition.classes ? ": the class comes first" : ""));
    TRY(pool_format(pool, text, "%ssamples    %s, count", *text,
                    sample_type(codec) == ONNX_FLOAT ? "float32" : "float64"));
    for (int axis = 0; axis < codec->shape.axes; axis++)
        TRY(pool_format(pool, text, "%s x %zu", *text, codec->shape.extent[axis]));
    return OK;
}
