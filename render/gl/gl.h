// OpenGL 3.3, or in a browser WebGL 2, and what their shading languages differ in.
#pragma once

#ifdef __EMSCRIPTEN__
#include <GLES3/gl3.h>
#else
#include <epoxy/gl.h>
#endif

namespace opweave {

// Every shader begins with the version and the prelude. Nothing is drawn in perspective, and a quad's corners
// agree on all that is UNIFORM, so the qualifiers only save work. WebGL lacks one, and emulates the other
// slowly.
#ifdef __EMSCRIPTEN__
inline constexpr const char* kShaderVersion = "#version 300 es";
inline constexpr const char* kShaderPrelude = "\nprecision highp float;\n#define LINEAR\n#define UNIFORM\n";
#else
inline constexpr const char* kShaderVersion = "#version 330 core";
inline constexpr const char* kShaderPrelude = "\n#define LINEAR noperspective\n#define UNIFORM flat\n";
#endif

}  // namespace opweave
