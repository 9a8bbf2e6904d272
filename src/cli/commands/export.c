#include "export/export.h"

#include <stddef.h>

#include "base/files.h"
#include "cli/command.h"
#include "cli/overwrite.h"
#include "comm/comm.h"

typedef struct {
    OptionMask chosen;
    const char *output;
} ExportOptions;

static const Option option_rows[] = {
    {"output", OPTION_TEXT, offsetof(ExportOptions, output), "FILE", .letter = 'o',
     .help = "the .onnx file to write"},
    {0},
};

static const OptionGroup option_group = {"Export", option_rows, sizeof(ExportOptions)};
static ExportOptions options;
static const OptionSet sets[] = {{&option_group, &options}, {0}};

static Status run(Pool *pool, Operands operands) {
    if (!options.output || !path_has_extension(options.output, ".onnx"))
        return FAIL_USAGE("name a file that ends in .onnx, as in -o model.onnx");
    Model *model;
    const char *ports;
    TRY(model_open_together(pool, &model, operands.words[0]));
    TRY(refuse_to_overwrite(options.output, sets, &model->settings));
    TRY(comm_agree(comm_rank() == 0 ? export_onnx(options.output, model) : OK));
    TRY(export_describe(pool, &ports, model));
    if (comm_rank() == 0)
        printf("Wrote %s, from step %lld\n%s\n", options.output, (long long)model->step, ports);
    return OK;
}

const Command export_command = {
    "export", "RUN -o model.onnx", "write the generator for ONNX Runtime and the like", 1, 1,
    sets,     .run = run};
