#include "engine/web_page.h"

#include <filesystem>
#include <utility>

#include "core/error.h"
#include "core/json_writer.h"
#include "engine/options.h"
#include "engine/stored.h"

namespace opweave {
namespace embedded {
extern const std::string_view kEmptyPage;
}
namespace {

std::string& handed_over() {
  static std::string html;
  return html;
}

std::string base64(std::string_view bytes) {
  constexpr std::string_view kDigits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string text;
  for (std::size_t at = 0; at < bytes.size(); at += 3) {
    const std::size_t count = std::min<std::size_t>(bytes.size() - at, 3);
    std::uint32_t bits = 0;
    for (std::size_t i = 0; i < count; ++i) bits |= static_cast<unsigned char>(bytes[at + i]) << (16 - 8 * i);
    for (std::size_t i = 0; i < 4; ++i) text += i <= count ? kDigits[(bits >> (18 - 6 * i)) & 63] : '=';
  }
  return text;
}

// viewer/web/setup.ts reads this.
std::string setup_of(const std::string& name, bool is_served, const std::vector<Setting>& options) {
  std::string text;
  JsonWriter json([&](std::string_view piece) { text += piece; }, 0);
  json.begin_object().field("name", name).field("served", is_served).key("options").begin_array();
  for (const auto& [flag, value] : options) json.begin_array().value(flag).value(value).end_array();
  json.end_array().end_object();
  return text;
}

// All that comes from a user is in base 64, so none of it can end its element.
void write_with(std::string_view setup, std::string_view graph, const Sink& sink) {
  const std::string_view page = empty_page();
  const std::size_t end = page.rfind("</head>");
  sink(page.substr(0, end));
  for (const auto& [id, bytes] : {std::pair{"setup", setup}, {"graph", graph}})
    sink(std::string("<script type=\"application/octet-stream\" id=\"") + id + "\">" + base64(bytes) +
         "</script>");
  sink(page.substr(end));
}

}  // namespace

std::string_view empty_page() {
  if (!handed_over().empty()) return handed_over();
  if (embedded::kEmptyPage.empty())
    throw MachineError(
        "this build has no browser viewer; install the portable wheel, or in a checkout run ./dev web and "
        "build again");
  return embedded::kEmptyPage;
}

void set_empty_page(std::string html) { handed_over() = std::move(html); }

void write_page_graph(const WriteJob& job, const Sink& sink) {
  const auto save = [&](const Document& document) {
    save_document(document, {.folded = job.picture.drawn_only, .weights = true},
                  job.saved_view ? job.saved_view : document.saved_view, {}, sink);
  };
  Recipe recipe = job.document.recipe;
  if (std::exchange(recipe.prefers_overview, true) || job.keeps_view || job.saved_view ||
      job.picture.drawn_only || job.document.source->comparison || !starts_as_overview(recipe, job.document))
    return save(job.document);
  save(make_document(std::move(recipe), job.context, {.last = &job.document, .redo = Redo::kStructure}));
}

void write_page(const WriteJob& job, const Sink& sink) {
  std::string graph;
  write_page_graph(job, [&](std::string_view piece) { graph += piece; });
  const std::string& path = job.document.recipe.input.path;
  std::vector<Setting> options;
  if (!job.picture.legend) options.push_back({"--no-legend", ""});
  write_with(setup_of(path == "-" ? "" : std::filesystem::path(path).filename(), false, options), graph,
             sink);
}

void write_served_page(const Recipe& recipe, const Sink& sink) {
  std::vector<Setting> options = recipe.given;
  std::erase_if(options, [](const Setting& given) { return find_option(given.key)->has(Option::kOfHost); });
  write_with(setup_of(recipe.input.path, true, options), {}, sink);
}

}  // namespace opweave
