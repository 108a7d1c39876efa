#include "importers/torch/spelling.h"

#include <algorithm>
#include <array>
#include <utility>

#include "importers/text/scanner.h"
#include "importers/torch/pieces.h"

namespace opweave::torch {
namespace {

bool skip(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

std::string with_sizes(std::string element, std::string_view sizes) {
  element += '[';
  for (const char c : sizes)
    if (!kSpace(c)) element += c;
  if (element.ends_with(',')) element.pop_back();
  return element + ']';
}

bool is_within_pytorch(std::string_view file) {
  constexpr std::array<std::string_view, 7> kParts{
      "-packages/torch/", "-packages\\torch\\", "/torch/nn/",     "/torch/fx/",
      "/torch/_",         "/pytorch/torch/",    "<eval_with_key>"};
  return file.starts_with("torch/") ||
         std::ranges::any_of(kParts, [&](std::string_view part) { return file.find(part) != kNowhere; });
}

struct Signature {
  std::string_view ops, arguments;  // Each word ends in a space. The ops leave out `aten.` and `.default`.
  bool is_function_too = false;     // The Python function of this name takes them in the same order.
};

constexpr auto kSignatures = std::to_array<Signature>({
    {"convolution ", "input weight bias stride padding dilation transposed output_padding groups "},
    {"convolution_backward ",
     "grad_output input weight bias_sizes stride padding dilation transposed output_padding groups "
     "output_mask "},
    {"conv1d conv2d conv3d conv1d.padding conv2d.padding conv3d.padding ",
     "input weight bias stride padding dilation groups ", true},
    {"conv_transpose1d conv_transpose2d conv_transpose3d conv_transpose2d.input conv_transpose3d.input ",
     "input weight bias stride padding output_padding groups dilation ", true},
    {"max_pool1d max_pool2d max_pool3d max_pool2d_with_indices max_pool3d_with_indices ",
     "self kernel_size stride padding dilation ceil_mode ", true},
    {"avg_pool1d avg_pool2d avg_pool3d ", "self kernel_size stride padding ceil_mode count_include_pad ",
     true},
    {"adaptive_avg_pool2d _adaptive_avg_pool2d ", "self output_size ", true},
    {"scaled_dot_product_attention ", "query key value attn_mask dropout_p is_causal ", true},
    {"_scaled_dot_product_flash_attention _scaled_dot_product_flash_attention_for_cpu ",
     "query key value dropout_p is_causal "},
    {"_scaled_dot_product_efficient_attention _scaled_dot_product_cudnn_attention ",
     "query key value attn_bias compute_log_sumexp dropout_p is_causal "},
    {"linear ", "input weight bias ", true},
    {"einsum ", "equation ", true},
    {"embedding ", "weight indices padding_idx scale_grad_by_freq sparse "},
    {"dropout dropout_ native_dropout feature_dropout ", "input p train ", true},
    {"layer_norm native_layer_norm ", "input normalized_shape weight bias eps ", true},
    {"rms_norm ", "input normalized_shape weight eps ", true},
    {"group_norm ", "input num_groups weight bias eps ", true},
    {"batch_norm native_batch_norm _native_batch_norm_legit _native_batch_norm_legit_functional ",
     "input weight bias running_mean running_var training momentum eps "},
    {"_native_batch_norm_legit_no_training ", "input weight bias running_mean running_var momentum eps "},
    {"pow pow.Tensor_Scalar ", "self exponent ", true},
    {"add.Tensor add_.Tensor add.Scalar sub.Tensor sub.Scalar rsub.Scalar mul.Tensor mul_.Tensor "
     "mul.Scalar div.Tensor div.Scalar eq.Scalar ne.Scalar lt.Scalar le.Scalar gt.Scalar ge.Scalar ",
     "self other "},
    {"sum.dim_IntList mean.dim amax amin argmax argmin max.dim min.dim any.dim logsumexp ",
     "self dim keepdim "},
    {"softmax softmax.int log_softmax log_softmax.int _softmax _log_softmax _safe_softmax cumsum "
     "unsqueeze squeeze.dim squeeze.dims unbind.int sym_size.int var_mean.correction gather index_select ",
     "self dim ", true},
    {"topk ", "self k dim largest sorted "},
    {"cat stack ", "tensors dim ", true},
    {"view _unsafe_view expand ", "self size "},
    {"reshape ", "self shape "},
    {"permute ", "self dims "},
    {"transpose transpose.int ", "self dim0 dim1 ", true},
    {"slice.Tensor ", "self dim start end step "},
    {"select.int ", "self dim index "},
    {"split.Tensor ", "self split_size dim "},
    {"split_with_sizes ", "self split_sizes dim "},
    {"full ", "size fill_value ", true},
    {"prims.convert_element_type ", "a dtype "},
});

std::vector<std::string_view> words_of(std::string_view text) {
  std::vector<std::string_view> words;
  for (; !text.empty(); text.remove_prefix(words.back().size() + 1))
    words.push_back(text.substr(0, text.find(' ')));
  return words;
}

}  // namespace

std::string_view operator_name(std::string_view target) {
  if (!skip(target, "torch.ops.")) skip(target, "torch._ops.");
  skip(target, "higher_order.");
  return target;
}

std::string_view function_name(std::string_view target) {
  if (const std::string_view name = operator_name(target); name.size() < target.size()) return name;
  if (target.starts_with("aten.") || target.starts_with("prims.")) return target;
  // fx makes one word of the path to a function outside PyTorch.
  if (skip(target, "_operator_") || skip(target, "math_")) return target;
  return target.substr(target.rfind('.') + 1);
}

std::string annotated_type(std::string_view annotation) {
  if (annotation.starts_with("Sym(")) return {};
  const std::size_t open = annotation.find('['), close = annotation.find(']');
  if (close == kNowhere || close < open) return {};
  // A subclass wraps it: `DTensor(f32[8], S(0))`.
  std::size_t start = open;
  while (start > 0 && kWord(annotation[start - 1])) --start;
  const std::string_view element = annotation.substr(start, open - start);
  const std::size_t digit = element.find_first_of("0123456789");
  if (digit == 0 || digit > 2) return {};
  return with_sizes(std::string(element == "b8" ? "bool" : element),
                    annotation.substr(open + 1, close - open - 1));
}

std::string type_of_tensor(std::string_view dtype, std::string_view sizes) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 5> kShort{
      {{"float", "f"}, {"bfloat", "bf"}, {"int", "i"}, {"uint", "u"}, {"complex", "c"}}};
  std::string element(dtype);
  for (const auto& [word, letters] : kShort)
    if (dtype.starts_with(word)) element.replace(0, word.size(), letters);
  std::erase(element, '_');
  return with_sizes(element, sizes);
}

std::string source_of_traceback(std::string_view traceback) {
  constexpr std::string_view kFile = "File \"", kLine = "\", line ";
  std::string source;
  bool is_own = false;
  for (std::size_t at = 0; (at = traceback.find(kFile)) != kNowhere;) {
    traceback.remove_prefix(at + kFile.size());
    const std::string_view file = traceback.substr(0, traceback.find('"'));
    traceback.remove_prefix(file.size());
    if (!skip(traceback, kLine) || (is_own && is_within_pytorch(file))) continue;
    is_own = !is_within_pytorch(file);
    source.assign(file).append(":").append(traceback.substr(0, traceback.find_first_not_of("0123456789")));
  }
  return source;
}

std::vector<std::string_view> argument_names(std::string_view op) {
  const bool is_function = op.find('.') == kNowhere;
  skip(op, "aten.");
  if (op.ends_with(".default")) op = op.substr(0, op.rfind('.'));
  for (const Signature& signature : kSignatures) {
    if (op.empty() || (is_function && !signature.is_function_too)) continue;
    for (std::size_t at = 0; (at = signature.ops.find(op, at)) != kNowhere; ++at)
      if ((at == 0 || signature.ops[at - 1] == ' ') && signature.ops.substr(at + op.size()).starts_with(' '))
        return words_of(signature.arguments);
  }
  return {};
}

}  // namespace opweave::torch
