#include <inttypes.h>
#include <math.h>
#include <stddef.h>
#include <string.h>

#include "cli/command.h"
#include "cli/json.h"
#include "comm/comm.h"
#include "kernel/threads.h"
#include "report/evaluation_json.h"

enum { LINE_LETTERS = 96 };

typedef struct {
    OptionMask chosen;
    bool json;
} OutputOptions;

static const Option rows[] = {
    {"json", OPTION_FLAG, offsetof(OutputOptions, json), .help = "print one line of JSON"},
    {0},
};

static EvaluationOptions options;
static MachineOptions machine;
static OutputOptions output;

static void print_paragraph(const char *text) {
    size_t column = 0;
    while (*text) {
        const size_t word = strcspn(text, " ");
        if (column > 0 && column + 1 + word > LINE_LETTERS) {
            putchar('\n');
            column = 0;
        }
        column += printf("%s%.*s", column > 0 ? " " : "", (int)word, text);
        text += word;
        text += strspn(text, " ");
    }
    putchar('\n');
}

static void print_scores(const Evaluation *e) {
    printf("\n  %-18s %9s %9s\n", "", "model", "floor");
    for (int i = 0; i < MEASURE_COUNT; i++)
        if (!isnan(e->scores[GENERATED].of[i]))
            printf("  %-18s %9.4g %9.4g   %s\n", measures[i].name, e->scores[GENERATED].of[i],
                   e->scores[FLOOR].of[i], measures[i].meaning);
}

static void print_columns(const Evaluation *e) {
    const Codec *codec = e->model->codec;
    const ColumnErrors *errors = &e->columns[GENERATED];
    printf("\n  %-18s %9s %9s\n", "column", "error", "floor");
    for (size_t i = 0; i < codec->value_count; i++)
        if (!isnan(errors->each[i]))
            printf("  %-18s %9.4f %9.4f\n", codec->columns[i].name, errors->each[i],
                   e->columns[FLOOR].each[i]);
    if (!isnan(errors->pair_worst))
        printf("  %-18s %9.4f %9.4f   %s with %s\n", "worst correlation", errors->pair_worst,
               e->columns[FLOOR].pair_worst, codec->columns[errors->worst_pair[0]].name,
               codec->columns[errors->worst_pair[1]].name);
}

static void print_conditions(const ConditionScores *scores) {
    printf("\n  %-28s %7s %9s %9s %9s %9s %9s\n", "condition", "samples", "W1", "floor", "sliced",
           "floor", "ignored");
    for (const ConditionGroup *g = scores->groups; g < scores->groups + scores->count; g++)
        printf("  %-28s %7zu %9.4g %9.4g %9.4g %9.4g %9.4g%s\n", g->name, g->count,
               g->w1[GENERATED], g->w1[FLOOR], g->sliced_w1[GENERATED], g->sliced_w1[FLOOR],
               g->sliced_w1_unconditioned[GENERATED], g->is_missed ? "  missed" : "");
}

static void print_text(const Evaluation *e, const Findings *findings) {
    printf("%s, step %" PRId64 "\n", e->model->path, e->model->step);
    print_paragraph(findings->basis);
    print_scores(e);
    if (e->columns[GENERATED].each) print_columns(e);
    if (e->conditions.count) print_conditions(&e->conditions);
    putchar('\n');
    if (findings->conditions) print_paragraph(findings->conditions);
    print_paragraph(findings->memorisation);
    putchar('\n');
    for (size_t i = 0; i < findings->count; i++)
        print_paragraph(findings->faults[i].text);
    if (!findings->count) puts("These checks found no fault.");
}

static Status run(Pool *pool, Operands operands) {
    ThreadPlan threads;
    Model *model;
    Evidence evidence;
    Evaluation evaluation;
    Findings findings;
    TRY(threads_start(&threads, machine.threads));
    TRY(model_open_together(pool, &model, operands.words[0]));
    TRY(evidence_open(pool, &evidence, model, &options));
    TRY(evaluate(pool, &evaluation, model, &evidence, &options));
    TRY(findings_draw(pool, &findings, &evaluation));
    if (output.json) return json_print(evaluation_json(&evaluation, &findings));
    if (comm_rank() == 0) print_text(&evaluation, &findings);
    return OK;
}

static const OptionGroup group = {"Output", rows, sizeof output};

const Command eval_command = {
    .name = "eval",
    .usage = "RUN [--data HELD_OUT] [options]",
    .summary = "judge a model: distances, mode collapse and memorisation",
    .fewest_operands = 1,
    .most_operands = 1,
    .options = (const OptionSet[]){{&evaluation_option_group, &options},
                                   {&group, &output},
                                   {&machine_option_group, &machine},
                                   {0}},
    .run = run,
};
