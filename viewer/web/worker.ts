// Large layouts without a server. A worker runs the page's own code, so that the page stays alive meanwhile.
import { type Bytes, instantiate, type Report } from "./engine";
import type { Runtime } from "./runtime";

interface Job {
  compiled: WebAssembly.Module;
  request: Bytes;
}
type News = { step: string; fraction: number } | { result: Bytes | string };

/** Gives no bytes where a worker cannot run. The engine then does the work itself. */
export function layOutInWorker(
  runtime: Runtime,
  request: Bytes,
  report: Report,
  signal: AbortSignal,
): Promise<Bytes> {
  const url = URL.createObjectURL(new Blob([runtime.code], { type: "text/javascript" }));
  let worker: Worker | undefined;
  return new Promise<Bytes>((resolve, reject) => {
    const giveUp = () => resolve(new Uint8Array());
    signal.addEventListener("abort", giveUp);
    worker = new Worker(url);
    worker.addEventListener("error", giveUp);
    worker.addEventListener("message", ({ data }: MessageEvent<News>) => {
      if (!("result" in data)) report(data.step, data.fraction);
      else if (typeof data.result === "string") reject(new Error(data.result));
      else resolve(data.result);
    });
    worker.postMessage({ compiled: runtime.compiled, request } satisfies Job);
  }).finally(() => {
    worker?.terminate();
    URL.revokeObjectURL(url);
  });
}

export function workForPage(): void {
  const tell = (news: News) => self.postMessage(news);
  self.addEventListener("messageerror", () => tell({ result: new Uint8Array() }));
  self.addEventListener("message", async ({ data }: MessageEvent<Job>) => {
    try {
      const engine = await instantiate(data.compiled);
      tell({ result: engine.layOut(data.request, (step, fraction) => tell({ step, fraction })) });
    } catch (error) {
      tell({ result: `The layout failed: ${error}` });
    }
  });
}
