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

// Later lines are indented as far as `lead` reaches.
static void print_item(const char *lead, const char *text) {
    const int indent = printf("%s", lead);
    int column = indent;
    while (*text) {
        const int word = (int)strcspn(text, " ");
        if (column > indent && column + 1 + word > LINE_LETTERS) {
            printf("\n%*s", indent, "");
            column = indent;
        }
        column += printf("%s%.*s", column > indent ? " " : "", word, text);
        text += word;
        text += strspn(text, " ");
    }
    putchar('\n');
}

static void print_paragraph(const char *text) {
    print_item("", text);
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

static void print_conditions(const ConditionScores *scores, const Findings *findings) {
    printf("\n  %-28s %7s %9s %9s %9s %9s %9s\n", "condition", "samples", "W1", "floor", "sliced",
           "floor", "ignored");
    for (size_t i = 0; i < scores->count; i++) {
        const ConditionGroup *g = &scores->groups[i];
        printf("  %-28s %7zu %9.4g %9.4g %9.4g %9.4g %9.4g%s\n", findings->groups[i], g->count,
               g->w1[GENERATED], g->w1[FLOOR], g->sliced_w1[GENERATED], g->sliced_w1[FLOOR],
               g->sliced_w1_unconditioned[GENERATED], g->is_missed ? "  missed" : "");
    }
}

static void print_verdict(const Evaluation *e, const Findings *findings) {
    const Verdict *verdict = &findings->verdict;
    if (e->tells.count) puts("\nWhat gives the samples away:");
    for (size_t i = 0; i < e->tells.count; i++)
        print_item("- ", findings->tells[i]);
    puts(faults_any(&findings->faults) ? "\nFaults:" : "\nThese checks found no fault.");
    for (int fault = 0; fault < FAULT_COUNT; fault++)
        if (findings->faults.texts[fault]) print_item("- ", findings->faults.texts[fault]);
    printf("\nVerdict: %s\n", grade_names[verdict->grade]);
    print_item("         ", verdict->reason);
    if (verdict->advice) print_item("Try:     ", verdict->advice);
}

static void print_text(const Evaluation *e, const Findings *findings) {
    printf("%s, step %" PRId64 "\n", e->model->path, e->model->step);
    print_paragraph(findings->basis);
    print_scores(e);
    if (e->columns[GENERATED].each) print_columns(e);
    if (e->conditions.count) print_conditions(&e->conditions, findings);
    putchar('\n');
    if (findings->conditions) print_paragraph(findings->conditions);
    print_paragraph(findings->memorisation);
    print_verdict(e, findings);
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
    .summary = "judge a model: a verdict, what gives its samples away, and distances",
    .fewest_operands = 1,
    .most_operands = 1,
    .options = (const OptionSet[]){{&evaluation_option_group, &options},
                                   {&group, &output},
                                   {&machine_option_group, &machine},
                                   {0}},
    .run = run,
};
