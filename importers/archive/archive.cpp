#include "importers/archive/archive.h"

#include <zip.h>

#include <memory>
#include <vector>

#include "core/error.h"
#include "importers/archive/copy_source.h"
#include "importers/input/decompress.h"
#include "importers/refusals.h"
#include "importers/text/strings.h"

namespace opweave {
namespace {

using Archive = std::unique_ptr<zip_t, void (*)(zip_t*)>;

bool is_exported_program(std::string_view entry) {
  const bool in_models = entry.starts_with("models/") || entry.find("/models/") != std::string_view::npos;
  return (in_models && entry.ends_with(".json")) || entry.ends_with("serialized_exported_program.json");
}

bool is_network_text(std::string_view entry) {
  return entry.ends_with(".nntxt") || entry.ends_with(".prototxt");
}

// Null if the source is no archive.
Archive open_source(zip_source_t* source) {
  Archive archive(zip_open_from_source(source, ZIP_RDONLY, nullptr), zip_discard);
  if (!archive) zip_source_free(source);
  return archive;
}

Archive open_archive(std::string_view bytes, const std::string& name) {
  if (Archive archive = open_source(zip_source_buffer_create(bytes.data(), bytes.size(), 0, nullptr)))
    return archive;
  throw InputError(name + ": byte " + std::to_string(bytes.size()) +
                   ": the zip archive has no valid directory at its end; is the file cut off?");
}

void append_entry(zip_t* archive, const zip_stat_t& entry, std::size_t archive_bytes, ArchivedGraph& graph) {
  check_expansion(entry.size, archive_bytes, graph.name);
  check_expansion(graph.content.view().size() + entry.size, archive_bytes, graph.name);
  const std::unique_ptr<zip_file_t, int (*)(zip_file_t*)> file(zip_fopen_index(archive, entry.index, 0),
                                                               zip_fclose);
  char past_end = 0;  // Reading past the end verifies the checksum.
  if (!file ||
      zip_fread(file.get(), graph.content.room(entry.size + 1), entry.size) !=
          static_cast<zip_int64_t>(entry.size) ||
      zip_fread(file.get(), &past_end, 1) != 0)
    throw InputError(graph.name + ": cannot be unpacked: " +
                     (file ? zip_file_strerror(file.get()) : zip_strerror(archive)) +
                     "; copy or export it again");
  graph.content.extend(entry.size);
}

}  // namespace

void fetch_graph_in_archive(FileCopy& file) {
  CopySource source(file);
  const Archive archive = open_source(source.create());
  std::vector<char> piece(1 << 16);
  for (zip_int64_t i = 0; archive && i < zip_get_num_entries(archive.get(), 0); ++i) {
    const char* name = zip_get_name(archive.get(), i, 0);
    if (name == nullptr || !(is_network_text(name) || is_exported_program(name))) continue;
    const std::unique_ptr<zip_file_t, int (*)(zip_file_t*)> entry(
        zip_fopen_index(archive.get(), i, ZIP_FL_COMPRESSED), zip_fclose);
    while (entry && zip_fread(entry.get(), piece.data(), piece.size()) > 0) continue;
  }
  source.rethrow();
}

std::optional<ArchivedGraph> graph_in_archive(std::string_view bytes, const std::string& name) {
  if (!starts_archive(bytes)) return std::nullopt;
  const Archive archive = open_archive(bytes, name);
  ArchiveRefusal refusal = archive_refusal("");
  std::optional<ArchivedGraph> graph;
  for (zip_int64_t i = 0; i < zip_get_num_entries(archive.get(), 0); ++i) {
    zip_stat_t entry;
    if (zip_stat_index(archive.get(), i, 0, &entry) != 0 || entry.name == nullptr) continue;
    if (const ArchiveRefusal own = archive_refusal(entry.name); own.rank < refusal.rank) refusal = own;
    if (!is_network_text(entry.name) && (graph || !is_exported_program(entry.name))) continue;
    // nnabla merges all the texts of an archive, which is what joining them does.
    if (graph) {
      *graph->content.room(1) = '\n';
      graph->content.extend(1);
    }
    if (!graph) graph.emplace().name = name;
    graph->name += (graph->name == name ? "/" : "+") + repair_utf8(entry.name);
    append_entry(archive.get(), entry, bytes.size(), *graph);
    if (!is_network_text(entry.name)) break;
  }
  if (graph) return graph;
  throw InputError(name + ": byte 0: " + std::string(refusal.message));
}

}  // namespace opweave
