// Keeps the part of the URL after # in step with the view, and makes the viewer's steps those of the browser.
import type { Status, Steps, Viewer } from "./engine";
import type { Tell } from "./keyboard";

export class Address implements Steps {
  /** Where the page is among its own entries of the history, and the last of them. */
  private index: number = history.state?.index ?? 0;
  private last = this.index;
  /** The viewer's count when the URL was last written. Unknown until it has arrived where the URL says. */
  private steps: number | undefined;
  private written = "";

  follow(change: Tell): void {
    const restore = () => {
      this.steps = undefined;
      change((viewer) => viewer.restore([...new URLSearchParams(location.hash.slice(1))]));
    };
    addEventListener("popstate", () => {
      // An entry without an index is a URL that the user has edited.
      if (history.state?.index === undefined) this.last = ++this.index;
      else this.index = history.state.index;
      this.last = Math.max(this.last, this.index);
      restore();
    });
    if (location.hash.length > 1) restore();
  }

  go(back: boolean): void {
    if (this.canGo(back)) history.go(back ? -1 : 1);
  }

  canGo(back: boolean): boolean {
    return back ? this.index > 0 : this.index < this.last;
  }

  note(status: Status, viewer: Viewer): void {
    if (!status.atRest || !status.showsGraph) return;
    const fragment = `#${new URLSearchParams(viewer.bookmark())}`;
    if (this.steps !== undefined && this.steps !== status.steps && fragment !== this.written) {
      this.last = ++this.index;
      this.write("pushState", fragment);
    } else if (this.steps === undefined || fragment !== this.written) {
      this.write("replaceState", fragment);
    }
    this.steps = status.steps;
  }

  private write(how: "pushState" | "replaceState", fragment: string): void {
    this.written = fragment;
    try {
      history[how]({ index: this.index }, "", fragment);
    } catch {
      // A sandboxed frame has no URL of its own to keep.
    }
  }
}
