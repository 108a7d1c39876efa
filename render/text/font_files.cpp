#include "render/text/font_files.h"

#include <fontconfig/fontconfig.h>

#include <algorithm>
#include <deque>

#include "core/platform/library.h"
#include "core/style/rich_text.h"
#include "render/output/markup.h"

namespace opweave {

// The build writes these; see cmake/embed.cmake.
namespace embedded {
extern const std::string_view kSansRegular, kSansBold, kSansItalic, kSansBoldItalic, kMonoRegular;
}  // namespace embedded

bool is_bundled(const Font& font) {
  // These name a kind of font, or one whose widths Liberation has.
  constexpr std::array<std::string_view, 5> kSans{"arial", "helvetica", "liberation sans", "sans",
                                                  "sans-serif"},
      kMono{"courier", "courier new", "liberation mono", "mono", "monospace"};
  const std::string family = lowered(font.family);
  return std::ranges::count(kSans, family) > 0 ||
         (std::ranges::count(kMono, family) > 0 && !font.bold && !font.italic);
}

FaceFile bundled_face(const Font& font) {
  if (generic_family(font.family) == GenericFamily::kMonospace)
    return {"LiberationMono-Regular.ttf", 0, embedded::kMonoRegular};
  if (font.bold && font.italic) return {"LiberationSans-BoldItalic.ttf", 0, embedded::kSansBoldItalic};
  if (font.bold) return {"LiberationSans-Bold.ttf", 0, embedded::kSansBold};
  if (font.italic) return {"LiberationSans-Italic.ttf", 0, embedded::kSansItalic};
  return {"LiberationSans-Regular.ttf", 0, embedded::kSansRegular};
}

hb_blob_t* blob_of(const FaceFile& file) {
  if (file.bytes.empty()) return hb_blob_create_from_file(file.path.c_str());
  return hb_blob_create(file.bytes.data(), file.bytes.size(), HB_MEMORY_MODE_READONLY, nullptr, nullptr);
}

struct SystemFonts::State {
  struct Request {
    Font font;
    FcPattern* pattern = nullptr;
    FcFontSet* sorted = nullptr;
  };

  State() = default;
  State(const State&) = delete;
  State& operator=(const State&) = delete;
  ~State() {
    for (const Request& request : requests) {
      if (request.sorted != nullptr) FcFontSetDestroy(request.sorted);
      FcPatternDestroy(request.pattern);
    }
    if (config != nullptr) FcConfigDestroy(config);
  }

  // Where fontconfig has no settings, its own ways to start would complain on standard error.
  [[nodiscard]] FcConfig* load_config() const {
    FcConfig* const loaded = library ? FcConfigCreate() : nullptr;
    if (loaded != nullptr && FcConfigParseAndLoad(loaded, nullptr, FcFalse)) FcConfigBuildFonts(loaded);
    return loaded;
  }

  Request& request_for(const Font& font) {
    if (const auto known = std::ranges::find(requests, font, &Request::font); known != requests.end())
      return *known;
    FcPattern* pattern = FcPatternCreate();
    FcPatternAddString(pattern, FC_FAMILY, reinterpret_cast<const FcChar8*>(font.family.c_str()));
    FcPatternAddInteger(pattern, FC_WEIGHT, font.bold ? FC_WEIGHT_BOLD : FC_WEIGHT_REGULAR);
    FcPatternAddInteger(pattern, FC_SLANT, font.italic ? FC_SLANT_ITALIC : FC_SLANT_ROMAN);
    FcConfigSubstitute(config, pattern, FcMatchPattern);
    FcDefaultSubstitute(pattern);
    return requests.emplace_back(Request{font, pattern});
  }

  [[nodiscard]] std::optional<FaceFile> file_of(const FcPattern* match) const {
    FcChar8* path = nullptr;
    int index = 0;
    if (FcPatternGetString(match, FC_FILE, 0, &path) != FcResultMatch) return std::nullopt;
    FcPatternGetInteger(match, FC_INDEX, 0, &index);
    return FaceFile{reinterpret_cast<const char*>(path), index};
  }

  const SharedLibrary library{SharedLibrary::Name::kFontconfig};
  OPWEAVE_LOADED(FcCharSetHasChar);
  OPWEAVE_LOADED(FcConfigBuildFonts);
  OPWEAVE_LOADED(FcConfigCreate);
  OPWEAVE_LOADED(FcConfigDestroy);
  OPWEAVE_LOADED(FcConfigParseAndLoad);
  OPWEAVE_LOADED(FcConfigSubstitute);
  OPWEAVE_LOADED(FcDefaultSubstitute);
  OPWEAVE_LOADED(FcFontMatch);
  OPWEAVE_LOADED(FcFontSetDestroy);
  OPWEAVE_LOADED(FcFontSort);
  OPWEAVE_LOADED(FcPatternAddInteger);
  OPWEAVE_LOADED(FcPatternAddString);
  OPWEAVE_LOADED(FcPatternCreate);
  OPWEAVE_LOADED(FcPatternDestroy);
  OPWEAVE_LOADED(FcPatternGetBool);
  OPWEAVE_LOADED(FcPatternGetCharSet);
  OPWEAVE_LOADED(FcPatternGetInteger);
  OPWEAVE_LOADED(FcPatternGetString);
  FcConfig* const config = load_config();
  std::deque<Request> requests;
};

SystemFonts::SystemFonts() = default;
SystemFonts::~SystemFonts() = default;

// Null without fontconfig.
SystemFonts::State* SystemFonts::state() {
  if (!state_) state_ = std::make_unique<State>();
  return state_->config == nullptr ? nullptr : state_.get();
}

std::optional<FaceFile> SystemFonts::best_match(const Font& font) {
  State* const fc = state();
  FcResult result{};
  FcPattern* match =
      fc == nullptr ? nullptr : fc->FcFontMatch(fc->config, fc->request_for(font).pattern, &result);
  if (match == nullptr) return std::nullopt;
  std::optional<FaceFile> file = fc->file_of(match);
  fc->FcPatternDestroy(match);
  return file;
}

std::vector<FaceFile> SystemFonts::having(const Font& font, std::uint32_t character) {
  State* const fc = state();
  if (fc == nullptr) return {};
  State::Request& request = fc->request_for(font);
  if (FcResult result{}; request.sorted == nullptr)
    request.sorted = fc->FcFontSort(fc->config, request.pattern, FcFalse, nullptr, &result);
  std::vector<FaceFile> files;
  // A few, in case the first is of a kind that cannot be read.
  constexpr std::size_t kMost = 8;
  for (int i = 0; request.sorted != nullptr && i < request.sorted->nfont && files.size() < kMost; ++i) {
    const FcPattern* candidate = request.sorted->fonts[i];
    FcCharSet* characters = nullptr;
    FcBool colored = FcFalse;
    fc->FcPatternGetBool(candidate, FC_COLOR, 0, &colored);
    if (colored || fc->FcPatternGetCharSet(candidate, FC_CHARSET, 0, &characters) != FcResultMatch ||
        !fc->FcCharSetHasChar(characters, character))
      continue;
    if (std::optional<FaceFile> file = fc->file_of(candidate)) files.push_back(std::move(*file));
  }
  return files;
}

}  // namespace opweave
