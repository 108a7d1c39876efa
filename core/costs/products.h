// The multiply-adds of matrix products and of the layers made of them. Each is NaN where the shapes and the
// attributes do not tell.
#pragma once

#include "core/costs/op_view.h"

namespace opweave {

double multiply_adds_of_product(const OpView& op);
// Padding counts, but the zeros that a transposed convolution puts between its inputs do not.
double multiply_adds_of_convolution(const OpView& op);
// Masks save nothing.
double multiply_adds_of_attention(const OpView& op);
// A fused LSTM, GRU or plain RNN.
double multiply_adds_of_recurrence(const OpView& op);

}  // namespace opweave
