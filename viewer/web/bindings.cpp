// All that the WebAssembly module exports. engine.ts declares the same.
#include <emscripten/bind.h>

#include "engine/exchange.h"
#include "engine/web_page.h"
#include "viewer/web/page_viewer.h"

namespace opweave {
namespace {

// Returns bytes, or a text if it fails.
val lay_out_for_page(const std::string& request, const val& report) {
  LayoutOptions here;
  here.progress = [&](std::string_view step, double fraction) { report(std::string(step), fraction); };
  return or_problem([&] { return to_bytes(answer_layout_request(request, here)); });
}

void use_painter(const val& painter) {
  set_text_painter(
      {[painter](std::string_view text) { return painter.call<double>("widthEm", std::string(text)); },
       [painter](std::string_view text, double size_px) {
         const val painted = painter.call<val>("paint", std::string(text), size_px);
         return GlyphBitmap{painted["left"].as<int>(), painted["top"].as<int>(), painted["width"].as<int>(),
                            painted["height"].as<int>(),
                            emscripten::convertJSArrayToNumberVector<std::uint8_t>(painted["coverage"])};
       }});
}

}  // namespace

EMSCRIPTEN_BINDINGS(opweave) {
  emscripten::function("layOut", lay_out_for_page);
  emscripten::function("usePainter", use_painter);
  emscripten::function("setEmptyPage", set_empty_page);
  emscripten::class_<PageViewer>("Viewer")
      .constructor<val>()
      .function("start", &PageViewer::start)
      .function("update", &PageViewer::update)
      .function("draw", &PageViewer::draw)
      .function("loadUnseen", &PageViewer::load_unseen)
      .function("useFiles", &PageViewer::use_files)
      .function("setDark", &PageViewer::set_dark)
      .function("reload", &PageViewer::reload)
      .function("warn", &PageViewer::warn)
      .function("move", &PageViewer::move)
      .function("button", &PageViewer::button)
      .function("scroll", &PageViewer::scroll)
      .function("key", &PageViewer::key)
      .function("character", &PageViewer::character)
      .function("paste", &PageViewer::paste)
      .function("pinch", &PageViewer::pinch)
      .function("report", &PageViewer::report)
      .function("answer", &PageViewer::answer)
      .function("status", &PageViewer::status)
      .function("state", &PageViewer::state)
      .function("bookmark", &PageViewer::bookmark)
      .function("restore", &PageViewer::restore)
      .function("countMatches", &PageViewer::count_matches)
      .function("locate", &PageViewer::locate)
      .function("write", &PageViewer::write)
      .function("select", &PageViewer::select);
}

}  // namespace opweave
