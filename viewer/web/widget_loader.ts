// Every widget brings its own copy of this module. The viewer is large, so it comes once, in a model that they share.
import type { Model, showWidget } from "./widget";

type Show = (element: HTMLElement, model: Model) => () => void;

async function load(source: Promise<Model>): Promise<Show> {
  const page = new DOMParser().parseFromString(
    new TextDecoder().decode((await source).get("_html")),
    "text/html",
  );
  const code = `${page.getElementById("opweave-code")?.textContent};export default opweaveShell`;
  const url = URL.createObjectURL(new Blob([code], { type: "text/javascript" }));
  const shell: { default: { showWidget: typeof showWidget } } = await import(url);
  URL.revokeObjectURL(url);
  return (element, model) => shell.default.showWidget(page, element, model);
}

export default {
  async render({ model, el }: { model: Model; el: HTMLElement }): Promise<() => void> {
    const [version = "", id = ""] = model.get("_page").split(" ");
    const loaded = globalThis as unknown as Record<symbol, Promise<Show> | undefined>;
    const key = Symbol.for(`opweave ${version}`);
    loaded[key] ??= load(model.widget_manager.get_model(id));
    try {
      return (await loaded[key])(el, model);
    } catch (error) {
      delete loaded[key];
      throw error;
    }
  },
};
