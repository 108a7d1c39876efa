#include "core/costs/products.h"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <limits>
#include <map>

namespace opweave {
namespace {

constexpr double kUnknown = std::numeric_limits<double>::quiet_NaN();

// The product of the sizes of all distinct letters.
double einsum(const OpView& op) {
  std::string_view equation = op.attr("equation");
  if (equation.empty()) equation = op.attr("subscripts");
  equation = equation.substr(0, equation.find("->"));
  if (op.operand_count() != 2 || std::ranges::count(equation, ',') != 1) return kUnknown;
  std::map<int, double> size_of;  // By letter, or by place from the end of an ellipsis.
  for (const int side : {0, 1}) {
    std::string term(side == 0 ? equation.substr(0, equation.find(','))
                               : equation.substr(equation.find(',')));
    std::erase_if(term, [](unsigned char c) { return !std::isalpha(c) && c != '.'; });
    const Shape shape = op.operand(side);
    const auto letters = static_cast<int>(std::ssize(term) - std::ranges::count(term, '.'));
    if (shape.rank() < letters) return kUnknown;
    int axis = 0, unnamed = shape.rank() - letters;
    const auto note = [&](int name) {
      double& size = size_of[name];
      if (!(shape[axis] <= size)) size = shape[axis];
      ++axis;
    };
    for (const char letter : term) {
      if (letter != '.') note(letter);
      while (letter == '.' && unnamed > 0) note(-unnamed--);
    }
  }
  double product = 1;
  for (const auto& entry : size_of) product *= entry.second;
  return product;
}

// The length of the sum behind each element of the result.
double depth_of_product(const OpView& op) {
  const Shape left = op.operand(op.is("addmm baddbmm addmv addbmm ") ? 1 : 0);
  for (const std::string_view key : {"lhs_contracting_dim", "contracting_dims", "dimension_numbers"}) {
    std::string_view text = op.attr(key == "lhs_contracting_dim" ? "lhs_contracting_dims" : key);
    if (text.empty() && key == "lhs_contracting_dim") text = op.after("lhs_contracting_dimensions");
    if (text.empty()) continue;
    double depth = 1;
    for (const double axis : first_list(text)) depth *= left[axis];
    return depth;
  }
  if (op.is("dotgeneral outer ")) return 1;
  if (op.is("addbmm ")) return left[0] * left[-1];
  // These flatten their input to suit their weight.
  if (op.is("affine ")) return op.operand(1)[0];
  if (op.is("fullyconnected ")) return op.operand(1)[-1];
  const bool is_transposed = op.is_set("transA") || op.is_set("transpose_a") || op.is_set("adj_x") ||
                             op.is("matmultransposea batchmatmultransposea ");
  return left[is_transposed ? -2 : -1];
}

// The axis that has `letter` in a layout such as `01io` or `[0, 1, i, o]`, or NaN.
double axis_in(std::string_view layout, char letter) {
  double axis = 0;
  for (const unsigned char c : layout) {
    if (std::tolower(c) == letter) return axis;
    axis += std::isalnum(c) ? 1 : 0;
  }
  return kUnknown;
}

// The axis of the kernel that runs over the result's channels, where an attribute names it.
double named_output_axis(const OpView& op) {
  if (const std::vector<double> spec = first_list(op.after("rhs_spec")); !spec.empty()) return spec[0];
  if (const std::string_view labels = op.attr("dim_labels"); !labels.empty())
    return axis_in(labels.substr(labels.find('_') + 1), 'o');
  if (const std::string_view kernel = op.after("]x["); !kernel.empty()) return axis_in(kernel, 'o');
  return axis_in(op.attr("kernel_layout"), 'o');
}

// Of the convolution that makes `result` with `kernel`.
double forward(const OpView& op, const Shape& result, const Shape& kernel) {
  const double axis = named_output_axis(op);
  const bool is_tensorflow = op.format() == "graphdef" || op.format() == "tflite" || op.is("tf tfl tosa ");
  const bool channels_last =
      is_tensorflow ? op.attr("data_format").find("NC") == std::string_view::npos : op.mentions("nhwc");
  const double channels = !std::isnan(axis) ? kernel[axis]
                          : channels_last   ? result[-1]
                          : is_tensorflow   ? result[1]
                                            : kernel[0];
  return result.elements() * kernel.elements() / channels;
}

// PyTorch's takes the result's gradient, the input and the kernel, and makes the gradients that are asked
// for.
double torch_backward(const OpView& op) {
  const Shape kernel = op.operand(2), wide = op.operand(op.is_set("transposed") ? 1 : 0);
  const std::string_view mask = op.attr("output_mask");
  const std::size_t comma = std::min(mask.find(','), mask.size());
  const auto is_wanted = [&](int index) {
    if (mask.empty()) return op.result(index).rank() > 0;
    const std::string_view rest = index == 0 ? mask : mask.substr(comma);
    return rest.find("rue") < rest.find("alse");
  };
  return (is_wanted(0) + is_wanted(1)) * wide.elements() * kernel.elements() / kernel[0];
}

}  // namespace

double multiply_adds_of_product(const OpView& op) {
  if (op.is("einsum ")) return einsum(op);
  if (op.operand_count() < 2) return kUnknown;
  // Each row or column meets the weights of one group only.
  if (op.mentions("ragged") || op.mentions("groupedmm")) {
    const Shape left = op.operand(0), result = op.result();
    return left.rank() > result.rank() ? result.elements() * left[-1] : left.elements() * result[-1];
  }
  return op.result().elements() * depth_of_product(op);
}

double multiply_adds_of_convolution(const OpView& op) {
  const bool is_tensorflows = op.mentions("backprop");
  if (op.mentions("backwardinput") || op.mentions("backpropinput"))
    return forward(op, op.operand(is_tensorflows ? 2 : 0), op.operand(1));
  if (op.mentions("backwardfilter") || op.mentions("backpropfilter"))
    return forward(op, op.operand(is_tensorflows ? 2 : 1), op.result());
  if (op.is_backward()) return torch_backward(op);
  if (op.is("transposeconv ")) return op.operand(2).elements() * op.operand(1).elements() / op.operand(2)[-1];
  const Shape input = op.operand(0), kernel = op.operand(op.is("qlinearconv ") ? 3 : 1);
  if (op.mentions("transpose") || op.is("deconvolution ") || op.is_set("transposed"))
    return input.elements() * kernel.elements() / kernel[0];
  std::string_view dilation = op.attr("lhs_dilation");
  if (dilation.empty()) dilation = op.after("lhs_dilate");
  return forward(op, op.result(), kernel) / product_of(first_list(dilation));
}

double multiply_adds_of_attention(const OpView& op) {
  // PyTorch's backward kernels take the gradient first.
  const int first = op.is_backward() && op.is("aten ") ? 1 : 0;
  const Shape query = op.operand(first), key = op.operand(first + 1), value = op.operand(first + 2);
  // ONNX Runtime's takes the input and the weights of all three projections.
  if (op.format() == "onnx" && query.rank() == 3 && key.rank() == 2)
    return query.elements() * key[1] + 2 * query[1] * op.result().elements();
  if (query.rank() < 3 || key.rank() != query.rank() || value.rank() != query.rank()) return kUnknown;
  const bool heads_first =
      query.rank() == 3 || op.format() == "onnx" || op.mentions("dotproduct") || op.mentions("flex");
  const double keys = key[heads_first ? -2 : -3];
  const double scoring = query.elements() * keys, mixing = scoring * value[-1] / key[-1];
  // The backward pass computes the scores again, and then two gradients of each product.
  return op.is_backward() ? 3 * scoring + 2 * mixing : scoring + mixing;
}

// Each step multiplies by every weight matrix once.
double multiply_adds_of_recurrence(const OpView& op) {
  const Shape input = op.operand(0);
  double weights = 0;
  if (op.format() == "onnx") {
    weights = op.operand(1).elements() + op.operand(2).elements();
  } else {
    // A cell's state is a matrix too, but comes before the two weights.
    int left = op.mentions("cell") ? 2 : op.operand_count();
    for (int i = op.operand_count() - 1; i > 0 && left > 0; --i)
      if (op.operand(i).rank() == 2) weights += op.operand(i).elements(), --left;
  }
  return weights > 0 && !op.is_backward() ? input.elements() / input[-1] * weights : kUnknown;
}

}  // namespace opweave
