#include "config/settings.h"

#include <stddef.h>

const char *const architecture_names[] = {"mlp", "dcgan", "resnet", "field", "profile", NULL};
const char *const activation_names[] = {"relu", "leaky-relu", "tanh", "sigmoid", NULL};
const char *const loss_names[] = {"wgan",        "wgan-gp", "wgan-sn", "gan",
                                  "gan-minimax", "hinge",   NULL};
static const char *const level_handling_names[] = {"plain", "balanced", NULL};
const char *const optimizer_names[] = {"rmsprop", "adam", "muon", NULL};
static const char *const penalty_form_names[] = {"two-sided", "one-sided", "zero-centred", NULL};
static const char *const augment_names[] = {"none", "light", "strong", NULL};
static const char *const normed_names[] = {"none", "generator", "critic", "both", NULL};

#define NETWORK(member) offsetof(NetworkOptions, member)
#define TRAINING(member) offsetof(TrainingOptions, member)
#define MACHINE(member) offsetof(MachineOptions, member)
#define RUN(member) offsetof(RunOptions, member)

static const Option network_options[] = {
    {"arch", OPTION_CHOICE, NETWORK(arch), "NAME",
     .help = "dense, convolutional or residual networks, or those for stationary fields or for "
             "profiles such as showers; by default what suits the data",
     .choices = architecture_names, .fixed = true},
    {"critic-arch", OPTION_CHOICE, NETWORK(critic_arch), "NAME",
     .help = "the critic's, where it differs from --arch", .choices = architecture_names,
     .fixed = true},
    {"width", OPTION_INTEGER, NETWORK(width), "N",
     .help = "units in dense hidden layers, or channels at half the size of a sample", .min = 1,
     .max = 65536, .fixed = true},
    {"critic-width", OPTION_INTEGER, NETWORK(critic_width), "N",
     .help = "the critic's, where it differs from --width", .min = 1, .max = 65536, .fixed = true},
    {"depth", OPTION_INTEGER, NETWORK(depth), "N",
     .help = "hidden layers of an mlp, or blocks of a resnet on flat data", .initial = "3",
     .max = 32, .fixed = true},
    {"extra-layers", OPTION_INTEGER, NETWORK(extra_layers), "N",
     .help =
         "3x3 layers added at a dcgan's largest hidden size, or blocks at each size of a resnet",
     .initial = "0", .max = 8, .fixed = true},
    {"latent", OPTION_INTEGER, NETWORK(latent), "N",
     .help = "length of the generator's noise, or a field's channels of it", .min = 1, .max = 65536,
     .fixed = true},
    {"activation", OPTION_CHOICE, NETWORK(activation), "NAME", .help = "of the hidden layers",
     .choices = activation_names, .fixed = true},
    {"critic-activation", OPTION_CHOICE, NETWORK(critic_activation), "NAME",
     .help = "the critic's, where it differs from --activation", .choices = activation_names,
     .fixed = true},
    {"batch-norm", OPTION_CHOICE, NETWORK(batch_norm), "WHERE",
     .help = "the networks that have batch norm", .choices = normed_names, .fixed = true},
    {"fourier", OPTION_INTEGER, NETWORK(fourier), "N",
     .help = "frequencies of sines and cosines of each value that the critic sees as well",
     .initial = "0", .max = 8, .fixed = true},
    {"levels", OPTION_CHOICE, NETWORK(levels), "HOW",
     .help = "how a table's categories are learned: all levels alike, or with rare ones magnified, "
             "all held to their shares and the most varied column drawn first",
     .choices = level_handling_names, .initial = "plain", .fixed = true},
    {"networks", OPTION_TEXT, NETWORK(networks), "FILE",
     .help = "your own networks as text, in place of the options above; see info --networks"},
    {"temperature", OPTION_REAL, NETWORK(temperature), "X",
     .help = "of the Gumbel-softmax that draws a table's categories in training; 0: hard draws",
     .initial = "0.2", .max = 10, .fixed = true},
    {0},
};

static const Option training_options[] = {
    {"loss", OPTION_CHOICE, TRAINING(loss), "NAME",
     .help = "weight clipping, gradient penalty, spectral norm, a plain GAN, or a margin alone; by "
             "default the best recipe for your data, and wgan for the built-in sets",
     .choices = loss_names, .fixed = true},
    {"steps", OPTION_INTEGER, TRAINING(steps), "N",
     .help = "generator updates in all; raise it to continue a finished run", .max = 999999999},
    {"batch", OPTION_INTEGER, TRAINING(batch), "N",
     .help = "samples in a minibatch, over all ranks", .min = 1, .max = 1 << 24, .fixed = true},
    {"critic-steps", OPTION_INTEGER, TRAINING(critic_steps), "N",
     .help = "critic updates in a step", .min = 1, .max = 10000, .fixed = true},
    {"critic-warmup", OPTION_INTEGER, TRAINING(critic_warmup), "N",
     .help = "critic updates in each of the first 25 steps and every 500th; 0: as in other steps",
     .max = 100000, .fixed = true},
    {"optimizer", OPTION_CHOICE, TRAINING(optimizer), "NAME", .help = "for both networks",
     .choices = optimizer_names, .fixed = true},
    {"lr", OPTION_REAL, TRAINING(lr), "X", .help = "learning rate", .fixed = true},
    {"lr-critic", OPTION_REAL, TRAINING(lr_critic), "X",
     .help = "the critic's, where it differs from --lr", .fixed = true},
    {"lr-final", OPTION_REAL, TRAINING(lr_final), "SHARE",
     .help = "both rates fall linearly to this share of their start; 1: no decay", .max = 1,
     .fixed = true},
    {"decay-steps", OPTION_INTEGER, TRAINING(decay_steps), "N",
     .help = "steps that the fall takes; fixed when the run starts", .fixed = true},
    {"beta1", OPTION_REAL, TRAINING(beta1), "X", .help = "momentum of Adam and Muon", .max = 0.9999,
     .fixed = true},
    {"beta2", OPTION_REAL, TRAINING(beta2), "X", .help = "decay of the mean squared gradient",
     .max = 0.999999, .fixed = true},
    {"clip", OPTION_REAL, TRAINING(clip), "X", .help = "bound on the critic's parameters, for wgan",
     .min = 1e-9, .fixed = true},
    {"penalty", OPTION_REAL, TRAINING(penalty), "X",
     .help = "weight of the gradient penalty, for wgan-gp", .fixed = true},
    {"penalty-form", OPTION_CHOICE, TRAINING(penalty_form), "NAME",
     .help = "pulls the norm of the critic's gradient to 1, to at most 1, or to 0",
     .initial = "two-sided", .choices = penalty_form_names, .fixed = true},
    {"penalty-every", OPTION_INTEGER, TRAINING(penalty_every), "N",
     .help = "apply the penalty on every N-th critic update, N times as strongly", .initial = "1",
     .min = 1, .max = 1000, .fixed = true},
    {"margin", OPTION_REAL, TRAINING(margin), "X",
     .help = "scores beyond this earn the critic nothing, as in a hinge loss; 0: no limit",
     .fixed = true},
    {"anchor", OPTION_REAL, TRAINING(anchor), "X",
     .help = "holds the samples' contrast to the data's, which a critic with batch norm cannot see",
     .initial = "0", .max = 10, .fixed = true},
    {"augment", OPTION_CHOICE, TRAINING(augment), "STRENGTH",
     .help =
         "shift, blank out and recolour the images that the critic sees, which helps small sets",
     .choices = augment_names, .fixed = true},
    {"ema", OPTION_REAL, TRAINING(ema), "X",
     .help = "decay of the average of the generator's weights that samples come from; 0: none",
     .max = 0.999999, .fixed = true},
    {"norm-group", OPTION_INTEGER, TRAINING(norm_group), "N",
     .help = "samples that share batch-norm statistics; 0: the whole minibatch", .initial = "0",
     .max = 1 << 24, .fixed = true},
    {"seed", OPTION_INTEGER, TRAINING(seed), "N", .help = "of every random number in training",
     .initial = "0", .fixed = true},
    {"init-from", OPTION_TEXT, TRAINING(init_from), "RUN",
     .help = "start a new run from the networks and weights of an old one"},
    {0},
};

static const Option machine_options[] = {
    {"threads", OPTION_INTEGER, MACHINE(threads), "N",
     .help = "in each rank; 0: OMP_NUM_THREADS, or the rank's share of its cores", .initial = "0",
     .max = 1024},
    {"node-ranks", OPTION_INTEGER, MACHINE(node_ranks), "N",
     .help = "ranks of a host that share one copy of the data and weights; 0: all of them",
     .initial = "0", .max = 1 << 20},
    {0},
};

static const Option run_options[] = {
    {"out", OPTION_TEXT, RUN(out), "RUN",
     .help = "the run folder, to start or continue; by default runs/<name of the data>",
     .letter = 'o'},
    {"log-every", OPTION_INTEGER, RUN(log_every), "N", .help = "steps between rows of metrics.csv",
     .initial = "10", .min = 1},
    {"measure-every", OPTION_INTEGER, RUN(measure_every), "N",
     .help = "steps between sample pictures and true distances; 0: about 20 in a run",
     .initial = "0"},
    {"checkpoint-every", OPTION_INTEGER, RUN(checkpoint_every), "N",
     .help = "steps between checkpoints; 0: by time alone", .initial = "1000"},
    {"checkpoint-interval", OPTION_SECONDS, RUN(checkpoint_interval), "TIME",
     .help = "longest time between checkpoints; 0: no limit", .initial = "10m"},
    {"keep", OPTION_INTEGER, RUN(keep), "N", .help = "newest checkpoints to keep; 0: all",
     .initial = "3"},
    {"time-limit", OPTION_SECONDS, RUN(time_limit), "TIME",
     .help = "stop with a checkpoint after this long, such as 90s, 30m or 01:30:00; 0: never",
     .initial = "0"},
    {"stall-timeout", OPTION_SECONDS, RUN(stall_timeout), "TIME",
     .help = "end the job when a rank keeps the others waiting this long; 0: never",
     .initial = "10m"},
    {0},
};

const OptionGroup network_option_group = {"Networks", network_options, sizeof(NetworkOptions)};
const OptionGroup training_option_group = {"Training", training_options, sizeof(TrainingOptions)};
const OptionGroup machine_option_group = {"Machine", machine_options, sizeof(MachineOptions)};
const OptionGroup run_option_group = {"Run", run_options, sizeof(RunOptions)};

static Status describe_penalty(Pool *pool, const char **text, const TrainingOptions *options) {
    TRY(pool_format(pool, text, ", penalty %g", options->penalty));
    if (options->penalty_form != PENALTY_TWO_SIDED)
        TRY(pool_format(pool, text, "%s %s", *text, penalty_form_names[options->penalty_form]));
    if (options->penalty_every == 1) return OK;
    return pool_format(pool, text, "%s every %lld updates", *text,
                       (long long)options->penalty_every);
}

Status training_describe(Pool *pool, const char **text, const TrainingOptions *options) {
    const char *constraint = "";
    if (options->loss == LOSS_WGAN) TRY(pool_format(pool, &constraint, ", clip %g", options->clip));
    if (options->loss == LOSS_WGAN_GP) TRY(describe_penalty(pool, &constraint, options));
    if (options->margin > 0)
        TRY(pool_format(pool, &constraint, "%s, margin %g", constraint, options->margin));
    if (options->augment != AUGMENT_NONE)
        TRY(pool_format(pool, &constraint, "%s, augment %s", constraint,
                        augment_names[options->augment]));
    return pool_format(
        pool, text,
        "training   %s%s, %s %g (critic %g), batch %lld, %lld steps of %lld + 1 updates",
        loss_names[options->loss], constraint, optimizer_names[options->optimizer], options->lr,
        options->lr_critic, (long long)options->batch, (long long)options->steps,
        (long long)options->critic_steps);
}
