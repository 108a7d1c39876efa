// The viewer as a whole page, and `window.opweave`. See docs/browser.md.
import { Address } from "./address";
import { type Bytes, orThrow, type Place } from "./engine";
import { explain, showNotice } from "./notice";
import { startRuntime } from "./runtime";
import { watchFiles } from "./server";
import { readSetup } from "./setup";
import { View } from "./view";

interface PageApi {
  ready: Promise<void>;
  search(query: string): Promise<number>;
  state(): Record<string, unknown>;
  locate(query: string): Promise<Place[]>;
  write(format: string): Promise<Bytes>;
}

async function open(started: (view: View) => void): Promise<void> {
  await new Promise((resolve) => addEventListener("DOMContentLoaded", resolve));
  const { body } = document;
  body.style.cssText = "position:fixed;inset:0;margin:0;overflow:hidden";
  const notice = showNotice(body, "Starting opweave…");
  try {
    const runtime = await startRuntime(document);
    const setup = readSetup(document);
    const address = new Address();
    const darkness = matchMedia("(prefers-color-scheme: dark)");
    const isPlain = location.hash.length <= 1;
    await new Promise<void>((resolve, reject) => {
      const view = new View(runtime, body, setup, {
        history: address,
        isDark: () => darkness.matches,
        observe(status, viewer) {
          if (document.title !== status.title) document.title = status.title;
          notice.remove();
          address.note(status, viewer);
          if (status.atRest || (status.showsGraph && isPlain)) resolve();
        },
        failed(error) {
          notice.remove();
          reject(error);
        },
      });
      body.append(notice);
      started(view);
      address.follow(view.change);
      if (setup.served)
        watchFiles(
          () => view.change((viewer) => viewer.reload()),
          (message) => view.change((viewer) => viewer.warn(message)),
        );
    });
  } catch (error) {
    notice.textContent = explain(error);
    throw error;
  }
}

export function showPage(): void {
  let view: View | undefined;
  const ready = open((started) => {
    view = started;
  });
  const viewer = async () => {
    await ready;
    return (view as View).viewer;
  };
  const opweave: PageApi = {
    ready,
    search: async (query) => orThrow((await viewer()).countMatches(query)),
    state: () => view?.viewer.state() ?? {},
    locate: async (query) =>
      orThrow((await viewer()).locate(query)).map(({ x, y, width, height }) => {
        const scale = 1 / devicePixelRatio;
        return { x: x * scale, y: y * scale, width: width * scale, height: height * scale };
      }),
    write: async (format) => orThrow((await viewer()).write(format)),
  };
  // The page shows the reason. Only a script that waits needs to hear of it too.
  ready.catch(() => {});
  Object.assign(window, { opweave });
}
