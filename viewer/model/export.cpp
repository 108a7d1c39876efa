#include "viewer/model/export.h"

#include "core/output_file.h"
#include "core/style/rich_text.h"
#include "render/output/png.h"
#include "render/output/vector.h"

namespace opweave {

void export_document(const Document& document, const ExportRequest& request, const Progress& progress) {
  const std::string extension = lowered(request.path.substr(request.path.rfind('.') + 1));
  if (extension != "png" && extension != "svg" && extension != "pdf" && extension != "opw")
    throw UsageError(request.path + ": the name must end in .png, .svg, .pdf or .opw");
  ImageOptions options;
  if (!request.whole) options.view = request.camera;
  options.emphasis = &request.emphasis;
  options.legend = request.legend;
  options.progress = progress;
  OutputFile file(request.path);
  const Sink sink = [&](std::string_view bytes) { file.write(bytes); };
  Fonts fonts;
  progress("write", 0);
  if (extension == "png") write_png(render_image(*document.scene, fonts, options), sink);
  if (extension == "svg") write_svg(*document.scene, fonts, options, sink);
  if (extension == "pdf") write_pdf(*document.scene, fonts, options, sink);
  if (extension == "opw")
    write_opw({document.graph(), document.styled.size, *document.layout, styles_of(document),
               &document.data(), SavedView{request.camera.centre, request.camera.zoom(), request.selected}},
              sink);
  file.commit();
}

}  // namespace opweave
