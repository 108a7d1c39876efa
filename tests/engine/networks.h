// Small networks as graph JSON, whose answers are known from how they are built.
#pragma once

#include <string>
#include <vector>

namespace opweave::testing {

class NetworkText {
 public:
  // Returns the node's name, by which later nodes take it.
  std::string add(const std::string& op, const std::string& name, const std::string& type,
                  const std::vector<std::string>& operands = {}, const std::string& kind = "op") {
    text_.append(text_.empty() ? "" : ",\n")
        .append(R"({"id": ")")
        .append(name)
        .append(R"(", "name": ")")
        .append(name);
    text_.append(R"(", "op": ")")
        .append(op)
        .append(R"(", "kind": ")")
        .append(kind)
        .append(R"(", "type": ")")
        .append(type);
    text_.append(R"(", "operands": [)");
    for (const std::string& operand : operands)
      text_.append(&operand == operands.data() ? "\"" : ", \"").append(operand) += '"';
    text_ += "]}";
    return name;
  }
  std::string input(const std::string& name, const std::string& type) {
    return add("input", name, type, {}, "input");
  }
  std::string weight(const std::string& name, const std::string& type) {
    return add("parameter", name, type, {}, "parameter");
  }
  void output(const std::string& value, const std::string& type) {
    add("output", "out." + value, type, {value}, "output");
  }

  [[nodiscard]] std::string json() const {
    return R"({"format": "opweave-graph", "version": 1, "nodes": [)" + text_ + "]}";
  }

 private:
  std::string text_;
};

// A pre-norm transformer without any groups. Each layer has 784 parameters, and the rest has 320.
inline std::string transformer(int layers) {
  const std::string wide = "f32[5,32]", narrow = "f32[5,8]", scores = "f32[5,5]", column = "f32[5,1]";
  NetworkText net;
  std::string x =
      net.add("embedding", "embed", narrow, {net.weight("table", "f32[20,8]"), net.input("ids", "i32[5]")});
  for (int layer = 0; layer < layers; ++layer) {
    const auto name = [&](const std::string& own) {
      return std::string("l").append(std::to_string(layer)).append(".").append(own);
    };
    const auto norm = [&](const std::string& own) {
      const std::string mean = net.add("mean", name(own + ".mean"), column,
                                       {net.add("square", name(own + ".square"), narrow, {x})});
      const std::string scaled = net.add("mul", name(own + ".mul"), narrow,
                                         {x, net.add("rsqrt", name(own + ".rsqrt"), column, {mean})});
      return net.add("mul", name(own), narrow, {scaled, net.weight(name(own + ".scale"), "f32[8]")});
    };
    const auto linear = [&](const std::string& own, const std::string& from, const std::string& weight,
                            const std::string& type) {
      return net.add("matmul", name(own), type, {from, net.weight(name(own + ".weight"), weight)});
    };
    const std::string h = norm("norm1"), q = linear("q", h, "f32[8,8]", narrow),
                      k = linear("k", h, "f32[8,8]", narrow);
    const std::string v = linear("v", h, "f32[8,8]", narrow),
                      turned = net.add("transpose", name("kt"), "f32[8,5]", {k});
    const std::string weights =
        net.add("softmax", name("softmax"), scores, {net.add("matmul", name("scores"), scores, {q, turned})});
    const std::string mixed = net.add("matmul", name("mix"), narrow, {weights, v});
    x = net.add("add", name("add1"), narrow, {x, linear("o", mixed, "f32[8,8]", narrow)});
    const std::string hidden =
        net.add("gelu", name("gelu"), wide, {linear("up", norm("norm2"), "f32[8,32]", wide)});
    x = net.add("add", name("add2"), narrow, {x, linear("down", hidden, "f32[32,8]", narrow)});
  }
  net.output(net.add("matmul", "logits", "f32[5,20]", {x, net.weight("head.weight", "f32[8,20]")}),
             "f32[5,20]");
  return net.json();
}

}  // namespace opweave::testing
