// Keys, typed text and the clipboard. A hidden text field has the focus, so that accents and input methods work.
import type { Viewer } from "./engine";

/** Runs a call of the viewer, and asks for a frame. */
export type Tell = (call: (viewer: Viewer) => void) => void;

// The numbers of viewer/panels/input.h.
const SHIFT = 1;
const CTRL = 2;
const ALT = 4;
const MODIFIER_KEYS: Record<string, number> = { Shift: 340, Control: 341, Meta: 341, Alt: 342 };
const NAMED_KEYS: Record<string, number> = {
  Escape: 256,
  Enter: 257,
  Tab: 258,
  Backspace: 259,
  Insert: 260,
  Delete: 261,
  ArrowRight: 262,
  ArrowLeft: 263,
  ArrowDown: 264,
  ArrowUp: 265,
  PageUp: 266,
  PageDown: 267,
  Home: 268,
  End: 269,
  F1: 290,
  F3: 292,
};
// With Ctrl. All others stay the browser's, and V arrives as a paste.
const SHORTCUTS = /^[ACEFOSXYZ]$/;

export function modifiersOf(event: KeyboardEvent | MouseEvent): number {
  if (event.getModifierState("AltGraph")) return 0;
  return (
    (event.shiftKey ? SHIFT : 0) | (event.ctrlKey || event.metaKey ? CTRL : 0) | (event.altKey ? ALT : 0)
  );
}

export class Keyboard {
  readonly field = document.createElement("textarea");
  private typing = false;

  /** If the browser keeps the history, it also keeps Alt with an arrow. */
  constructor(
    private readonly tell: Tell,
    private readonly leavesHistory: boolean,
  ) {
    const { field } = this;
    field.style.cssText =
      "position:absolute;left:40%;top:8px;width:1px;height:1em;opacity:0;pointer-events:none";
    Object.assign(field, {
      autocapitalize: "off",
      spellcheck: false,
      inputMode: "none",
      ariaLabel: "opweave viewer",
    });
    field.addEventListener("keydown", (event) => this.press(event));
    field.addEventListener("keyup", (event) =>
      tell((viewer) => viewer.key(MODIFIER_KEYS[event.key] ?? 0, false, modifiersOf(event))),
    );
    field.addEventListener("blur", () => tell((viewer) => viewer.key(0, false, 0)));
    field.addEventListener("input", (event) => (event as InputEvent).isComposing || this.takeText());
    field.addEventListener("compositionend", () => this.takeText());
    field.addEventListener("paste", (event) => {
      event.preventDefault();
      const text = event.clipboardData?.getData("text/plain") ?? "";
      tell((viewer) => viewer.paste(text));
    });
  }

  focus(): void {
    this.field.focus({ preventScroll: true });
  }

  /** A touch screen shows its keyboard only while the viewer takes text. */
  setTyping(typing: boolean): void {
    if (typing !== this.typing) this.field.inputMode = typing ? "text" : "none";
    this.typing = typing;
  }

  /** Unlike navigator.clipboard, this also works behind a proxy that speaks plain HTTP. */
  copy(text: string): void {
    this.field.value = text;
    this.field.select();
    document.execCommand("copy");
    this.field.value = "";
  }

  private takeText(): void {
    const text = this.field.value;
    this.field.value = "";
    for (const character of text) this.tell((viewer) => viewer.character(character.codePointAt(0) ?? 0));
  }

  private press(event: KeyboardEvent): void {
    if (event.isComposing) return;
    const modifiers = modifiersOf(event);
    const held = MODIFIER_KEYS[event.key];
    if (held) this.tell((viewer) => viewer.key(held, true, modifiers));
    const key = this.keyOf(event, modifiers);
    if (!key) return;
    event.preventDefault();
    event.stopPropagation();
    // The browser repeats a key that is held, and may never tell of its release.
    this.tell((viewer) => {
      viewer.key(key, true, modifiers);
      viewer.key(key, false, modifiers);
    });
  }

  private keyOf(event: KeyboardEvent, modifiers: number): number | undefined {
    if (event.key === "Tab" && !this.typing) return undefined;
    if (modifiers & ALT && this.leavesHistory && event.key.startsWith("Arrow")) return undefined;
    const letter = /^[ -~]$/.test(event.key) ? event.key.toUpperCase() : event.code.replace(/^Key/, "");
    return (
      NAMED_KEYS[event.key] ??
      ((modifiers & ~SHIFT) === CTRL && SHORTCUTS.test(letter) ? letter.charCodeAt(0) : undefined)
    );
  }
}
