// The compiled engine: what bindings.cpp exports, what it asks of its host, and how it is started.
import createModule from "compiled-engine";

export type Bytes = Uint8Array<ArrayBuffer>;
export type Pairs = [string, string][];
export type Report = (step: string, fraction: number) => void;

export interface Place {
  x: number;
  y: number;
  width: number;
  height: number;
}

export interface Status {
  atRest: boolean;
  showsGraph: boolean;
  /** Grows with every step that Back could retrace. */
  steps: number;
  title: string;
  selection: string | null;
  /** Whether a text field has the focus. */
  typing?: boolean;
  cursor?: string;
}

/** The browser's history, where it takes the place of the viewer's own. */
export interface Steps {
  go(back: boolean): void;
  canGo(back: boolean): boolean;
}

export interface Host {
  chooseFiles(dialog: number): void;
  copy(text: string): void;
  askForSource(question: number, query: string): void;
  askForLayout(question: number, request: Bytes): void;
  withdraw(question: number): void;
  history: Steps | undefined;
}

/** Places are in the canvas's pixels, and times in seconds. A text in place of a result says what went wrong. */
export interface Viewer {
  start(name: string, graph: Bytes, isServed: boolean, options: Pairs): void;
  update(now: number, damaged: boolean): boolean;
  /** Returns false if the last frame stands. */
  draw(width: number, height: number, density: number, now: number): boolean;
  loadUnseen(width: number, height: number, density: number, now: number): void;
  useFiles(dialog: number, paths: string[]): void;
  setDark(dark: boolean): void;
  reload(): void;
  warn(message: string): void;
  move(x: number, y: number): void;
  button(button: number, down: boolean, modifiers: number): void;
  scroll(x: number, y: number): void;
  key(key: number, down: boolean, modifiers: number): void;
  character(code: number): void;
  paste(text: string): void;
  pinch(x: number, y: number, byX: number, byY: number, factor: number): void;
  report(question: number, step: string, fraction: number): void;
  answer(question: number, bytes: Bytes, error: string): void;
  status(): Status;
  state(): Record<string, unknown>;
  bookmark(): Pairs;
  restore(bookmark: Pairs): void;
  countMatches(query: string): number | string;
  locate(query: string): Place[] | string;
  write(format: string): Bytes | string;
  select(name: string): void;
  delete(): void;
}

export interface Painter {
  widthEm(text: string): number;
  paint(
    text: string,
    size: number,
  ): { left: number; top: number; width: number; height: number; coverage: Bytes };
}

export interface FileSystem {
  mkdirTree(path: string): void;
  chdir(path: string): void;
  readdir(path: string): string[];
  readFile(path: string): Bytes;
  writeFile(path: string, bytes: Bytes, options: { canOwn: boolean }): void;
  unlink(path: string): void;
}

export interface EngineModule {
  Viewer: new (host: Host) => Viewer;
  layOut(request: Bytes, report: Report): Bytes | string;
  usePainter(painter: Painter): void;
  setEmptyPage(html: string): void;
  FS: FileSystem;
  GL: {
    registerContext(context: WebGL2RenderingContext, attributes: object): number;
    makeContextCurrent(handle: number): void;
  };
}

export function instantiate(compiled: WebAssembly.Module): Promise<EngineModule> {
  return new Promise((resolve, reject) => {
    createModule({
      instantiateWasm(imports, done) {
        WebAssembly.instantiate(compiled, imports).then(done).catch(reject);
        return {};
      },
    }).then(resolve, reject);
  });
}

export function orThrow<Result>(result: Result | string): Result {
  if (typeof result === "string") throw new Error(result);
  return result;
}
