#include "importers/tflite/schema.h"

#include <algorithm>
#include <array>
#include <span>

#include "importers/text/numbers.h"

namespace opweave::tflite {
namespace {

// These lists are in the order of their numbers in schema.fbs. Each word ends in a space.
constexpr std::string_view kOps =
    "ADD AVERAGE_POOL_2D CONCATENATION CONV_2D DEPTHWISE_CONV_2D DEPTH_TO_SPACE DEQUANTIZE "
    "EMBEDDING_LOOKUP FLOOR FULLY_CONNECTED HASHTABLE_LOOKUP L2_NORMALIZATION L2_POOL_2D "
    "LOCAL_RESPONSE_NORMALIZATION LOGISTIC LSH_PROJECTION LSTM MAX_POOL_2D MUL RELU RELU_N1_TO_1 RELU6 "
    "RESHAPE RESIZE_BILINEAR RNN SOFTMAX SPACE_TO_DEPTH SVDF TANH CONCAT_EMBEDDINGS SKIP_GRAM CALL CUSTOM "
    "EMBEDDING_LOOKUP_SPARSE PAD UNIDIRECTIONAL_SEQUENCE_RNN GATHER BATCH_TO_SPACE_ND SPACE_TO_BATCH_ND "
    "TRANSPOSE MEAN SUB DIV SQUEEZE UNIDIRECTIONAL_SEQUENCE_LSTM STRIDED_SLICE BIDIRECTIONAL_SEQUENCE_RNN "
    "EXP TOPK_V2 SPLIT LOG_SOFTMAX DELEGATE BIDIRECTIONAL_SEQUENCE_LSTM CAST PRELU MAXIMUM ARG_MAX "
    "MINIMUM LESS NEG PADV2 GREATER GREATER_EQUAL LESS_EQUAL SELECT SLICE SIN TRANSPOSE_CONV "
    "SPARSE_TO_DENSE TILE EXPAND_DIMS EQUAL NOT_EQUAL LOG SUM SQRT RSQRT SHAPE POW ARG_MIN FAKE_QUANT "
    "REDUCE_PROD REDUCE_MAX PACK LOGICAL_OR ONE_HOT LOGICAL_AND LOGICAL_NOT UNPACK REDUCE_MIN FLOOR_DIV "
    "REDUCE_ANY SQUARE ZEROS_LIKE FILL FLOOR_MOD RANGE RESIZE_NEAREST_NEIGHBOR LEAKY_RELU "
    "SQUARED_DIFFERENCE MIRROR_PAD ABS SPLIT_V UNIQUE CEIL REVERSE_V2 ADD_N GATHER_ND COS WHERE RANK ELU "
    "REVERSE_SEQUENCE MATRIX_DIAG QUANTIZE MATRIX_SET_DIAG ROUND HARD_SWISH IF WHILE "
    "NON_MAX_SUPPRESSION_V4 NON_MAX_SUPPRESSION_V5 SCATTER_ND SELECT_V2 DENSIFY SEGMENT_SUM BATCH_MATMUL "
    "PLACEHOLDER_FOR_GREATER_OP_CODES CUMSUM CALL_ONCE BROADCAST_TO RFFT2D CONV_3D IMAG REAL COMPLEX_ABS "
    "HASHTABLE HASHTABLE_FIND HASHTABLE_IMPORT HASHTABLE_SIZE REDUCE_ALL CONV_3D_TRANSPOSE VAR_HANDLE "
    "READ_VARIABLE ASSIGN_VARIABLE BROADCAST_ARGS RANDOM_STANDARD_NORMAL BUCKETIZE RANDOM_UNIFORM "
    "MULTINOMIAL GELU DYNAMIC_UPDATE_SLICE RELU_0_TO_1 UNSORTED_SEGMENT_PROD UNSORTED_SEGMENT_MAX "
    "UNSORTED_SEGMENT_SUM ATAN2 UNSORTED_SEGMENT_MIN SIGN BITCAST BITWISE_XOR RIGHT_SHIFT "
    "stablehlo.logistic stablehlo.add stablehlo.divide stablehlo.multiply stablehlo.maximum "
    "stablehlo.reshape stablehlo.clamp stablehlo.concatenate stablehlo.broadcast_in_dim "
    "stablehlo.convolution stablehlo.slice stablehlo.custom_call stablehlo.reduce stablehlo.abs "
    "stablehlo.and stablehlo.cosine stablehlo.exponential stablehlo.floor stablehlo.log stablehlo.minimum "
    "stablehlo.negate stablehlo.or stablehlo.power stablehlo.remainder stablehlo.rsqrt stablehlo.select "
    "stablehlo.subtract stablehlo.tanh stablehlo.scatter stablehlo.compare stablehlo.convert "
    "stablehlo.dynamic_slice stablehlo.dynamic_update_slice stablehlo.pad stablehlo.iota "
    "stablehlo.dot_general stablehlo.reduce_window stablehlo.sort stablehlo.while stablehlo.gather "
    "stablehlo.transpose DILATE stablehlo.rng_bit_generator REDUCE_WINDOW stablehlo.composite "
    "stablehlo.shift_left stablehlo.cbrt stablehlo.case ";
constexpr std::string_view kElements =
    "f32 f16 i32 u8 i64 string bool i16 c64 i8 f64 c128 u64 resource variant u32 u16 i4 bf16 i2 u4 f8e4m3fn "
    "f8e5m2 ";

// An options table by its number in the union, and its fields as `name:letter`, or `_` for one that is not
// shown. b, B: bool, false or true by default. i, 1: int32, 0 or 1 by default. l: int64. f: float. s: string.
// I, L: lists of int32 and int64. g, G: a subgraph's index, and a list of them. A, C, M, P: see `spelled`.
struct Options {
  int number;
  std::string_view fields;
};

constexpr auto kFirstUnion = std::to_array<Options>({
    {1,
     "padding:P stride_w:i stride_h:i fused_activation_function:A dilation_w_factor:1 "
     "dilation_h_factor:1 "},
    {2,
     "padding:P stride_w:i stride_h:i depth_multiplier:i fused_activation_function:A "
     "dilation_w_factor:1 dilation_h_factor:1 "},
    {5, "padding:P stride_w:i stride_h:i filter_width:i filter_height:i fused_activation_function:A "},
    {6, "rank:i fused_activation_function:A "},
    {7, "fused_activation_function:A "},
    {8, "fused_activation_function:A _ keep_num_dims:b "},
    {9, "beta:f "},
    {10, "axis:i fused_activation_function:A "},
    {11, "fused_activation_function:A "},
    {12, "fused_activation_function:A "},
    {13, "radius:i bias:f alpha:f beta:f "},
    {14, "fused_activation_function:A cell_clip:f proj_clip:f "},
    {15, "_ _ align_corners:b half_pixel_centers:b "},
    {16, "subgraph:g "},
    {17, "new_shape:I "},
    {19, "block_size:i "},
    {21, "fused_activation_function:A "},
    {23, "axis:i batch_dims:i "},
    {27, "keep_dims:b "},
    {28, "fused_activation_function:A "},
    {29, "fused_activation_function:A "},
    {30, "squeeze_dims:I "},
    {31, "time_major:b fused_activation_function:A "},
    {32, "begin_mask:i end_mask:i ellipsis_mask:i new_axis_mask:i shrink_axis_mask:i offset:b "},
    {35, "num_splits:i "},
    {49, "padding:P stride_w:i stride_h:i fused_activation_function:A "},
    {58, "min:f max:f num_bits:i narrow_range:b "},
    {59, "values_count:i axis:i "},
    {61, "axis:i "},
    {64, "num:i axis:i "},
    {69, "fused_activation_function:A cell_clip:f proj_clip:f merge_outputs:b time_major:B "},
    {70, "time_major:b fused_activation_function:A merge_outputs:b "},
    {71, "fused_activation_function:A cell_clip:f proj_clip:f time_major:b "},
    {74, "align_corners:b half_pixel_centers:b "},
    {75, "alpha:f "},
    {77, "mode:M "},
    {79, "num_splits:i "},
    {87, "seq_dim:i batch_dim:i "},
    {92, "then:g else:g "},
    {93, "cond:g body:g "},
    {94, "block_size:i "},
    {101, "adj_x:b adj_y:b "},
    {102, "exclusive:b reverse:b "},
    {103, "init:g "},
    {106,
     "padding:P stride_d:i stride_w:i stride_h:i fused_activation_function:A dilation_d_factor:1 "
     "dilation_w_factor:1 dilation_h_factor:1 "},
    {107, "table_id:i "},
    {111, "container:s shared_name:s "},
    {114, "seed:l seed2:l "},
    {116, "approximate:b "},
});

constexpr auto kSecondUnion = std::to_array<Options>({
    {1, "dimension:l "},
    {2, "broadcast_dimensions:L "},
    {3, "start_indices:L limit_indices:L strides:L "},
    {4,
     "window_strides:L padding:L lhs_dilation:L rhs_dilation:L _ input_batch_dimension:l "
     "input_feature_dimension:l input_spatial_dimensions:L kernel_input_feature_dimension:l "
     "kernel_output_feature_dimension:l kernel_spatial_dimensions:L output_batch_dimension:l "
     "output_feature_dimension:l output_spatial_dimensions:L feature_group_count:l "
     "batch_group_count:l "},
    {5, "call_target_name:s has_side_effect:b _ _ called:G "},
    {6, "dimensions:L body:g "},
    {7,
     "indices_are_sorted:b update_window_dims:L inserted_window_dims:L scatter_dims_to_operand_dims:L "
     "index_vector_dim:l unique_indices:b update:g "},
    {8, "comparison_direction:C "},
    {9, "slice_sizes:L "},
    {10, "edge_padding_low:L edge_padding_high:L interior_padding:L "},
    {11, "iota_dimension:l "},
    {12,
     "lhs_batching_dimensions:L rhs_batching_dimensions:L lhs_contracting_dimensions:L "
     "rhs_contracting_dimensions:L "},
    {13, "window_dimensions:L window_strides:L base_dilations:L window_dilations:L padding:L body:g "},
    {14, "dimension:l is_stable:b comparator:g "},
    {15, "cond:g body:g "},
    {16, "offset_dims:L collapsed_slice_dims:L start_index_map:L index_vector_dim:l slice_sizes:L "},
    {17, "permutation:L "},
    {21, "name:s decomposition:g "},
    {23, "branch:G "},
});

std::string word_at(std::string_view words, std::int64_t index, std::string_view prefix_of_others = "") {
  for (std::int64_t i = 0; !words.empty(); ++i, words.remove_prefix(words.find(' ') + 1))
    if (i == index) return std::string(words.substr(0, words.find(' ')));
  return std::string(prefix_of_others) + spell(index);
}

std::string spelled(const FlatTable& table, int slot, char letter) {
  switch (letter) {
    case 'b':
    case 'B':
      return table.number<std::uint8_t>(slot, letter == 'B' ? 1 : 0) != 0 ? "true" : "false";
    case 'i':
    case '1':
      return spell(std::int64_t{table.number<std::int32_t>(slot, letter == '1' ? 1 : 0)});
    case 'l':
      return spell(table.number<std::int64_t>(slot));
    case 'f':
      return spell(double{table.number<float>(slot)});
    case 'I':
      return spell(table.numbers<std::int32_t>(slot));
    case 'L':
      return spell(table.numbers<std::int64_t>(slot));
    case 'A':
      return word_at("NONE RELU RELU_N1_TO_1 RELU6 TANH SIGN_BIT ", table.number<std::int8_t>(slot));
    case 'C':
      return word_at("EQ NE GE GT LE LT ", table.number<std::uint32_t>(slot));
    case 'M':
      return word_at("REFLECT SYMMETRIC ", table.number<std::int8_t>(slot));
    case 'P':
      return word_at("SAME VALID ", table.number<std::int8_t>(slot));
    default:
      return table.text(slot);
  }
}

// The union's number is in the slot before it.
void read_union(const FlatTable& op, int union_slot, std::span<const Options> known, OpOptions& options) {
  const auto found = std::ranges::find(known, op.number<std::uint8_t>(union_slot - 1), &Options::number);
  if (found == known.end() || !op.has(union_slot)) return;
  const FlatTable table = op.table(union_slot);
  int slot = 0;
  for (std::string_view rest = found->fields; !rest.empty(); ++slot, rest.remove_prefix(rest.find(' ') + 1)) {
    if (rest[0] == '_') continue;
    const std::string_view name = rest.substr(0, rest.find(':'));
    const char letter = rest[name.size() + 1];
    if (letter == 'g') {
      options.subgraphs.push_back({name, table.number<std::int32_t>(slot)});
    } else if (letter == 'G') {
      for (const std::int64_t index : table.numbers<std::int32_t>(slot))
        options.subgraphs.push_back({name, index});
    } else {
      options.attrs.emplace_back(name, spelled(table, slot, letter));
    }
  }
}

}  // namespace

std::string op_name(std::int32_t builtin_code) { return word_at(kOps, builtin_code, "BUILTIN_"); }

std::string element_name(std::int64_t tensor_type) { return word_at(kElements, tensor_type, "type"); }

OpOptions read_options(const FlatTable& op) {
  constexpr int kOptions = 4, kMoreOptions = 12;
  OpOptions options;
  read_union(op, kOptions, kFirstUnion, options);
  read_union(op, kMoreOptions, kSecondUnion, options);
  return options;
}

}  // namespace opweave::tflite
