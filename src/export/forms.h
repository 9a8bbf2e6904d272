// What each operation of a generator is in ONNX. tensors.h says how the tensors are laid out.
#pragma once

#include "export/tensors.h"
#include "nn/operation.h"

// What a form works from.
typedef struct {
    Graph *graph;
    const Pass *pass; // for inference; it has the network and its parameters
    const Layer *layer;
    const Stage *stage;
    Tensor in[MAX_INPUTS];
    Tensor latent, condition; // flat; the condition is encoded
} Site;

// Gives the layer's result with its bias, but before its skip and activation.
typedef Tensor Form(const Site *site);

// An operation has a form, or else a reason why it has none.
typedef struct {
    const Operation *operation;
    Form *form;
    const char *refusal;
} FormRow;

// NULL if the operation has no row, which a unit test does not allow.
const FormRow *form_row_of(const Operation *operation);

// The forms that have files of their own.
Form dense_form, conv_form, deconv_form, trend_form, level_form, quantile_form, regrade_form,
    filter_form, conserve_form;
