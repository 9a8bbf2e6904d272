#include "nn/notation.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/suggest.h"
#include "nn/operation.h"

enum { LARGEST_SIZE = 1 << 30, LONGEST_LINE = 1000, SHAPES_COLUMN = 72 };

static const char blanks[] = " \t";

// A line on its way to being a layer.
typedef struct {
    Layer layer;
    Network *network;
    int input_count;
    bool is_view;
} Reading;

static Status find_layer(int *index, const Network *network, const char *name) {
    *index = network_find(network, name);
    if (*index != NO_LAYER) return OK;
    return FAIL_USAGE("'%s' is not an earlier layer, an activation or a setting", name);
}

static Status read_sizes(Sizes *sizes, const char *text, size_t least) {
    const char *rest = text;
    double product = 1;
    for (sizes->count = 0; sizes->count < MAX_AXES && isdigit((unsigned char)*rest); rest++) {
        const size_t size = strtoull(rest, (char **)&rest, 10);
        product *= (double)max_size(size, 1);
        if (size < least || product > LARGEST_SIZE) break;
        sizes->along[sizes->count++] = size;
        if (!*rest) return OK;
        if (tolower((unsigned char)*rest) != 'x') break;
    }
    return FAIL_USAGE(
        "expected up to %d whole numbers from %zu, such as 3 or 3x5, that multiply to at most "
        "%d, not '%s'",
        MAX_AXES, least, LARGEST_SIZE, text);
}

static Status read_count(size_t *count, const char *text) {
    Sizes sizes;
    if (read_sizes(&sizes, text, 1) != OK || sizes.count != 1)
        return FAIL_USAGE("expected a whole number from 1 to %d, not '%s'", LARGEST_SIZE, text);
    *count = sizes.along[0];
    return OK;
}

static Status read_positive(double *number, const char *text) {
    char *end;
    *number = strtod(text, &end);
    if (!*end && *number > 0 && isfinite((float)*number)) return OK;
    return FAIL_USAGE("expected a number above 0, not '%s'", text);
}

static Status read_channels(Reading *reading, const char *text) {
    if (strcasecmp(text, "sample") != 0) return read_count(&reading->layer.given.channels, text);
    reading->layer.given.channels = reading->network->form.channels;
    return OK;
}

static Status read_grid(Reading *reading, const char *text) {
    if (strcasecmp(text, "sample") != 0) return read_sizes(&reading->layer.given.grid, text, 1);
    reading->layer.given.grid = grid_of_form(&reading->network->form);
    return OK;
}

static Status read_kernel(Reading *reading, const char *text) {
    return read_sizes(&reading->layer.given.kernel, text, 1);
}

static Status read_stride(Reading *reading, const char *text) {
    return read_sizes(&reading->layer.given.stride, text, 1);
}

static Status read_pad(Reading *reading, const char *text) {
    return read_sizes(&reading->layer.given.pad, text, 0);
}

static Status read_factor(Reading *reading, const char *text) {
    return read_sizes(&reading->layer.given.factor, text, 1);
}

static Status read_from(Reading *reading, const char *text) {
    return read_sizes(&reading->layer.given.from, text, 0);
}

static Status read_trend(Reading *reading, const char *text) {
    TrendKind *kind = &reading->layer.given.trend;
    for (*kind = 0; trend_names[*kind]; ++*kind)
        if (strcasecmp(trend_names[*kind], text) == 0) return OK;
    return FAIL_USAGE("expected values, sums, totals or quantiles, not '%s'", text);
}

static Status read_frequencies(Reading *reading, const char *text) {
    return read_count(&reading->layer.given.frequencies, text);
}

static Status read_gain(Reading *reading, const char *text) {
    return read_positive(&reading->layer.given.gain, text);
}

static Status read_std(Reading *reading, const char *text) {
    return read_positive(&reading->layer.given.std, text);
}

static Status read_skip(Reading *reading, const char *text) {
    return find_layer(&reading->layer.skip, reading->network, text);
}

// The word alone means every axis.
static Status read_wrap(Reading *reading, const char *text) {
    static const char axes[] = "dhw";
    if (text[strspn(text, axes)])
        return FAIL_USAGE("expected some of the axes d, h and w, not '%s'", text);
    for (int axis = 0; axis < MAX_AXES; axis++)
        reading->layer.given.wraps[axis] = !*text || strchr(text, axes[axis]);
    return OK;
}

static Status refuse_value(const char *text) {
    return *text ? FAIL_USAGE("it stands alone, and takes no '=%s'", text) : OK;
}

static Status read_bias(Reading *reading, const char *text) {
    reading->layer.given.has_bias = true;
    return refuse_value(text);
}

static Status read_view(Reading *reading, const char *text) {
    reading->is_view = true;
    return refuse_value(text);
}

// NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): ordered as the table rows read
typedef struct {
    const char *name;
    unsigned setting; // that the operation must take; 0 for a word that suits any
    Status (*read)(Reading *reading, const char *text);
    bool stands_alone;
} Keyword;

static const Keyword keywords[] = {
    {"channels", SET_CHANNELS, .read = read_channels},
    {"grid", SET_GRID, .read = read_grid},
    {"kernel", SET_KERNEL, .read = read_kernel},
    {"stride", SET_KERNEL, .read = read_stride},
    {"pad", SET_KERNEL, .read = read_pad},
    {"wrap", SET_WRAP, read_wrap, .stands_alone = true},
    {"bias", SET_WEIGHTS, read_bias, .stands_alone = true},
    {"gain", SET_GAIN, .read = read_gain},
    {"std", SET_WEIGHTS, .read = read_std},
    {"factor", SET_FACTOR, .read = read_factor},
    {"frequencies", SET_FREQUENCIES, .read = read_frequencies},
    {"from", SET_FROM, .read = read_from},
    {"of", SET_TREND, .read = read_trend},
    {"skip", .read = read_skip},
    {"penalty-here", .read = read_view, .stands_alone = true},
};

static const Keyword *find_keyword(const char *word) {
    for (size_t i = 0; i < COUNT_OF(keywords); i++)
        if (strcasecmp(keywords[i].name, word) == 0) return &keywords[i];
    return NULL;
}

static Activation find_activation(const char *word) {
    for (Activation activation = 0; activation_names[activation]; activation++)
        if (strcasecmp(activation_names[activation], word) == 0) return activation;
    return NO_ACTIVATION;
}

static bool is_reserved(const char *word) {
    const Keyword *keyword = find_keyword(word);
    return (keyword && keyword->stands_alone) || find_activation(word) != NO_ACTIVATION;
}

static Status refuse_unknown(const char *what, const Suggestion *suggestion) {
    if (!suggestion->nearest) return FAIL_USAGE("there is no %s '%s'", what, suggestion->typed);
    return FAIL_USAGE("there is no %s '%s'; did you mean %s?", what, suggestion->typed,
                      suggestion->nearest);
}

static Status read_setting(Reading *reading, const char *key, const char *value) {
    const Operation *operation = reading->layer.operation;
    const Keyword *keyword = find_keyword(key);
    if (!keyword) {
        Suggestion suggestion = {.typed = key};
        for (size_t i = 0; i < COUNT_OF(keywords); i++)
            suggestion_consider(&suggestion, keywords[i].name);
        return refuse_unknown("setting", &suggestion);
    }
    if (keyword->setting & ~operation->settings)
        return FAIL_USAGE("%s takes no %s", operation->name, keyword->name);
    return status_in(keyword->read(reading, value), "%s", keyword->name);
}

static Status read_word(Reading *reading, char *word) {
    Layer *layer = &reading->layer;
    char *equals = strchr(word, '=');
    if (equals) {
        *equals = '\0';
        return read_setting(reading, word, equals + 1);
    }
    if (find_activation(word) != NO_ACTIVATION) {
        if (layer->activation != NO_ACTIVATION) return FAIL_USAGE("it has two activations");
        layer->activation = find_activation(word);
        return OK;
    }
    if (is_reserved(word)) return read_setting(reading, word, "");
    int input;
    TRY(find_layer(&input, reading->network, word));
    if (reading->input_count < MAX_INPUTS) layer->inputs[reading->input_count] = input;
    reading->input_count++;
    return OK;
}

static Status find_operation(const Operation **operation, const char *word) {
    Suggestion suggestion = {.typed = word};
    for (size_t i = 0; operations[i]; i++) {
        *operation = operations[i];
        if (strcasecmp(operations[i]->name, word) == 0) return OK;
        suggestion_consider(&suggestion, operations[i]->name);
    }
    return refuse_unknown("operation", &suggestion);
}

// A name becomes part of a path in the checkpoint.
static Status check_name(const Network *network, const char *name) {
    static const char allowed[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-";
    if (name[strspn(name, allowed)] || is_reserved(name))
        return FAIL_USAGE("'%s' cannot name a layer: use letters, digits, - and _, and not an "
                          "activation or a setting",
                          name);
    if (network_find(network, name) == NO_LAYER) return OK;
    return FAIL_USAGE("there is a layer named %s already", name);
}

// A lone input that is left out is the layer before.
static Status complete_inputs(Reading *reading) {
    Layer *layer = &reading->layer;
    const Operation *operation = layer->operation;
    if (operation->inputs == 1 && reading->input_count == 0 && reading->network->layer_count)
        layer->inputs[reading->input_count++] = (int)reading->network->layer_count - 1;
    if (reading->input_count != operation->inputs)
        return FAIL_USAGE("%s takes %d layer%s as input, not %d", operation->name,
                          operation->inputs, operation->inputs == 1 ? "" : "s",
                          reading->input_count);
    if (operation->inputs == 0 && (layer->activation != NO_ACTIVATION || layer->skip != NO_LAYER))
        return FAIL_USAGE("%s takes no activation or skip; put them on a reshape after it",
                          operation->name);
    return OK;
}

static Status mark_view(Network *network) {
    const Layer *layer = last_layer(network);
    if (network->view != network->sample) return FAIL_USAGE("penalty-here may stand only once");
    if (!layer->sees_sample || layer->is_learned || layer->activation != NO_ACTIVATION)
        return FAIL_USAGE("penalty-here is for a layer of fixed features of the critic's sample, "
                          "with no parameters before it and no activation");
    network->view = (int)network->layer_count - 1;
    return OK;
}

Status notation_add_line(Pool *pool, Network *network, const char *line) {
    SCOPED_POOL(scratch);
    Reading reading = {
        {.inputs = {NO_LAYER, NO_LAYER}, .skip = NO_LAYER, .activation = NO_ACTIVATION},
        .network = network};
    Layer *layer = &reading.layer;
    const char *copy, *tidied;
    char *place;
    if (strlen(line) > LONGEST_LINE) return FAIL_USAGE("it is longer than %d bytes", LONGEST_LINE);
    TRY(pool_format(&scratch, &copy, "%s", line));
    char *words = (char *)copy, *before_equals = strsep(&words, "=");
    const char *name = strtok_r(before_equals, blanks, &place);
    const bool has_one_name = name && !strtok_r(NULL, blanks, &place);
    const char *operation = words ? strtok_r(words, blanks, &place) : NULL;
    if (!has_one_name || !operation)
        return FAIL_USAGE("expected 'name = operation', then any inputs and settings");
    TRY(check_name(network, name));
    TRY(find_operation(&layer->operation, operation));
    TRY(pool_format(&scratch, &tidied, "%s = %s", name, layer->operation->name));
    for (char *word; (word = strtok_r(NULL, blanks, &place));) {
        TRY(pool_format(&scratch, &tidied, "%s %s", tidied, word));
        TRY(read_word(&reading, word));
    }
    TRY(complete_inputs(&reading));
    TRY(pool_format(pool, &layer->name, "%s", name));
    TRY(pool_format(pool, &layer->line, "%s", tidied));
    TRY(network_add(pool, network, *layer));
    return reading.is_view ? mark_view(network) : OK;
}

Status notation_print(Pool *pool, const char **text, const Network *network) {
    size_t width = 0, room = 1;
    for (size_t l = 0; l < network->layer_count; l++) {
        const size_t length = strlen(network->layers[l].line);
        width = max_size(width, min_size(length, SHAPES_COLUMN));
        room += length + SHAPES_COLUMN + sizeof "  # \n" + sizeof(ExtentText);
    }
    char *end;
    TRY(POOL_ALLOC(pool, &end, room));
    *text = end;
    for (size_t l = 0; l < network->layer_count; l++)
        end += sprintf(end, "%-*s  # %s\n", (int)width, network->layers[l].line,
                       extent_text(network->layers[l].out).text);
    return OK;
}
