// What all the viewers of a page share: one engine, and one WebGL context, since a page may have only a few.
import { type EngineModule, instantiate } from "./engine";
import { prepareFiles } from "./files";
import { makePainter } from "./painter";
import { bytesIn, emptyPage, textIn } from "./setup";

export interface Runtime {
  engine: EngineModule;
  gl: WebGL2RenderingContext;
  canvas: HTMLCanvasElement;
  /** A worker starts from these two. */
  compiled: WebAssembly.Module;
  code: string;
}

/** The exports of unpacker.cpp. */
interface Unpacker {
  memory: WebAssembly.Memory;
  _initialize(): void;
  reserve(bytes: number): number;
  measure(packed: number, bytes: number): number;
  unpack(to: number, room: number, packed: number, bytes: number): number;
}

async function unpackEngine(page: Document): Promise<{ compiling: Promise<WebAssembly.Module> }> {
  const { instance } = await WebAssembly.instantiate(bytesIn(page, "opweave-unpacker"));
  const { memory, _initialize, reserve, measure, unpack } = instance.exports as unknown as Unpacker;
  _initialize();
  const packed = bytesIn(page, "opweave-engine");
  const from = reserve(packed.length);
  new Uint8Array(memory.buffer).set(packed, from);
  const size = measure(from, packed.length);
  const to = reserve(size);
  if (unpack(to, size, from, packed.length) !== size)
    throw new Error("This file is damaged. Ask for a new copy.");
  return { compiling: WebAssembly.compile(new Uint8Array(memory.buffer, to, size)) };
}

export async function startRuntime(page: Document): Promise<Runtime> {
  // The browser compiles in the background while it makes the context.
  const { compiling } = await unpackEngine(page);
  const canvas = document.createElement("canvas");
  const gl = canvas.getContext("webgl2", {
    alpha: false,
    antialias: false,
    depth: false,
    preserveDrawingBuffer: true,
  });
  if (!gl)
    throw new Error(
      "This browser has no WebGL2, which opweave draws with. Turn on hardware acceleration in its settings, " +
        "or use a current Chrome, Edge, Firefox or Safari.",
    );
  const compiled = await compiling;
  const engine = await instantiate(compiled);
  engine.GL.makeContextCurrent(
    engine.GL.registerContext(gl, { majorVersion: 2, enableExtensionsByDefault: false }),
  );
  engine.usePainter(makePainter());
  engine.setEmptyPage(emptyPage(page));
  prepareFiles(engine.FS);
  return { engine, gl, canvas, compiled, code: textIn(page, "opweave-code") };
}
