#include "importers/tvm/module.h"

#include <algorithm>

#include "importers/text/strings.h"

namespace opweave::tvm {

std::string short_type(std::string_view type) {
  type = trim(type);
  const std::size_t open = type.starts_with("Tensor[(") ? 7 : type.starts_with("R.Tensor((") ? 9 : 0;
  const std::size_t close = type.find(')');
  if (open == 0 || close == std::string_view::npos || type.find('(', open + 1) < close)
    return on_one_line(type);
  std::string sizes(type.substr(open + 1, close - open - 1));
  std::erase_if(sizes, [](char c) { return c == ' ' || c == '"'; });
  if (sizes.ends_with(',')) sizes.pop_back();
  std::string_view rest = type.substr(close + 1);
  rest = rest.substr(0, rest.find("vdevice="));
  if (const std::size_t quote = rest.find('"'); quote != std::string_view::npos) rest.remove_prefix(quote);
  const auto first = std::ranges::find_if(rest, kWord);
  std::string element(first, std::find_if_not(first, rest.end(), kWord));
  for (const auto& [word, letters] : {std::pair("float", "f"), {"bfloat", "bf"}, {"int", "i"}, {"uint", "u"}})
    if (element.starts_with(word)) element = letters + element.substr(std::string_view(word).size());
  return element + "[" + sizes + "]";
}

BodyId Module::enter(BodyId body) {
  names_.enter();
  return std::exchange(body_, body);
}

void Module::leave(BodyId outer) {
  names_.leave();
  body_ = outer;
}

void Module::define_function(std::string_view name, BodyId body) {
  functions_[program.bodies[body].name = builder.intern(name)] = body;
  if (name == "main" || main_ == kNone) main_ = body;
}

void Module::add_argument(std::string_view name, std::string_view type) {
  const OpRecord record{builder.intern("input"), builder.intern(name), builder.intern(short_type(type)),
                        NodeKind::kInput};
  names_.define(record.name, {{program.add_argument(body_, record)}});
}

Value Module::add_constant(std::string_view text, NodeKind kind) {
  const bool is_weight = kind == NodeKind::kParameter;
  const std::string value = first_bytes(text, 256);
  const std::string name =
      is_weight ? "constant" + value.substr(std::min(value.rfind('['), value.size())) : value;
  return {program.add_op(
      body_, {builder.intern(is_weight ? "parameter" : "literal"), builder.intern(name), kEmptyString, kind,
              is_weight ? 0 : builder.add_attrs({{builder.attr("value", value)}})})};
}

Value Module::add_call(Call&& call) {
  const OpId op =
      program.add_op(body_, {.op = builder.intern(call.op), .attrs = builder.merge_attrs(0, call.attrs)});
  program.set_operands(op, call.operands);
  if (!call.uses.empty()) program.set_bodies(op, std::move(call.uses));
  return {op};
}

Value Module::add_global_call(std::string_view name, Call call) {
  call.op = name;
  return {global_calls_.emplace_back(add_call(std::move(call)).op)};
}

void Module::set_type(Value value, std::string_view type) {
  StringId& known = program.ops[value.op].record.type;
  if (known != kEmptyString || type.empty()) return;
  const StringId written = written_types_.intern(type);
  if (written == short_types_.size()) short_types_.push_back(builder.intern(short_type(type)));
  known = short_types_[written];
}

void Module::bind(std::string_view name, Value value, std::string_view type) {
  const StringId id = builder.intern(name);
  if (program.ops[value.op].record.name == kEmptyString) program.ops[value.op].record.name = id;
  set_type(value, type);
  names_.define(id, {value});
}

Value Module::variable(std::string_view name) {
  const Value value = find(name);
  if (value.op == kNone)
    in_.fail_at(in_.offset() - name.size(),
                "the variable " + quoted(name) + " is not defined here; is a line missing?");
  return value;
}

Graph Module::finish(std::string_view format) && {
  if (main_ == kNone) in_.fail_expected("a function");
  for (const OpId op : global_calls_)
    if (const auto function = functions_.find(program.ops[op].record.op); function != functions_.end())
      program.set_bodies(op, {{function->second, function->first, Passing::kDirect,
                               positions(0, program.ops[op].operand_count)}});
  Graph& graph = builder.graph();
  graph.format = format;
  for (const Program::Op& op : program.ops) {
    if (op.record.kind != NodeKind::kOp) continue;
    ++graph.ops_total;
    if (op.body == main_) ++graph.ops_top_level;
  }
  return expand(std::move(program), main_);
}

}  // namespace opweave::tvm
