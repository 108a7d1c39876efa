// The viewer in a notebook. python/opweave/_widget.py is the other end.
import { explain, showNotice } from "./notice";
import { type Runtime, startRuntime } from "./runtime";
import { View } from "./view";

interface Traits {
  _graph: DataView<ArrayBuffer>;
  _name: string;
  _options: [string, string][];
  _page: string;
  _html: DataView<ArrayBuffer>;
  height: number;
  selection: string | null;
}

/** As much of anywidget's model as is used here. */
export interface Model {
  get<Name extends keyof Traits>(name: Name): Traits[Name];
  set<Name extends keyof Traits>(name: Name, value: Traits[Name]): void;
  save_changes(): void;
  on(event: string, listener: () => void): void;
  widget_manager: { get_model(id: string): Promise<Model> };
}

let shared: Promise<Runtime> | undefined;

/** A notebook's theme shows in the colour that it gives to text. */
function hasLightText(element: HTMLElement): boolean {
  const [red = 0, green = 0, blue = 0] =
    getComputedStyle(element)
      .color.match(/[\d.]+/g)
      ?.map(Number) ?? [];
  return red + green + blue > 3 * 128;
}

function start(runtime: Runtime, frame: HTMLElement, model: Model): View {
  const { buffer, byteOffset, byteLength } = model.get("_graph");
  const graph = new Uint8Array(buffer, byteOffset, byteLength);
  // The selection that both ends know of, and whether the viewer is still to show it.
  let agreed: string | null = null;
  let isBehind = false;
  let isAsked = false;
  const view = new View(
    runtime,
    frame,
    { name: model.get("_name"), served: false, options: model.get("_options"), graph },
    {
      isDark: () => hasLightText(frame),
      observe({ atRest, showsGraph, selection }) {
        if (!atRest || !showsGraph) return;
        if (isBehind) {
          [isBehind, isAsked] = [false, true];
          view.change((viewer) => viewer.select(model.get("selection") ?? ""));
          return;
        }
        const isNews = !isAsked && selection !== agreed;
        [agreed, isAsked] = [selection, false];
        if (!isNews) return;
        model.set("selection", selection);
        model.save_changes();
      },
      failed() {},
    },
  );
  const follow = () => {
    isBehind = model.get("selection") !== agreed;
    view.tell(() => {});
  };
  model.on("change:selection", follow);
  follow();
  return view;
}

/** Returns what takes the widget down again. It starts only once it is scrolled into view. */
export function showWidget(page: Document, element: HTMLElement, model: Model): () => void {
  const frame = element.appendChild(document.createElement("div"));
  frame.className = "opweave";
  frame.style.cssText = "position:relative;overflow:hidden;resize:vertical;border:1px solid #8884";
  // JupyterLab would take keys for its own.
  frame.dataset.lmSuppressShortcuts = "true";
  const fit = () => frame.style.setProperty("height", `${model.get("height")}px`);
  model.on("change:height", fit);
  fit();
  let view: View | undefined;
  let isWanted = true;
  const sight = new IntersectionObserver(async (entries) => {
    if (!entries.some((entry) => entry.isIntersecting)) return;
    sight.disconnect();
    try {
      shared ??= startRuntime(page);
      const runtime = await shared;
      if (isWanted) view = start(runtime, frame, model);
    } catch (error) {
      showNotice(frame, explain(error));
    }
  });
  sight.observe(frame);
  return () => {
    isWanted = false;
    sight.disconnect();
    view?.close();
  };
}
