// Everything that describes a training run.
#pragma once

#include "config/data_options.h"

typedef enum { ARCH_MLP, ARCH_DCGAN, ARCH_RESNET, ARCH_FIELD, ARCH_PROFILE } Architecture;
typedef enum { RELU, LEAKY_RELU, TANH, SIGMOID, NO_ACTIVATION } Activation;
typedef enum { NORM_NONE, NORM_GENERATOR, NORM_CRITIC, NORM_BOTH } NormedNetworks; // a bit for each
typedef enum {
    LOSS_WGAN,
    LOSS_WGAN_GP,
    LOSS_WGAN_SN,
    LOSS_GAN,
    LOSS_GAN_MINIMAX,
    LOSS_HINGE
} LossKind;
typedef enum { PENALTY_TWO_SIDED, PENALTY_ONE_SIDED, PENALTY_ZERO_CENTRED } PenaltyForm;
typedef enum { AUGMENT_NONE, AUGMENT_LIGHT, AUGMENT_STRONG } AugmentStrength;
typedef enum { RMSPROP, ADAM, MUON } OptimizerKind;

// Indexed by the enums above.
extern const char *const architecture_names[];
extern const char *const activation_names[];
extern const char *const loss_names[];
extern const char *const optimizer_names[];

typedef enum { LEVELS_PLAIN, LEVELS_BALANCED } LevelHandling;

typedef struct {
    OptionMask chosen;
    Architecture arch, critic_arch;
    int64_t width, critic_width, depth, extra_layers, latent, fourier;
    Activation activation, critic_activation;
    NormedNetworks batch_norm;
    LevelHandling levels;
    double temperature;
    const char *networks; // a file
    const char *recorded; // no option: the text of the networks, if a checkpoint gives it
} NetworkOptions;

typedef struct {
    OptionMask chosen;
    LossKind loss;
    PenaltyForm penalty_form;
    OptimizerKind optimizer;
    AugmentStrength augment;
    double lr, lr_critic, lr_final, beta1, beta2, clip, penalty, margin, anchor, ema;
    int64_t steps, decay_steps, batch, norm_group, critic_steps, critic_warmup, penalty_every, seed;
    const char *init_from;
} TrainingOptions;

typedef struct {
    OptionMask chosen;
    int64_t threads, node_ranks;
} MachineOptions;

typedef struct {
    OptionMask chosen;
    const char *out;
    int64_t log_every, measure_every, checkpoint_every, keep;
    double checkpoint_interval, time_limit, stall_timeout;
} RunOptions;

typedef struct {
    DataOptions data;
    NetworkOptions network;
    TrainingOptions training;
    MachineOptions machine;
    RunOptions run;
} Settings;

extern const OptionGroup network_option_group, training_option_group, machine_option_group,
    run_option_group;

// Rows of an OptionSet list: the groups that define an experiment, and all of them.
// clang-format off
#define EXPERIMENT_SETS(settings)                                                                  \
    {&data_option_group, &(settings)->data},                                                       \
    {&network_option_group, &(settings)->network},                                                 \
    {&training_option_group, &(settings)->training}
#define SETTINGS_SETS(settings)                                                                    \
    EXPERIMENT_SETS(settings),                                                                     \
    {&machine_option_group, &(settings)->machine},                                                 \
    {&run_option_group, &(settings)->run}
// clang-format on

// One line on the loss, optimizer and batch.
Status training_describe(Pool *pool, const char **text, const TrainingOptions *options);
