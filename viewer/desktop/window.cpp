#include "viewer/desktop/window.h"

#include <imgui.h>

#include <cstdlib>
#include <utility>

#include "core/error.h"
#include "core/query/fields.h"
#include "viewer/desktop/glfw.h"

namespace opweave {
namespace {

static_assert(keys::kEscape == GLFW_KEY_ESCAPE && keys::kEnd == GLFW_KEY_END && keys::kF5 == GLFW_KEY_F5 &&
              keys::kRightShift == GLFW_KEY_RIGHT_SHIFT && keys::kAlt == GLFW_MOD_ALT);

[[noreturn]] void fail(const std::string& problem) {
  const char* reason = nullptr;
  if (glfw().library) glfw().glfwGetError(&reason);
  const std::string message = problem + (reason == nullptr ? "" : std::string(" (") + reason + ")") +
                              "; 'opweave serve FILE' shows it in a browser, also over SSH, and --render "
                              "out.png or --render out.html draws to a file";
  if (glfw().library) glfw().glfwTerminate();
  throw MachineError(message);
}

Window& owner(GLFWwindow* window) { return *static_cast<Window*>(glfw().glfwGetWindowUserPointer(window)); }

// GLFW numbers a key by its place on an American keyboard, and a shortcut means the letter that is on it.
int as_labelled(int key, int scancode) {
  const char* name = key >= 'A' && key <= 'Z' ? glfw().glfwGetKeyName(key, scancode) : nullptr;
  return name != nullptr && name[0] >= 'a' && name[0] <= 'z' ? name[0] - 'a' + 'A' : key;
}

int cursor_shape(ImGuiMouseCursor wanted) {
  return wanted == ImGuiMouseCursor_TextInput  ? GLFW_IBEAM_CURSOR
         : wanted == ImGuiMouseCursor_ResizeEW ? GLFW_HRESIZE_CURSOR
         : wanted == ImGuiMouseCursor_Hand     ? GLFW_HAND_CURSOR
                                               : GLFW_ARROW_CURSOR;
}

}  // namespace

Window::Window(int width, int height, bool visible) {
  if (!glfw().library) fail("no display to open the viewer on, or no libglfw3 and libx11-6 to open it with");
  // The viewer is tested on X11, but GLFW 3.4 would try Wayland first. 3.3 has no names for this hint.
  constexpr int kPlatform = 0x00050003, kX11 = 0x00060004;
  if (std::getenv("DISPLAY") != nullptr || std::getenv("WAYLAND_DISPLAY") == nullptr)
    glfw().glfwInitHint(kPlatform, kX11);
  if (glfw().glfwInit() == GLFW_FALSE) fail("no display to open the viewer on");
  if (width == 0) {
    GLFWmonitor* monitor = glfw().glfwGetPrimaryMonitor();
    const GLFWvidmode* screen = monitor == nullptr ? nullptr : glfw().glfwGetVideoMode(monitor);
    width = screen == nullptr ? 1400 : screen->width * 5 / 6;
    height = screen == nullptr ? 850 : screen->height * 5 / 6;
  }
  glfw().glfwWindowHint(GLFW_VISIBLE, visible ? GLFW_TRUE : GLFW_FALSE);
  glfw().glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, 3);
  glfw().glfwWindowHint(GLFW_CONTEXT_VERSION_MINOR, 3);
  glfw().glfwWindowHint(GLFW_OPENGL_PROFILE, GLFW_OPENGL_CORE_PROFILE);
  glfw().glfwWindowHint(GLFW_DEPTH_BITS, 0);
  glfw().glfwWindowHint(GLFW_STENCIL_BITS, 0);
  glfw().glfwWindowHintString(GLFW_X11_CLASS_NAME, "opweave");
  window_ = glfw().glfwCreateWindow(width, height, "opweave", nullptr, nullptr);
  if (window_ == nullptr) fail("the display has no OpenGL 3.3");
  glfw().glfwSetWindowSizeLimits(window_, 480, 320, GLFW_DONT_CARE, GLFW_DONT_CARE);
  glfw().glfwMakeContextCurrent(window_);
  glfw().glfwSwapInterval(1);
}

Window::~Window() { glfw().glfwTerminate(); }

void Window::move_pointer(Vec to) {
  int width = 0, height = 0;
  glfw().glfwGetWindowSize(window_, &width, &height);
  input_->move(to * (size_px().x / std::max(width, 1)));
}

void Window::feed(InputQueue& input) {
  input_ = &input;
  ImGuiIO& io = ImGui::GetIO();
  io.GetClipboardTextFn = [](void*) { return glfw().glfwGetClipboardString(nullptr); };
  io.SetClipboardTextFn = [](void*, const char* text) { glfw().glfwSetClipboardString(nullptr, text); };
  glfw().glfwSetWindowUserPointer(window_, this);
  glfw().glfwSetCursorPosCallback(window_, [](GLFWwindow* w, double x, double y) {
    owner(w).move_pointer({x, y});
  });
  glfw().glfwSetCursorEnterCallback(window_, [](GLFWwindow* w, int entered) {
    Vec at = InputQueue::kNowhere;
    if (entered != 0 || ImGui::IsAnyMouseDown()) glfw().glfwGetCursorPos(w, &at.x, &at.y);
    owner(w).move_pointer(at);
  });
  glfw().glfwSetMouseButtonCallback(window_, [](GLFWwindow* w, int button, int action, int modifiers) {
    owner(w).input_->button(button, action == GLFW_PRESS, modifiers);
  });
  glfw().glfwSetScrollCallback(window_, [](GLFWwindow* w, double x, double y) {
    owner(w).input_->scroll({x, y});
  });
  glfw().glfwSetKeyCallback(window_, [](GLFWwindow* w, int key, int scancode, int action, int modifiers) {
    owner(w).input_->key(as_labelled(key, scancode), action != GLFW_RELEASE, modifiers);
  });
  glfw().glfwSetCharCallback(window_, [](GLFWwindow* w, unsigned code) { owner(w).input_->character(code); });
  glfw().glfwSetDropCallback(window_, [](GLFWwindow* w, int count, const char** paths) {
    owner(w).input_->drop({paths, paths + count});
  });
  glfw().glfwSetWindowRefreshCallback(window_, [](GLFWwindow* w) { owner(w).damaged_ = true; });
  glfw().glfwSetWindowCloseCallback(window_, [](GLFWwindow* w) { owner(w).damaged_ = true; });
  glfw().glfwSetFramebufferSizeCallback(window_, [](GLFWwindow* w, int, int) { owner(w).damaged_ = true; });
  glfw().glfwSetWindowContentScaleCallback(window_,
                                           [](GLFWwindow* w, float, float) { owner(w).damaged_ = true; });
}

bool Window::wait(double seconds) {
  if (seconds > 0 && !damaged_)
    glfw().glfwWaitEventsTimeout(seconds);
  else
    glfw().glfwPollEvents();
  return std::exchange(damaged_, false);
}

void Window::wake() { glfw().glfwPostEmptyEvent(); }

double Window::now() { return glfw().glfwGetTime(); }

void Window::present(const std::string& title) {
  glfw().glfwSwapBuffers(window_);
  if (title != title_) glfw().glfwSetWindowTitle(window_, (title_ = title).c_str());
  const int shape = cursor_shape(ImGui::GetMouseCursor());
  if (!cursors_.contains(shape)) cursors_[shape] = glfw().glfwCreateStandardCursor(shape);
  glfw().glfwSetCursor(window_, cursors_[shape]);
}

Vec Window::size_px() const {
  int width = 0, height = 0;
  glfw().glfwGetFramebufferSize(window_, &width, &height);
  return to_vec({width, height});
}

double Window::density() const {
  float across = 1, down = 1;
  glfw().glfwGetWindowContentScale(window_, &across, &down);
  const char* chosen = std::getenv("OPWEAVE_SCALE");
  const double scale = chosen == nullptr ? 0 : parse_number(chosen);
  return std::clamp<double>(scale > 0 ? scale : across, 0.75, 4);
}

bool Window::take_closing() {
  const bool closing = glfw().glfwWindowShouldClose(window_) != 0;
  glfw().glfwSetWindowShouldClose(window_, GLFW_FALSE);
  return closing;
}

}  // namespace opweave
