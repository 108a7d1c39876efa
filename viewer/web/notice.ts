// Words in place of the viewer, before it runs and when it cannot.

export function showNotice(parent: HTMLElement, text: string): HTMLElement {
  const notice = Object.assign(document.createElement("div"), { role: "alert", textContent: text });
  notice.style.cssText =
    "position:absolute;inset:0;display:grid;place-content:center;padding:0 15%;text-align:center;" +
    "font:16px/1.5 system-ui,sans-serif;background:Canvas;color:CanvasText";
  parent.append(notice);
  return notice;
}

export function explain(error: unknown): string {
  const text = error instanceof Error ? error.message : String(error);
  if (/memory|allocation failed/i.test(text))
    return "The browser is out of memory. Close other tabs and reload the page, or open this graph in the desktop viewer.";
  return error instanceof Error && error.name === "Error"
    ? text
    : `opweave has stopped: ${text}. Reload the page.`;
}
