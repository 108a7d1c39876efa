// Files that come in and go out. The engine finds them in a file system in memory.
import type { FileSystem } from "./engine";

const DOWNLOADS = "Downloads";

export function prepareFiles(files: FileSystem): void {
  files.mkdirTree(`/files/${DOWNLOADS}`);
  files.chdir("/files");
}

/** Returns their paths. */
export async function takeFiles(files: FileSystem, chosen: File[]): Promise<string[]> {
  for (const file of chosen) {
    const bytes = await file.arrayBuffer().catch(() => {
      throw new Error(
        `${file.name} cannot be read here. If it is a folder, drop its files; if it is huge, use opweave serve.`,
      );
    });
    files.writeFile(file.name, new Uint8Array(bytes), { canOwn: true });
  }
  return chosen.map((file) => file.name).sort(new Intl.Collator("en", { numeric: true }).compare);
}

export function chooseFiles(use: (chosen: File[]) => void): void {
  const chooser = Object.assign(document.createElement("input"), { type: "file", multiple: true });
  chooser.addEventListener("change", () => use(Array.from(chooser.files ?? [])));
  chooser.click();
}

export function listenForDrops(element: HTMLElement, use: (dropped: File[]) => void): void {
  element.addEventListener("dragover", (event) => event.preventDefault());
  element.addEventListener("drop", (event) => {
    event.preventDefault();
    use(Array.from(event.dataTransfer?.files ?? []));
  });
}

/** Hands the user all that the engine has written. */
export function deliverDownloads(files: FileSystem): void {
  for (const name of files.readdir(DOWNLOADS)) {
    if (name === "." || name === "..") continue;
    const path = `${DOWNLOADS}/${name}`;
    const href = URL.createObjectURL(new Blob([files.readFile(path)], { type: "application/octet-stream" }));
    files.unlink(path);
    Object.assign(document.createElement("a"), { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  }
}
