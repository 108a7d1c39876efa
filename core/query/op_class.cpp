#include "core/query/op_class.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <string>
#include <unordered_map>

namespace opweave {
namespace {

struct ClassWords {
  std::string_view name;
  std::string_view ops;  // Each ends in a space.
};

// In the order of OpClass.
constexpr std::array<ClassWords, 12> kClasses{{
    {"other", ""},
    {"input", "input placeholder arg infeed "},
    {"parameter", "param parameter weight variable variablev accumulategrad getattr initializer "},
    {"constant",
     "constant const literal iota arange range constantofshape zeros ones full empty zeroslike oneslike "
     "fulllike emptylike newones newzeros newfull eye eyelike scalartensor liftfreshcopy fill "},
    {"output", "output out return result outfeed "},
    {"linear",
     "dot dotgeneral matmul mm bmm addmm baddbmm addmv mv gemm linear affine dense einsum batchmatmul "
     "batchmatmulv matmulinteger qlinearmatmul conv convolution convgeneraldilated convtranspose "
     "convinteger qlinearconv deconvolution depthwiseconv deformconv raggeddot attention fusedmatmul "
     "multiheadattention scaleddotproductattention scaleddotproductflashattention lstm gru rnn fft "
     "embedding embeddingbag lstmcell grucell rnntanh rnnrelu triangularsolve cholesky lu qr svd eigh "
     "fullyconnected transposeconv conv3dtranspose embeddinglookup svdf rfft correlation convactpool "
     "matrixmultiply fusedconv qgemm unidirectionalsequencelstm bidirectionalsequencelstm "
     "unidirectionalsequencernn bidirectionalsequencernn "},
    {"activation",
     "relu leakyrelu prelu elu selu celu gelu silu swish mish glu sigmoid logistic tanh hardtanh "
     "hardsigmoid hardswish softplus softsign softmax logsoftmax logsigmoid safesoftmax threshold "
     "thresholdedrelu erf relun1to relu0to activation fastgelu biasgelu quickgelu geglu swiglu "},
    {"normalization",
     "batchnorm batchnormalization batchnormtraining batchnorminference batchnormlegit fusedbatchnorm "
     "fusedbatchnormv batchnormlegitnotraining layernorm layernormalization groupnorm groupnormalization "
     "instancenorm instancenormalization rmsnorm rmsnormalization lrn lpnormalization "
     "l2normalization localresponsenormalization normalization "},
    {"reduction",
     "sum mean prod amax amin argmax argmin var varmean std norm all any logsumexp cumsum cumprod cummax "
     "histc cummin cumlogsumexp topk sort argsort selectandscatter psum pmax pmin allreduce topkv "
     "segmentsum selectandscatteradd "},
    {"elementwise",
     "add addany addn addv biasadd sub subtract rsub mul multiply div divide realdiv truediv floordivide "
     "neg negate abs sign exp exponential expm exponentialminusone log logplusone log1p sqrt rsqrt cbrt "
     "square reciprocal pow power integerpow max min maximum minimum mod rem remainder fmod floor ceil "
     "round roundnearesteven clamp clip sin sine cos cosine tan asin acos atan sinh cosh erfc erfinv eq "
     "ne lt le gt ge equal less greater lessorequal greaterorequal compare and or xor not logicaland "
     "logicalor logicalnot bitwiseand bitwiseor bitwisenot select selectn where maskedfill isfinite "
     "isnan isinf shiftleft shiftrightlogical shiftrightarithmetic addscalar mulscalar iadd real imag "
     "dropout reduceprecision oneminussquare erfinv nextafter conj complex lerp addcmul addcdiv tril triu "
     "trilu floordiv floormod squareddifference greaterequal lessequal notequal selectv elementwise "
     "pointwise pointwisev unary scale qlinearadd qlinearmul "
     "diff addf addi subf subi mulf muli divf divsi divui remf remsi remui "
     "negf cmpf cmpi andi ori xori maximumf minimumf maxsi minsi "},
    {"movement",
     "reshape reshapealias view unsafeview flatten unflatten squeeze unsqueeze expanddims expand transpose "
     "t permute broadcast broadcastindim broadcastto concatenate concat concatv cat stack unstack pack "
     "unpack unbind split splitwithsizes chunk slice stridedslice narrow dynamicslice dynamicupdateslice "
     "gather gathernd gatherelements scatter scatteradd scatternd scatterelements index indexput "
     "indexselect take onehot pad rev reverse flip roll tile repeat resize upsample "
     "upsamplenearest upsamplebilinear interpolate depthtospace spacetodepth shape size convert "
     "convertelementtype cast castlike to tocopy astype bitcast bitcastconvert bitcastconverttype copy "
     "clone contiguous identity alias detach stopgradient tuple gettupleelement tuplegetitem getitem "
     "projection indexcopy slicescatter optbarrier optimizationbarrier shardingconstraint allgather "
     "alltoall splitv padv mirrorpad reversev resizebilinear resizenearestneighbor batchtospacend "
     "spacetobatchnd quantize dequantize reformat shuffle noop padding concatenation "
     "quantizelinear dequantizelinear dynamicquantizelinear "
     "extract extractslice collapseshape expandshape extf extsi extui truncf trunci sitofp fptosi indexcast "
     "frombuiltintensor tobuiltintensor transfer permutedims batchflatten "},
    {"control",
     "call jit pjit closedcall corecall xlacall customcall customjvpcall customvjpcall customvjpcalljaxpr "
     "customlinearsolve remat checkpoint shardmap fusion function while whileloop loop scan map cond "
     "conditional if case switch merge wrapwithsetgradenabled callonce composite "},
}};

const std::unordered_map<std::string_view, OpClass>& class_of_word() {
  static const auto table = [] {
    std::unordered_map<std::string_view, OpClass> words;
    for (std::size_t i = 0; i < kClasses.size(); ++i)
      for (std::string_view rest = kClasses[i].ops; !rest.empty(); rest.remove_prefix(rest.find(' ') + 1))
        words.emplace(rest.substr(0, rest.find(' ')), static_cast<OpClass>(i));
    return words;
  }();
  return table;
}

std::string_view stem_of(std::string_view word) {
  const auto strip = [&](std::string_view suffix) {
    if (word.size() > suffix.size() && word.ends_with(suffix)) word.remove_suffix(suffix.size());
  };
  while (!word.empty() && std::isdigit(static_cast<unsigned char>(word.back()))) word.remove_suffix(1);
  for (const std::string_view suffix : {"backward", "1d", "2d", "3d"}) strip(suffix);
  if (word.starts_with("native")) word.remove_prefix(6);
  return word;
}

OpClass classify_word(std::string_view word) {
  if (const auto found = class_of_word().find(word); found != class_of_word().end()) return found->second;
  const auto has = [&](std::string_view part) { return word.find(part) != std::string_view::npos; };
  if (word.starts_with("reduce") || has("pool")) return OpClass::kReduction;
  // Fused kernels come in many variants.
  if ((has("attention") && !has("mask")) || has("matmul") || has("groupedmm") || has("scaledmm") ||
      word.ends_with("convolution") || has("gemm"))
    return OpClass::kLinear;
  if (word.ends_with("softmax")) return OpClass::kActivation;
  return has("batchnorm") || has("layernorm") || has("rmsnorm") ? OpClass::kNormalization : OpClass::kOther;
}

}  // namespace

std::string_view name_of(OpClass op_class) { return kClasses[static_cast<std::size_t>(op_class)].name; }

std::vector<std::string> words_of_op(std::string_view op) {
  constexpr std::size_t kLongestName = 120;
  op = op.substr(0, std::min(op.find_first_of(" \n\\("), kLongestName));
  std::vector<std::string> words;
  std::string word;
  for (std::size_t i = 0; i <= op.size(); ++i) {
    const auto c = static_cast<unsigned char>(i < op.size() ? op[i] : '.');
    if (std::isalnum(c)) word += static_cast<char>(std::tolower(c));
    if (c != '.' && c != ':') continue;
    words.emplace_back(stem_of(word));
    word.clear();
  }
  return words;
}

OpClass classify_op(std::string_view op) {
  // PyTorch's select indexes, where the others' chooses.
  if (op.find("aten.select") != std::string_view::npos || op.starts_with("SelectBackward"))
    return OpClass::kMovement;
  for (const std::string& word : words_of_op(op))
    if (const OpClass found = classify_word(word); found != OpClass::kOther) return found;
  return OpClass::kOther;
}

std::vector<OpClass> classify_nodes(const Graph& graph) {
  constexpr auto kUnknown = static_cast<OpClass>(255);
  constexpr std::array kOfKind{kUnknown,           OpClass::kInput,  OpClass::kParameter,
                               OpClass::kConstant, OpClass::kOutput, OpClass::kOther};
  std::vector<OpClass> of_op(graph.strings.size(), kUnknown);
  std::vector<OpClass> classes(graph.node_count());
  for (NodeId v = 0; v < graph.node_count(); ++v) {
    classes[v] = kOfKind[static_cast<std::size_t>(graph.kind[v])];
    if (classes[v] != kUnknown) continue;
    OpClass& known = of_op[graph.op[v]];
    if (known == kUnknown) known = classify_op(graph.strings[graph.op[v]]);
    classes[v] = known;
  }
  if (graph.format == "dot" &&
      2 * std::count(classes.begin(), classes.end(), OpClass::kOther) > classes.size())
    classes.assign(classes.size(), OpClass::kOther);
  return classes;
}

}  // namespace opweave
