#include "viewer/desktop/window.h"

#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>
#include <backends/imgui_impl_glfw.h>
#include <backends/imgui_impl_opengl3.h>
#include <imgui.h>

#include <cstdlib>
#include <utility>

#include "core/error.h"
#include "core/query/fields.h"

namespace opweave {
namespace {

[[noreturn]] void fail(const std::string& problem) {
  const char* reason = nullptr;
  glfwGetError(&reason);
  const std::string message =
      problem + (reason == nullptr ? "" : std::string(" (") + reason + ")") +
      "; draw to a file with --render out.png, or use --save out.opw and open that on a desktop";
  glfwTerminate();
  throw MachineError(message);
}

Window& owner(GLFWwindow* window) { return *static_cast<Window*>(glfwGetWindowUserPointer(window)); }

}  // namespace

Window::Window(int width, int height) {
  if (glfwInit() == GLFW_FALSE) fail("no display to open the viewer on");
  if (width == 0) {
    GLFWmonitor* monitor = glfwGetPrimaryMonitor();
    const GLFWvidmode* screen = monitor == nullptr ? nullptr : glfwGetVideoMode(monitor);
    width = screen == nullptr ? 1400 : screen->width * 5 / 6;
    height = screen == nullptr ? 850 : screen->height * 5 / 6;
  }
  glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, 3);
  glfwWindowHint(GLFW_CONTEXT_VERSION_MINOR, 3);
  glfwWindowHint(GLFW_OPENGL_PROFILE, GLFW_OPENGL_CORE_PROFILE);
  glfwWindowHint(GLFW_DEPTH_BITS, 0);
  glfwWindowHint(GLFW_STENCIL_BITS, 0);
  glfwWindowHintString(GLFW_X11_CLASS_NAME, "opweave");
  window_ = glfwCreateWindow(width, height, "opweave", nullptr, nullptr);
  if (window_ == nullptr) fail("the display has no OpenGL 3.3");
  glfwSetWindowSizeLimits(window_, 480, 320, GLFW_DONT_CARE, GLFW_DONT_CARE);
  glfwMakeContextCurrent(window_);
  glfwSwapInterval(1);
  listen();

  ImGui::CreateContext();
  ImGuiIO& io = ImGui::GetIO();
  io.IniFilename = nullptr;
  // A blinking cursor would keep an idle window drawing.
  io.ConfigInputTextCursorBlink = false;
  ImGui_ImplGlfw_InitForOpenGL(window_, false);
  ImGui_ImplOpenGL3_Init("#version 330 core");
}

Window::~Window() {
  ImGui_ImplOpenGL3_Shutdown();
  ImGui_ImplGlfw_Shutdown();
  ImGui::DestroyContext();
  glfwTerminate();
}

void Window::listen() {
  using Kind = Event::Kind;
  glfwSetWindowUserPointer(window_, this);
  glfwSetCursorPosCallback(window_, [](GLFWwindow* w, double x, double y) {
    owner(w).events_.push_back({.amount = {x, y}});
  });
  glfwSetCursorEnterCallback(window_, [](GLFWwindow* w, int entered) {
    Vec at{-1e6, -1e6};
    if (entered != 0 || owner(w).buttons_ != 0) glfwGetCursorPos(w, &at.x, &at.y);
    owner(w).events_.push_back({.amount = at});
  });
  glfwSetMouseButtonCallback(window_, [](GLFWwindow* w, int button, int action, int) {
    owner(w).events_.push_back({Kind::kButton, button, 0, action});
  });
  glfwSetScrollCallback(window_, [](GLFWwindow* w, double x, double y) {
    owner(w).events_.push_back({.kind = Kind::kScroll, .amount = {x, y}});
  });
  glfwSetKeyCallback(window_, [](GLFWwindow* w, int key, int scancode, int action, int modifiers) {
    owner(w).events_.push_back({Kind::kKey, key, scancode, action, modifiers});
  });
  glfwSetCharCallback(window_, [](GLFWwindow* w, unsigned code) {
    owner(w).events_.push_back({Kind::kCharacter, static_cast<int>(code)});
  });
  glfwSetDropCallback(window_, [](GLFWwindow* w, int count, const char** paths) {
    owner(w).dropped_.assign(paths, paths + count);
    owner(w).damaged_ = true;
  });
  glfwSetWindowRefreshCallback(window_, [](GLFWwindow* w) { owner(w).damaged_ = true; });
  glfwSetWindowCloseCallback(window_, [](GLFWwindow* w) { owner(w).damaged_ = true; });
  glfwSetFramebufferSizeCallback(window_, [](GLFWwindow* w, int, int) { owner(w).damaged_ = true; });
  glfwSetWindowContentScaleCallback(window_, [](GLFWwindow* w, float, float) { owner(w).damaged_ = true; });
}

bool Window::wait(double seconds) {
  if (seconds > 0 && events_.empty() && !damaged_)
    glfwWaitEventsTimeout(seconds);
  else
    glfwPollEvents();
  return damaged_ || !events_.empty();
}

void Window::wake() { glfwPostEmptyEvent(); }

double Window::now() { return glfwGetTime(); }

void Window::deliver(const Event& event, FrameInput& input) {
  switch (event.kind) {
    case Event::Kind::kMove:
      pointer_ = event.amount;
      break;
    case Event::Kind::kButton:
      buttons_ = (buttons_ & ~(1U << event.code)) | (event.action == GLFW_PRESS ? 1U << event.code : 0);
      break;
    case Event::Kind::kScroll:
      ImGui_ImplGlfw_ScrollCallback(window_, event.amount.x, event.amount.y);
      break;
    case Event::Kind::kKey:
      ImGui_ImplGlfw_KeyCallback(window_, event.code, event.scancode, event.action, event.modifiers);
      if (event.action != GLFW_RELEASE) input.keys.push_back({event.code, event.modifiers});
      break;
    case Event::Kind::kCharacter:
      ImGui_ImplGlfw_CharCallback(window_, event.code);
      input.characters.push_back(event.code);
  }
}

FrameInput Window::begin_frame() {
  FrameInput input;
  input.dropped = std::exchange(dropped_, {});
  damaged_ = false;
  // ImGui sees only the state at each frame, so a click or a keystroke that is quicker than a frame must be
  // spread over several. Within a text field, plain typing need not be.
  const bool typing = ImGui::GetIO().WantTextInput;
  const bool held = frames_held_ > 0;
  frames_held_ -= held ? 1 : 0;
  for (bool first = true; !held && !events_.empty(); first = false) {
    const Event event = events_.front();
    const bool is_command =
        event.kind == Event::Kind::kKey && event.action != GLFW_RELEASE &&
        event.code != GLFW_KEY_LEFT_SHIFT &&
        (event.code >= GLFW_KEY_ESCAPE || (event.modifiers & (GLFW_MOD_CONTROL | GLFW_MOD_ALT)) != 0);
    const bool alone = is_command || event.kind == Event::Kind::kButton;
    if (alone && !first) break;
    events_.pop_front();
    deliver(event, input);
    if (alone || (event.kind == Event::Kind::kCharacter && !typing)) break;
  }

  ImGui_ImplOpenGL3_NewFrame();
  ImGui_ImplGlfw_NewFrame();
  ImGuiIO& io = ImGui::GetIO();
  const ImVec2 scale = std::exchange(io.DisplayFramebufferScale, {1, 1});
  io.DisplaySize = {static_cast<float>(size_px().x), static_cast<float>(size_px().y)};
  io.MousePos = {static_cast<float>(pointer_.x) * scale.x, static_cast<float>(pointer_.y) * scale.y};
  for (int button = 0; button < ImGuiMouseButton_COUNT; ++button)
    io.MouseDown[button] = (buttons_ >> button & 1) != 0;
  ImGui::NewFrame();
  return input;
}

void Window::end_frame() {
  ImGui::Render();
  ImGui_ImplOpenGL3_RenderDrawData(ImGui::GetDrawData());
  glfwSwapBuffers(window_);
}

void Window::upload_fonts() {
  // Only the texture is made again. ImGui 1.86 takes new vertex buffers to be as large as the old ones, and
  // then draws nothing. The first call makes the back end's objects if there are none yet.
  ImGui_ImplOpenGL3_NewFrame();
  ImGui_ImplOpenGL3_DestroyFontsTexture();
  ImGui_ImplOpenGL3_CreateFontsTexture();
}

Vec Window::size_px() const {
  int width = 0, height = 0;
  glfwGetFramebufferSize(window_, &width, &height);
  return to_vec({width, height});
}

double Window::density() const {
  float across = 1, down = 1;
  glfwGetWindowContentScale(window_, &across, &down);
  const char* chosen = std::getenv("OPWEAVE_SCALE");
  const double scale = chosen == nullptr ? 0 : parse_number(chosen);
  return std::clamp<double>(scale > 0 ? scale : across, 0.75, 4);
}

void Window::set_title(const std::string& title) {
  if (title != title_) glfwSetWindowTitle(window_, (title_ = title).c_str());
}

bool Window::closing() const { return glfwWindowShouldClose(window_) != 0; }

void Window::set_closing(bool closing) {
  glfwSetWindowShouldClose(window_, closing ? GLFW_TRUE : GLFW_FALSE);
}

}  // namespace opweave
