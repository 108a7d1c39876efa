#include "app/completion.h"

#include <fmt/core.h>

#include "app/bench/bench.h"
#include "app/command.h"
#include "engine/output_set.h"

namespace opweave {
namespace {

// Each script has the same four branches: the commands without flags, `bench`, and all that draw.
constexpr std::string_view kCommands = "serve diff bench link-graphviz doctor completion";

bool needs_value(const Flag& flag) { return !flag.value.empty() && flag.value[0] != '['; }
bool takes_file(const Flag& flag) { return flag.value.ends_with("FILE") || flag.value.starts_with("OUT"); }

std::string backslashed(std::string_view text, std::string_view special) {
  std::string escaped;
  for (const char c : text) escaped.append(special.find(c) == std::string_view::npos ? "" : "\\") += c;
  return escaped;
}

std::string bash_branch(std::span<const Flag> flags) {
  std::string names, cases;
  for (const Flag& flag : flags) {
    names += flag.name + " ";
    if (!needs_value(flag)) continue;
    cases += fmt::format("        {}) words='{}' files={} ;;\n", flag.name, flag.words,
                         takes_file(flag) ? "-f" : "");
    if (flag.name.size() == 2 && !flag.words.empty())
      for (std::size_t at = 0; at != std::string::npos; at = flag.words.find(' ', at + 1)) {
        const std::size_t word = at == 0 ? 0 : at + 1;
        names += flag.name + flag.words.substr(word, flag.words.find(' ', word) - word) + " ";
      }
  }
  return fmt::format(
      "      case $previous in\n{}        *) [[ $word == -* ]] && words='{}' files= ;;\n      esac", cases,
      names);
}

std::string bash_script() {
  return fmt::format(R"sh(_opweave() {{
  local word=${{COMP_WORDS[COMP_CWORD]}} previous=${{COMP_WORDS[COMP_CWORD - 1]}} words= files=-f
  # bash splits --layout=force into three words.
  if [[ $word == = ]]; then word=; elif [[ $previous == = ]]; then previous=${{COMP_WORDS[COMP_CWORD - 2]}}; fi
  ((COMP_CWORD > 1)) || words='{}'
  case ${{COMP_WORDS[*]:1:COMP_CWORD > 1}} in
    doctor) files= ;;
    completion) words='bash zsh fish' files= ;;
    link-graphviz) files=-d ;;
    bench)
{} ;;
    *)
{} ;;
  esac
  mapfile -t COMPREPLY < <(compgen $files -W "$words" -- "$word")
}}
complete -o filenames -F _opweave opweave
)sh",
                     kCommands, bash_branch(bench_flags()), bash_branch(command_flags()));
}

std::string zsh_branch(std::span<const Flag> flags) {
  std::string text = "      _arguments -S";
  for (const Flag& flag : flags) {
    const std::string_view joint = !needs_value(flag) ? "" : flag.name.size() == 2 ? "+" : "=";
    std::string spec = fmt::format("*{}{}[{}]", flag.name, joint, backslashed(flag.help, "[]:"));
    if (needs_value(flag))
      spec +=
          fmt::format(":{}:{{compadd -- {}{}}}", flag.value, flag.words, takes_file(flag) ? "; _files" : "");
    text += " \\\n        \"" + backslashed(spec, "\"$`") + '"';
  }
  return text;
}

std::string zsh_script() {
  return fmt::format(R"sh(#compdef opweave
_opweave() {{
  case $((CURRENT > 2))$words[2] in
    1doctor) ;;
    1completion) compadd bash zsh fish ;;
    1link-graphviz) _files -/ ;;
    1bench)
{} '*:file:_files' ;;
    *)
{} '*:file:{{((CURRENT > 2)) || compadd {}; _files}}' ;;
  esac
}}
if [[ $funcstack[1] == _opweave ]]; then _opweave "$@"; else compdef _opweave opweave; fi
)sh",
                     zsh_branch(bench_flags()), zsh_branch(command_flags()), kCommands);
}

std::string fish_branch(std::span<const Flag> flags, std::string_view condition) {
  std::string text;
  for (const Flag& flag : flags) {
    const bool is_long = flag.name.size() > 2;
    text += fmt::format("complete -c opweave -n '{}' -{} {} -d '{}'", condition, is_long ? 'l' : 's',
                        flag.name.substr(is_long ? 2 : 1), backslashed(flag.help, "'\\"));
    if (needs_value(flag)) text += fmt::format(" {} -a '{}'", takes_file(flag) ? "-r" : "-x", flag.words);
    text += '\n';
  }
  return text;
}

std::string fish_script() {
  return fmt::format(
      R"sh(complete -c opweave -n 'test (count (commandline -opc)) = 1' -a '{}'
complete -c opweave -n '__fish_seen_subcommand_from doctor' -f
complete -c opweave -n '__fish_seen_subcommand_from completion' -f -a 'bash zsh fish'
complete -c opweave -n '__fish_seen_subcommand_from link-graphviz' -f -a '(__fish_complete_directories)'
{}{})sh",
      kCommands, fish_branch(bench_flags(), "__fish_seen_subcommand_from bench"),
      fish_branch(command_flags(), "not __fish_seen_subcommand_from doctor completion link-graphviz bench"));
}

}  // namespace

void run_completion(std::span<const std::string> arguments) {
  const std::string shell = arguments.size() == 1 ? arguments[0] : "";
  if (shell == "bash") return print(bash_script());
  if (shell == "zsh") return print(zsh_script());
  if (shell == "fish") return print(fish_script());
  throw UsageError("completion takes the name of a shell: bash, zsh or fish");
}

}  // namespace opweave
