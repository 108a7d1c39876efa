// What a page holds in its elements. build_page.py and engine/web_page.cpp write them.
import type { Bytes, Pairs } from "./engine";

export interface Setup {
  name: string;
  served: boolean;
  options: Pairs;
  /** An .opw file, or no bytes. */
  graph: Bytes;
}

export function textIn(page: Document, id: string): string {
  return page.getElementById(id)?.textContent ?? "";
}

export function bytesIn(page: Document, id: string): Bytes {
  const text = atob(textIn(page, id));
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return bytes;
}

export function readSetup(page: Document): Setup {
  const json = new TextDecoder().decode(bytesIn(page, "setup")) || "{}";
  return { name: "", served: false, options: [], ...JSON.parse(json), graph: bytesIn(page, "graph") };
}

/** The page as it was built, with no graph in it. */
export function emptyPage(page: Document): string {
  const own = (parent: Element) =>
    Array.from(parent.querySelectorAll("[data-page]"), (element) =>
      element.tagName === "TITLE" ? "<title data-page>opweave</title>" : element.outerHTML,
    ).join("");
  return `<!doctype html>\n<html lang="en"><head>${own(page.head)}</head><body>${own(page.body)}</body></html>\n`;
}
