#include "core/analysis/verbs.h"

#include <array>
#include <string>
#include <unordered_map>

#include "core/query/op_class.h"

namespace opweave {
namespace {

using enum Verb;

struct VerbWords {
  Verb verb;
  std::string_view words;  // As `words_of_op` gives them. Each ends in a space.
};

// An op that is not listed has the verb of its class.
constexpr std::array kWords{
    VerbWords{
        kLeaf,
        "shape size symsize symnumel asserttensormetadata assertscalar assertasync partitionid replicaid "},
    VerbWords{kCall,
              "call jit pjit closedcall corecall xlacall customjvpcall customvjpcall customvjpcalljaxpr "
              "remat checkpoint "
              "shardmap fusion function wrapwithsetgradenabled composite "},
    VerbWords{kLoop, "while whileloop loop scan for "},
    VerbWords{kTuple, "tuple "},
    VerbWords{kMember, "gettupleelement tuplegetitem getitem projection "},
    VerbWords{kBarrier, "optbarrier optimizationbarrier allreduce allreducestart allreducedone psum "},
    VerbWords{kMove,
              "dropout reduceprecision shardingconstraint name deviceput copystart copydone allgatherstart "
              "allgatherdone "
              "collectivepermute typeas viewas expandas "},
    VerbWords{kSlice,
              "slice stridedslice narrow dynamicslice split splitwithsizes chunk unbind unstack unpack "
              "reducescatter splitv extract extractslice "},
    VerbWords{kStore, "dynamicupdateslice "},
    VerbWords{kConcat,
              "concatenate concat concatv cat stack pack scatter scatteradd scatternd scatterelements "
              "indexput indexcopy "
              "indexadd slicescatter concatenation "},
    VerbWords{kGather,
              "gather gathernd gatherelements gatherv index indexselect take embedding embeddingbag embed "
              "embeddinglookup "},
    VerbWords{kResample,
              "resize upsample upsamplenearest upsamplebilinear interpolate unpooling resizebilinear "
              "resizenearestneighbor "},
    VerbWords{kConvolution,
              "conv convolution convgeneraldilated convtranspose convinteger qlinearconv deconvolution "
              "depthwiseconv "
              "deformconv transposeconv conv3dtranspose correlation convactpool fusedconv "},
    VerbWords{kLstm, "lstm lstmcell unidirectionalsequencelstm bidirectionalsequencelstm "},
    VerbWords{kGru, "gru grucell "},
    VerbWords{kRnn, "rnn rnntanh rnnrelu unidirectionalsequencernn bidirectionalsequencernn "},
    VerbWords{kOther, "fft rfft triangularsolve cholesky lu qr svd eigh "},
    VerbWords{kSoftmax, "softmax safesoftmax cudasoftmax casksoftmax "},
    VerbWords{
        kLoss,
        "logsoftmax logsumexp crossentropyloss nllloss nlllossforward mseloss l1loss binarycrossentropy "
        "binarycrossentropywithlogits softmaxcrossentropy softmaxcrossentropyloss "
        "negativeloglikelihoodloss "},
    VerbWords{kTopK, "topk approxtopk topkv "},
    VerbWords{kAdd, "add addany addn addv biasadd iadd qlinearadd "},
    VerbWords{kSubtract, "sub subtract rsub "},
    VerbWords{kMultiply, "mul multiply qlinearmul "},
    VerbWords{kDivide, "div divide realdiv truediv "},
    VerbWords{kNegate, "neg negate negative "},
    VerbWords{kMaximum, "max maximum clamp clip clampmin "},
    VerbWords{kSelect, "select selectn selectv where maskedfill "},
    VerbWords{kPower, "pow power integerpow "},
    VerbWords{kSquare, "square squareddifference "},
    VerbWords{kRoot, "sqrt rsqrt "},
    VerbWords{kExp, "exp exponential "},
    VerbWords{kLog, "log "},
    VerbWords{kSigmoid, "sigmoid logistic "},
    VerbWords{kTanh, "tanh "},
    VerbWords{kTrig, "sin sine cos cosine "},
};

const std::unordered_map<std::string_view, Verb>& verb_of_word() {
  static const auto table = [] {
    std::unordered_map<std::string_view, Verb> verbs;
    for (const VerbWords& row : kWords)
      for (std::string_view rest = row.words; !rest.empty(); rest.remove_prefix(rest.find(' ') + 1))
        verbs.emplace(rest.substr(0, rest.find(' ')), row.verb);
    return verbs;
  }();
  return table;
}

bool has(std::string_view word, std::string_view part) { return word.find(part) != std::string_view::npos; }

Verb verb_of_class(OpClass op_class, std::string_view op) {
  switch (op_class) {
    case OpClass::kConstant:
      return kLeaf;
    case OpClass::kLinear:
      return has(op, "ttention") ? kAttention : has(op, "onvolution") ? kConvolution : kProduct;
    case OpClass::kActivation:
      return kActivation;
    case OpClass::kNormalization:
      return kNorm;
    case OpClass::kReduction:
      return has(op, "ool") || has(op, "OOL") || has(op, "window") ? kPool : kReduce;
    case OpClass::kElementwise:
      return kPointwise;
    case OpClass::kMovement:
      return kMove;
    default:
      return kOther;
  }
}

}  // namespace

Verb verb_of(std::string_view op) {
  const OpClass op_class = classify_op(op);
  for (const std::string& word : words_of_op(op)) {
    const auto found = verb_of_word().find(word);
    if (found == verb_of_word().end()) continue;
    // PyTorch's select indexes, where the others' chooses.
    return found->second == kSelect && op_class == OpClass::kMovement ? kSlice : found->second;
  }
  return verb_of_class(op_class, op);
}

Verb verb_of_target(std::string_view target) {
  std::string word;
  for (const std::string& part : words_of_op(target)) word += part;
  if (has(word, "sharding") || has(word, "annotate") || has(word, "shardshape") || has(word, "shardtofull"))
    return kMove;
  if (has(word, "attn") || has(word, "attention") || has(word, "fmha") || has(word, "flash"))
    return kAttention;
  if (has(word, "gemm") || has(word, "matmul")) return kProduct;
  if (has(word, "conv")) return kConvolution;
  if (has(word, "norm")) return kNorm;
  if (has(word, "softmax")) return kSoftmax;
  return has(word, "topk") ? kTopK : kOther;
}

}  // namespace opweave
