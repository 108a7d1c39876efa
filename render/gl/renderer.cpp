#include "render/gl/renderer.h"

#include <array>
#include <cstddef>
#include <string>

#include "core/error.h"
#include "render/gl/gl.h"

namespace opweave {
namespace {

constexpr const char* kVertexShader = R"(layout(location = 0) in vec2 position;
layout(location = 1) in vec3 a_in;
layout(location = 2) in vec4 color_in;
layout(location = 3) in vec4 shape_in;
layout(location = 4) in vec4 border_in;
uniform vec2 size;
LINEAR out vec3 a;
UNIFORM out vec4 color, shape, border;
void main() {
  a = a_in;
  color = vec4(color_in.rgb * color_in.a, color_in.a);
  border = vec4(border_in.rgb * border_in.a, border_in.a);
  shape = shape_in;
  gl_Position = vec4(2.0 * position.x / size.x - 1.0, 1.0 - 2.0 * position.y / size.y, 0.0, 1.0);
})";

constexpr const char* kFragmentHead = R"(LINEAR in vec3 a;
UNIFORM in vec4 color, shape, border;
uniform sampler2D image;
out vec4 pixel;
void main() {
)";

enum Kind : std::uint8_t { kFlat, kSoft, kBox, kGlyph, kImage, kKindCount };

constexpr std::array<const char*, kKindCount> kFragmentBodies{
    "pixel = color; }", "pixel = color * clamp(min(a.x, min(a.y, a.z)) + 0.5, 0.0, 1.0); }",
    R"(vec2 corner = abs(a.xy) - shape.xy + shape.z;
  float outside = length(max(corner, 0.0)) + min(max(corner.x, corner.y), 0.0) - shape.z;
  if (shape.z < 0.0) {
    vec2 unit = (abs(a.xy) + 0.001) / shape.xy;
    float reach = length(unit);
    outside = reach * (reach - 1.0) / length(unit / shape.xy);
  }
  vec4 line = border * clamp(shape.w + 0.5 - abs(outside), 0.0, 1.0);
  pixel = line + color * (clamp(0.5 - outside, 0.0, 1.0) * (1.0 - line.a)); })",
    // Thin strokes are darkened a little, since blending in sRGB makes small text pale.
    "float ink = texture(image, a.xy).r; pixel = color * (ink * (1.3 - 0.3 * ink)); }",
    // The bias chooses a sharper level of an image that has several.
    "pixel = texture(image, a.xy, -0.3); }"};

// Quads a draw call, so that 16-bit indices suffice.
constexpr std::size_t kBatch = 16384;

GLuint link_program(const std::string& fragment) {
  const GLuint program = glCreateProgram();
  for (const auto& [type, source] : {std::pair<GLenum, const char*>{GL_VERTEX_SHADER, kVertexShader},
                                     {GL_FRAGMENT_SHADER, fragment.c_str()}}) {
    const GLuint shader = glCreateShader(type);
    const std::array parts{kShaderVersion, kShaderPrelude, source};
    glShaderSource(shader, parts.size(), parts.data(), nullptr);
    glCompileShader(shader);
    glAttachShader(program, shader);
    glDeleteShader(shader);
  }
  glLinkProgram(program);
  GLint linked = 0;
  glGetProgramiv(program, GL_LINK_STATUS, &linked);
  if (linked != 0) return program;
  std::array<char, 1024> log{};
  glGetProgramInfoLog(program, log.size(), nullptr, log.data());
  glDeleteProgram(program);
  throw MachineError(std::string("OpenGL refused a shader: ") + log.data());
}

void attribute(GLuint location, GLint count, GLenum type, std::size_t stride, std::size_t offset) {
  glEnableVertexAttribArray(location);
  // NOLINTNEXTLINE(performance-no-int-to-ptr): OpenGL takes offsets as pointers.
  glVertexAttribPointer(location, count, type, type == GL_UNSIGNED_BYTE, static_cast<GLsizei>(stride),
                        reinterpret_cast<const void*>(offset));
}

}  // namespace

Texture::Texture() {
  glGenTextures(1, &id_);
  glBindTexture(GL_TEXTURE_2D, id_);
  for (const GLenum filter : {GL_TEXTURE_MIN_FILTER, GL_TEXTURE_MAG_FILTER})
    glTexParameteri(GL_TEXTURE_2D, filter, GL_LINEAR);
  for (const GLenum wrap : {GL_TEXTURE_WRAP_S, GL_TEXTURE_WRAP_T})
    glTexParameteri(GL_TEXTURE_2D, wrap, GL_CLAMP_TO_EDGE);
}

Texture::~Texture() { glDeleteTextures(1, &id_); }

void Texture::upload(const Backdrop& image) {
  glBindTexture(GL_TEXTURE_2D, id_);
  if (image.width == width_ && image.height == height_)
    glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, width_, height_, GL_RGBA, GL_UNSIGNED_BYTE, image.pixels.data());
  else
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, image.width, image.height, 0, GL_RGBA, GL_UNSIGNED_BYTE,
                 image.pixels.data());
  for (const GLenum filter : {GL_TEXTURE_MIN_FILTER, GL_TEXTURE_MAG_FILTER})
    glTexParameteri(GL_TEXTURE_2D, filter, GL_NEAREST);
  width_ = image.width;
  height_ = image.height;
}

void Texture::upload(const Overview& levels) {
  glBindTexture(GL_TEXTURE_2D, id_);
  for (GLint level = 0; level < levels.size(); ++level)
    glTexImage2D(GL_TEXTURE_2D, level, GL_RGBA8, levels[level].width, levels[level].height, 0, GL_RGBA,
                 GL_UNSIGNED_BYTE, levels[level].pixels.data());
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAX_LEVEL, static_cast<GLint>(levels.size()) - 1);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR_MIPMAP_LINEAR);
  width_ = height_ = 0;
}

struct Renderer::State {
  std::array<GLuint, kKindCount> programs{};  // Each is linked by its first use.
  std::array<GLuint, 2> arrays{};             // For Vertex and for BoxVertex.
  std::array<GLuint, 2> buffers{};            // Vertices and indices.
  Texture glyphs;
  bool has_glyphs = false;
  int width = 0, height = 0;

  template <class AnyVertex>
  void draw(Kind kind, std::span<const AnyVertex> vertices) {
    if (vertices.empty()) return;
    GLuint& program = programs[kind];
    if (program == 0) program = link_program(std::string(kFragmentHead) + kFragmentBodies[kind]);
    glUseProgram(program);
    glUniform2f(glGetUniformLocation(program, "size"), static_cast<float>(width), static_cast<float>(height));
    glBindVertexArray(arrays[kind == kBox ? 1 : 0]);
    glBindBuffer(GL_ARRAY_BUFFER, buffers[0]);
    for (std::size_t first = 0; first < vertices.size(); first += 4 * kBatch) {
      const auto batch = vertices.subspan(first, std::min(4 * kBatch, vertices.size() - first));
      glBufferData(GL_ARRAY_BUFFER, static_cast<GLsizeiptr>(batch.size_bytes()), batch.data(),
                   GL_STREAM_DRAW);
      glDrawElements(GL_TRIANGLES, static_cast<GLsizei>(batch.size() / 4 * 6), GL_UNSIGNED_SHORT, nullptr);
    }
  }

  void upload_glyphs(GlyphAtlas& atlas) {
    glBindTexture(GL_TEXTURE_2D, glyphs.id());
    const auto [from, to] = atlas.take_changed_rows();
    if (from >= to) return;
    if (!has_glyphs)
      glTexImage2D(GL_TEXTURE_2D, 0, GL_R8, GlyphAtlas::kSide, GlyphAtlas::kSide, 0, GL_RED, GL_UNSIGNED_BYTE,
                   nullptr);
    has_glyphs = true;
    glTexSubImage2D(GL_TEXTURE_2D, 0, 0, from, GlyphAtlas::kSide, to - from, GL_RED, GL_UNSIGNED_BYTE,
                    &atlas.coverage()[static_cast<std::size_t>(from) * GlyphAtlas::kSide]);
  }
};

Renderer::Renderer() : state_(std::make_unique<State>()) {
  std::vector<std::uint16_t> indices;
  for (std::size_t quad = 0; quad < kBatch; ++quad)
    for (const std::size_t corner : {0, 1, 2, 2, 1, 3})
      indices.push_back(static_cast<std::uint16_t>(4 * quad + corner));
  glGenVertexArrays(2, state_->arrays.data());
  glGenBuffers(2, state_->buffers.data());
  glBindBuffer(GL_ARRAY_BUFFER, state_->buffers[0]);

  glBindVertexArray(state_->arrays[0]);
  glBindBuffer(GL_ELEMENT_ARRAY_BUFFER, state_->buffers[1]);
  glBufferData(GL_ELEMENT_ARRAY_BUFFER, static_cast<GLsizeiptr>(2 * indices.size()), indices.data(),
               GL_STATIC_DRAW);
  attribute(0, 2, GL_FLOAT, sizeof(Vertex), offsetof(Vertex, x));
  attribute(1, 3, GL_FLOAT, sizeof(Vertex), offsetof(Vertex, a));
  attribute(2, 4, GL_UNSIGNED_BYTE, sizeof(Vertex), offsetof(Vertex, color));

  glBindVertexArray(state_->arrays[1]);
  glBindBuffer(GL_ELEMENT_ARRAY_BUFFER, state_->buffers[1]);
  attribute(0, 2, GL_FLOAT, sizeof(BoxVertex), offsetof(BoxVertex, x));
  attribute(1, 2, GL_FLOAT, sizeof(BoxVertex), offsetof(BoxVertex, local));
  attribute(2, 4, GL_UNSIGNED_BYTE, sizeof(BoxVertex), offsetof(BoxVertex, fill));
  attribute(3, 4, GL_FLOAT, sizeof(BoxVertex), offsetof(BoxVertex, shape));
  attribute(4, 4, GL_UNSIGNED_BYTE, sizeof(BoxVertex), offsetof(BoxVertex, border));
}

Renderer::~Renderer() {
  for (const GLuint program : state_->programs) glDeleteProgram(program);
  glDeleteVertexArrays(2, state_->arrays.data());
  glDeleteBuffers(2, state_->buffers.data());
}

void Renderer::begin(const DrawList& list) {
  state_->width = static_cast<int>(std::lround(list.clip().width()));
  state_->height = static_cast<int>(std::lround(list.clip().height()));
  glViewport(0, 0, state_->width, state_->height);
  glDisable(GL_SCISSOR_TEST);
  glEnable(GL_BLEND);
  glBlendFunc(GL_ONE, GL_ONE_MINUS_SRC_ALPHA);
}

void Renderer::clear(Color color) {
  glClearColor(static_cast<float>(color.r) / 255, static_cast<float>(color.g) / 255,
               static_cast<float>(color.b) / 255, 1);
  glClear(GL_COLOR_BUFFER_BIT);
}

void Renderer::draw_image(const Texture& texture, const Rect& area_px) {
  std::vector<Vertex> quad;
  for (const double y : {area_px.low.y, area_px.high.y}) {
    for (const double x : {area_px.low.x, area_px.high.x}) {
      const Vec at{std::clamp<double>(x, 0, state_->width), std::clamp<double>(y, 0, state_->height)};
      quad.push_back({static_cast<float>(at.x),
                      static_cast<float>(at.y),
                      {static_cast<float>((at.x - area_px.low.x) / area_px.width()),
                       static_cast<float>((at.y - area_px.low.y) / area_px.height()), 0},
                      Color{}});
    }
  }
  glBindTexture(GL_TEXTURE_2D, texture.id());
  glDisable(GL_BLEND);
  state_->draw<Vertex>(kImage, quad);
  glEnable(GL_BLEND);
}

void Renderer::draw(const DrawList& list) {
  state_->upload_glyphs(list.atlas());
  for (const DrawLayer& layer : list.layers()) {
    state_->draw<Vertex>(kFlat, layer.fills);
    state_->draw<BoxVertex>(kBox, layer.boxes);
    state_->draw<Vertex>(kSoft, layer.lines);
    state_->draw<Vertex>(kGlyph, layer.glyphs);
  }
}

void Renderer::finish() { glFinish(); }

void Renderer::read(std::uint8_t* rgb, std::size_t stride) {
  constexpr int kRows = 64;
  const std::size_t width = state_->width;
  std::vector<Color> rows(width * kRows);
  for (int bottom = 0; bottom < state_->height; bottom += kRows) {
    const int count = std::min(kRows, state_->height - bottom);
    glReadPixels(0, bottom, state_->width, count, GL_RGBA, GL_UNSIGNED_BYTE, rows.data());
    for (int y = 0; y < count; ++y) {
      std::uint8_t* to = rgb + 3 * stride * (state_->height - 1 - bottom - y);
      for (const Color pixel : std::span(rows).subspan(y * width, width)) {
        *to++ = pixel.r;
        *to++ = pixel.g;
        *to++ = pixel.b;
      }
    }
  }
  if (glGetError() == GL_OUT_OF_MEMORY) throw MachineError("OpenGL ran out of memory; try a smaller --size");
}

}  // namespace opweave
