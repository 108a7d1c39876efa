#pragma once

#include <utility>
#include <vector>

#include "importers/program/program.h"

namespace opweave {

// What names stand for while nested bodies are read. An inner definition hides an outer one until its
// body is left.
class Names {
 public:
  struct Meaning {
    Value value;  // No op if the name is not defined.
    BodyId body = kNone;
    StringId type = kEmptyString;
  };

  [[nodiscard]] Meaning operator[](StringId name) const {
    return name < meanings_.size() ? meanings_[name] : Meaning{};
  }

  void define(StringId name, const Meaning& meaning) {
    if (name >= meanings_.size()) {
      constexpr std::size_t kAhead = 256;
      make_room(meanings_, name + kAhead - meanings_.size());
      meanings_.resize(name + kAhead);
    }
    if (!marks_.empty()) make_room(hidden_);
    if (!marks_.empty()) hidden_.emplace_back(name, meanings_[name]);
    meanings_[name] = meaning;
  }

  void enter() { marks_.push_back(hidden_.size()); }
  void leave() {
    for (; hidden_.size() > marks_.back(); hidden_.pop_back())
      meanings_[hidden_.back().first] = hidden_.back().second;
    marks_.pop_back();
  }

 private:
  std::vector<Meaning> meanings_;
  std::vector<std::pair<StringId, Meaning>> hidden_;
  std::vector<std::size_t> marks_;
};

}  // namespace opweave
