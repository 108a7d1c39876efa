// One viewer in an element: it feeds the engine input and time, and shows its frames.
import type { Bytes, Host, Report, Status, Steps, Viewer } from "./engine";
import { chooseFiles, deliverDownloads, listenForDrops, takeFiles } from "./files";
import { Keyboard, type Tell } from "./keyboard";
import { explain, showNotice } from "./notice";
import { listenToPointer } from "./pointer";
import type { Runtime } from "./runtime";
import { ask } from "./server";
import type { Setup } from "./setup";
import { layOutInWorker } from "./worker";

const OPEN_DIALOG = 1;
const IDLE_MS = 300;

export interface Surroundings {
  /** Only a viewer that has the page to itself has this, and draws straight to the screen. */
  history?: Steps;
  isDark(): boolean;
  /** After every update. */
  observe(status: Status, viewer: Viewer): void;
  failed(error: unknown): void;
}

export class View {
  readonly viewer: Viewer;
  readonly canvas: HTMLCanvasElement;
  private readonly keyboard: Keyboard;
  private readonly questions = new Map<number, AbortController>();
  private readonly resizing = new ResizeObserver(([entry]) => entry && this.resize(entry));
  private size = [0, 0];
  private dark: boolean | undefined;
  private damaged = true;
  private frame = 0;
  private timer = 0;
  private hasStarted = false;
  private ended = false;

  constructor(
    private readonly runtime: Runtime,
    private readonly element: HTMLElement,
    private readonly setup: Setup,
    private readonly around: Surroundings,
  ) {
    const isAlone = around.history !== undefined;
    this.canvas = isAlone ? runtime.canvas : document.createElement("canvas");
    this.canvas.style.cssText = "position:absolute;inset:0;width:100%;height:100%";
    this.keyboard = new Keyboard(this.tell, isAlone);
    element.append(this.canvas, this.keyboard.field);
    listenToPointer(this.canvas, this.tell, {
      take: () => this.keyboard.focus(),
      takesWheel: () => isAlone || this.keyboard.field.matches(":focus"),
    });
    listenForDrops(element, (files) => this.open(OPEN_DIALOG, files));
    runtime.canvas.addEventListener("webglcontextlost", this.loseContext);
    this.viewer = new runtime.engine.Viewer(this.host());
    this.followTheme();
    this.viewer.start(setup.name, setup.graph, setup.served, setup.options);
    this.resizing.observe(this.canvas);
    if (isAlone) this.keyboard.focus();
  }

  readonly tell: Tell = (call) => {
    this.guard(() => call(this.viewer));
    this.wake();
  };

  /** For a call that changes what is shown without any input. */
  readonly change: Tell = (call) => {
    this.damaged = true;
    this.tell(call);
  };

  close(): void {
    this.guard(() => this.viewer.delete());
    this.end();
  }

  private host(): Host {
    const { runtime } = this;
    const isServed = this.setup.served && this.setup.name !== "";
    return {
      history: this.around.history,
      chooseFiles: (dialog) => chooseFiles((files) => this.open(dialog, files)),
      // The engine is in the middle of a frame, and copying fires events.
      copy: (text) => queueMicrotask(() => this.keyboard.copy(text)),
      askForSource: (question, query) =>
        this.pursue(question, (...rest) => ask("source", query, null, ...rest)),
      askForLayout: (question, request) =>
        this.pursue(question, (...rest) =>
          isServed ? ask("layout", "", request, ...rest) : layOutInWorker(runtime, request, ...rest),
        ),
      withdraw: (question) => this.questions.get(question)?.abort(),
    };
  }

  private async pursue(
    question: number,
    work: (report: Report, signal: AbortSignal) => Promise<Bytes>,
  ): Promise<void> {
    const control = new AbortController();
    this.questions.set(question, control);
    try {
      const report: Report = (step, fraction) =>
        this.tell((viewer) => viewer.report(question, step, fraction));
      const bytes = await work(report, control.signal);
      this.tell((viewer) => viewer.answer(question, bytes, ""));
    } catch (error) {
      this.tell((viewer) => viewer.answer(question, new Uint8Array(), explain(error)));
    }
    this.questions.delete(question);
  }

  private open(dialog: number, files: File[]): void {
    takeFiles(this.runtime.engine.FS, files).then(
      (paths) => this.change((viewer) => viewer.useFiles(dialog, paths)),
      (error) => this.change((viewer) => viewer.warn(explain(error))),
    );
  }

  private resize(entry: ResizeObserverEntry): void {
    this.size = [entry.contentRect.width, entry.contentRect.height];
    this.change(() => {});
  }

  /** The user's own choice in the menu holds until the surroundings change. */
  private followTheme(): void {
    const dark = this.around.isDark();
    if (dark !== this.dark) this.change((viewer) => viewer.setDark(dark));
    this.dark = dark;
  }

  private wake(): void {
    if (this.frame || this.ended) return;
    clearTimeout(this.timer);
    this.frame = requestAnimationFrame(() => {
      this.frame = 0;
      this.guard(() => this.step());
    });
  }

  private step(): void {
    const [width = 0, height = 0] = this.size.map((length) => Math.round(length * devicePixelRatio));
    if (width === 0 || height === 0) return;
    this.followTheme();
    if (!this.hasStarted) this.viewer.loadUnseen(width, height, devicePixelRatio, performance.now() / 1000);
    this.hasStarted = true;
    const resized = this.canvas.width !== width || this.canvas.height !== height;
    const due = this.viewer.update(performance.now() / 1000, this.damaged || resized);
    this.damaged = false;
    if (due) this.draw(width, height);
    const status = this.viewer.status();
    this.canvas.style.cursor = status.cursor ?? "";
    this.keyboard.setTyping(status.typing ?? false);
    deliverDownloads(this.runtime.engine.FS);
    this.around.observe(status, this.viewer);
    if (due || !status.atRest) this.wake();
    else this.timer = setTimeout(() => this.wake(), IDLE_MS);
  }

  private draw(width: number, height: number): void {
    const shared = this.runtime.canvas;
    for (const canvas of [this.canvas, shared])
      if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    const painted = this.viewer.draw(width, height, devicePixelRatio, performance.now() / 1000);
    if (painted && this.canvas !== shared)
      this.canvas.getContext("2d", { alpha: false })?.drawImage(shared, 0, 0);
  }

  private readonly loseContext = () =>
    this.fail(
      new Error(
        "The browser has taken WebGL away from this page, perhaps to free graphics resources. Reload the page.",
      ),
    );

  /** The engine handles its own errors. One that gets through has left it in no state to go on. */
  private guard(work: () => void): void {
    try {
      if (!this.ended) work();
    } catch (error) {
      this.fail(error);
    }
  }

  private fail(error: unknown): void {
    this.end();
    showNotice(this.element, explain(error));
    this.around.failed(error);
  }

  private end(): void {
    this.ended = true;
    this.resizing.disconnect();
    this.runtime.canvas.removeEventListener("webglcontextlost", this.loseContext);
    for (const control of this.questions.values()) control.abort();
  }
}
