#include "tests/viewer/desktop.h"

#include <X11/Xlib.h>
#include <X11/Xutil.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdlib>
#include <stdexcept>

namespace opweave::testing {

Desktop::Desktop() {
  std::array<int, 2> channel{};
  if (pipe(channel.data()) != 0) throw std::runtime_error("no pipe");
  const std::string descriptor = std::to_string(channel[1]);
  server_ = fork();
  if (server_ == 0) {
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    execlp("Xvfb", "Xvfb", "-displayfd", descriptor.c_str(), "-screen", "0", "1280x800x24", "-nolisten",
           "tcp", "-noreset", nullptr);
    _exit(1);
  }
  close(channel[1]);
  std::string name = ":";
  for (char c = 0; read(channel[0], &c, 1) == 1 && c != '\n';) name += c;
  close(channel[0]);
  if (name.size() == 1) throw std::runtime_error("Xvfb did not start; install xvfb");
  setenv("DISPLAY", name.c_str(), 1);
  unsetenv("WAYLAND_DISPLAY");
  display_ = XOpenDisplay(nullptr);
  if (display_ == nullptr) throw std::runtime_error("cannot reach Xvfb");
}

Desktop::~Desktop() {
  XCloseDisplay(static_cast<Display*>(display_));
  kill(server_, SIGTERM);
  waitpid(server_, nullptr, 0);
}

void Desktop::act(const std::string& arguments) {
  if (std::system(("xdotool " + arguments).c_str()) != 0)
    throw std::runtime_error("xdotool " + arguments + " failed");
}

int Desktop::count(Color color, const Rect& area) const {
  auto* display = static_cast<Display*>(display_);
  const auto width = static_cast<int>(area.width()), height = static_cast<int>(area.height());
  XImage* image = XGetImage(display, DefaultRootWindow(display), static_cast<int>(area.low.x),
                            static_cast<int>(area.low.y), width, height, AllPlanes, ZPixmap);
  int found = 0;
  for (int y = 0; y < height; ++y)
    for (int x = 0; x < width; ++x) found += rgb(XGetPixel(image, x, y) & 0xffffff) == color ? 1 : 0;
  XDestroyImage(image);
  return found;
}

Color Desktop::pixel(Vec at) const {
  auto* display = static_cast<Display*>(display_);
  XImage* image = XGetImage(display, DefaultRootWindow(display), static_cast<int>(at.x),
                            static_cast<int>(at.y), 1, 1, AllPlanes, ZPixmap);
  const Color color = rgb(XGetPixel(image, 0, 0) & 0xffffff);
  XDestroyImage(image);
  return color;
}

// The source's side of the XDND protocol, version 5.
void Desktop::drop(const std::string& path, const std::function<void()>& pump) const {
  auto* display = static_cast<Display*>(display_);
  const auto atom = [&](const char* name) { return XInternAtom(display, name, False); };
  Window root = DefaultRootWindow(display), target = 0;
  int ignored = 0;
  unsigned buttons = 0;
  XQueryPointer(display, root, &root, &target, &ignored, &ignored, &ignored, &ignored, &buttons);
  const Window source = XCreateSimpleWindow(display, root, 0, 0, 1, 1, 0, 0, 0);
  XSetSelectionOwner(display, atom("XdndSelection"), source, CurrentTime);
  const auto send = [&](const char* type, long first, long second) {
    XEvent event{};
    event.xclient = {ClientMessage, 0, True, display, target, atom(type), 32, {}};
    event.xclient.data.l[0] = static_cast<long>(source);
    event.xclient.data.l[1] = first;
    event.xclient.data.l[2] = second;
    XSendEvent(display, target, False, NoEventMask, &event);
  };
  send("XdndEnter", 5L << 24, static_cast<long>(atom("text/uri-list")));
  send("XdndDrop", 0, CurrentTime);
  XEvent event{};
  for (int tries = 0; !XCheckTypedEvent(display, SelectionRequest, &event); ++tries) {
    if (tries == 1000) throw std::runtime_error("the window did not ask for the dropped file");
    pump();
  }
  const XSelectionRequestEvent request = event.xselectionrequest;
  const std::string uri = "file://" + path + "\r\n";
  XChangeProperty(display, request.requestor, request.property, request.target, 8, PropModeReplace,
                  reinterpret_cast<const unsigned char*>(uri.data()), static_cast<int>(uri.size()));
  event.xselection = {
      SelectionNotify,  0,           True, display, request.requestor, request.selection, request.target,
      request.property, request.time};
  XSendEvent(display, request.requestor, False, NoEventMask, &event);
  XSync(display, False);
}

}  // namespace opweave::testing
