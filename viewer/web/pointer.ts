// The mouse, the wheel and fingers.
import { modifiersOf, type Tell } from "./keyboard";

type Point = [number, number];

// From the browser's numbers to Dear ImGui's. Back and Forward stay the browser's.
const BUTTONS = [0, 2, 1];
const NOWHERE = -1e6;
const PIXELS_A_NOTCH = 100;
const LINES_A_NOTCH = 3;
const TAP_PIXELS = 8;

const distance = (a: Point, b: Point) => Math.hypot(a[0] - b[0], a[1] - b[1]);
const middle = (a: Point, b: Point): Point => [(a[0] + b[0]) / 2, (a[1] + b[1]) / 2];

export interface Focus {
  take(): void;
  /** If not, the wheel scrolls what lies around the viewer. */
  takesWheel(): boolean;
}

export function listenToPointer(canvas: HTMLCanvasElement, tell: Tell, focus: Focus): void {
  const placeOf = (event: MouseEvent): Point => {
    const box = canvas.getBoundingClientRect();
    return [
      ((event.clientX - box.x) * canvas.width) / box.width,
      ((event.clientY - box.y) * canvas.height) / box.height,
    ];
  };
  const fingers = new Fingers(tell);
  const move = (event: MouseEvent) => tell((viewer) => viewer.move(...placeOf(event)));
  const click = (event: MouseEvent) => {
    const button = BUTTONS[event.button];
    if (button === undefined) return;
    event.preventDefault();
    move(event);
    tell((viewer) => viewer.button(button, event.type === "mousedown", modifiersOf(event)));
  };
  canvas.style.touchAction = "none";
  canvas.addEventListener("mousedown", click);
  canvas.addEventListener("mouseup", click);
  canvas.addEventListener("pointerdown", (event) => {
    focus.take();
    if (event.isTrusted) canvas.setPointerCapture(event.pointerId);
    if (event.pointerType !== "touch") return;
    // No mouse events follow.
    event.preventDefault();
    fingers.put(event.pointerId, placeOf(event));
  });
  canvas.addEventListener("pointermove", (event) =>
    event.pointerType === "touch" ? fingers.move(event.pointerId, placeOf(event)) : move(event),
  );
  for (const type of ["pointerup", "pointercancel"] as const)
    canvas.addEventListener(type, (event) => fingers.lift(event.pointerId));
  canvas.addEventListener("mouseleave", () => tell((viewer) => viewer.move(NOWHERE, NOWHERE)));
  canvas.addEventListener("contextmenu", (event) => {
    event.preventDefault();
    event.stopPropagation();
  });
  const turn = (event: WheelEvent) => {
    if (!event.ctrlKey && !focus.takesWheel()) return;
    event.preventDefault();
    const notch = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? PIXELS_A_NOTCH : LINES_A_NOTCH;
    const [x, y] = [-event.deltaX / notch, -event.deltaY / notch];
    move(event);
    // A touchpad's pinch arrives as a wheel with Ctrl.
    if (event.ctrlKey)
      tell((viewer) => viewer.pinch(...placeOf(event), 0, 0, Math.exp(Math.max(-0.3, Math.min(y, 0.3)))));
    else tell((viewer) => viewer.scroll(x, y));
  };
  canvas.addEventListener("wheel", turn, { passive: false });
}

/** One finger is a mouse, whose button waits until it is clear that no second finger follows. */
class Fingers {
  private readonly places = new Map<number, Point>();
  private state: "undecided" | "dragging" | "pinching" = "undecided";

  constructor(private readonly tell: Tell) {}

  put(finger: number, place: Point): void {
    this.places.set(finger, place);
    if (this.state === "dragging") this.press(false);
    this.state = this.places.size === 1 ? "undecided" : "pinching";
    if (this.state === "undecided") this.tell((viewer) => viewer.move(...place));
  }

  move(finger: number, to: Point): void {
    const from = this.places.get(finger);
    if (!from) return;
    if (this.state === "undecided") {
      if (distance(from, to) < TAP_PIXELS * devicePixelRatio) return;
      this.state = "dragging";
      this.press(true);
    }
    this.places.set(finger, to);
    if (this.state === "dragging") this.tell((viewer) => viewer.move(...to));
    const other = [...this.places].find(([id]) => id !== finger)?.[1];
    if (!other) return;
    const factor = Math.max(distance(to, other), 1) / Math.max(distance(from, other), 1);
    this.tell((viewer) =>
      viewer.pinch(...middle(to, other), (to[0] - from[0]) / 2, (to[1] - from[1]) / 2, factor),
    );
  }

  lift(finger: number): void {
    if (!this.places.delete(finger) || this.state === "pinching") return;
    if (this.state === "undecided") this.press(true);
    this.press(false);
    this.state = "undecided";
  }

  private press(down: boolean): void {
    this.tell((viewer) => viewer.button(0, down, 0));
  }
}
