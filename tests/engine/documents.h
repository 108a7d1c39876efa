// Documents from text and options, for tests to look at.
#pragma once

#include <string>
#include <vector>

#include "engine/options.h"
#include "engine/reports.h"
#include "engine/writers.h"
#include "tests/support/graphs.h"

namespace opweave::testing {

// Six layers, each a group with a weight of 64 elements and four ops, such as `l3.matmul` in `layer3`.
inline std::string layers() {
  std::string groups,
      nodes = R"({"id": "l-1.mul", "op": "input", "name": "x", "kind": "input", "type": "f32[8]"})";
  for (int i = 0; i < 6; ++i) {
    const std::string number = std::to_string(i), prefix = "l" + number + ".";
    groups.append(i == 0 ? "" : ",").append(R"({"name": "layer)").append(number).append("\"}");
    const auto add = [&](const std::string& op, const std::string& rest) {
      nodes.append(",\n{\"id\": \"")
          .append(prefix)
          .append(op)
          .append(R"(", "name": ")")
          .append(prefix)
          .append(op);
      nodes.append(R"(", "op": ")")
          .append(op)
          .append(R"(", "group": )")
          .append(number)
          .append(", ")
          .append(rest) += "}";
    };
    const auto taking = [](const std::string& operands) {
      return R"("type": "f32[8]", "operands": [")" + operands + "\"]";
    };
    add("weight", R"("kind": "parameter", "type": "f32[8,8]")");
    add("matmul", taking("l" + std::to_string(i - 1).append(R"(.mul", ")").append(prefix).append("weight")));
    add("add", taking(prefix + "matmul"));
    add("relu", taking(prefix + "add"));
    add("mul", taking(prefix + "relu"));
  }
  return R"({"format": "opweave-graph", "version": 1, "groups": [)" + groups + R"(], "nodes": [)" + nodes +
         R"(, {"op": "sum", "name": "sum", "type": "f32[]", "operands": ["l5.mul"]}]})";
}

struct Made {
  // `data` is CSV, or empty.
  explicit Made(std::string_view content, const std::vector<Setting>& options = {},
                const std::string& data = "") {
    context.on_warning = [this](const std::string& message) { warnings += message + "\n"; };
    Recipe recipe;
    for (const Setting& option : options) set_option(recipe, option.key, option.value);
    finish_options(recipe);
    recipe.input.source = source_of_bytes(content, "in", recipe, context);
    if (!data.empty()) recipe.data_text = std::make_shared<const std::string>(data);
    document = make_document(recipe, context);
  }
  Made(const Made&) = delete;
  Made& operator=(const Made&) = delete;

  std::string as(std::string_view format) {
    std::string bytes;
    writer_named(format).write({document, context, document.recipe.picture},
                               [&](std::string_view more) { bytes += more; });
    return bytes;
  }
  std::string info() {
    std::string text;
    write_info(document, context, [&](std::string_view more) { text += more; });
    return text;
  }
  [[nodiscard]] std::string field(std::string_view node, std::string_view name) const {
    NodeFields fields = document.shown->fields();
    return std::string(fields.text(fields.find(name), node_named(document.graph(), node)));
  }
  [[nodiscard]] std::vector<std::string> names() const {
    std::vector<std::string> all;
    for (const StringId name : document.graph().name) all.emplace_back(document.graph().strings[name]);
    return all;
  }

  Context context;
  Document document;
  std::string warnings;
};

}  // namespace opweave::testing
