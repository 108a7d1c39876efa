// Talks to `opweave serve`, at whatever path a proxy has put it.
import type { Bytes, Report } from "./engine";

const LOOK_EVERY_MS = 700;
const GONE = "The server does not answer. Check that opweave serve and the SSH tunnel are still running.";

async function request(route: string, query: string, init: RequestInit = {}): Promise<Response> {
  const url = new URL(location.pathname.replace(/\/?$/, `/${route}`).replace(/^\/+/, "/"), location.origin);
  url.search = query;
  url.searchParams.set("token", new URLSearchParams(location.search).get("token") ?? "");
  const response = await fetch(url, init).catch(() => {
    throw new Error(GONE);
  });
  if (!response.ok)
    throw new Error(`The server says ${response.status}: ${(await response.text()).slice(0, 300)}`);
  return response;
}

/** The answer comes after lines that tell the progress. */
export async function ask(
  route: "source" | "layout",
  query: string,
  body: Bytes | null,
  report: Report,
  signal: AbortSignal,
): Promise<Bytes> {
  const response = await request(route, query, { method: body ? "POST" : "GET", body, signal });
  const reader = response.body?.getReader();
  const pieces: Bytes[] = [];
  let line = "";
  let outcome = "";
  for (let read = await reader?.read(); read?.value; read = await reader?.read()) {
    let rest = read.value;
    while (!outcome && rest.length > 0) {
      const end = rest.indexOf(10) + 1 || rest.length;
      line += new TextDecoder().decode(rest.subarray(0, end));
      rest = rest.subarray(end);
      if (!line.endsWith("\n")) continue;
      const [kind = "", fraction, ...step] = line.trim().split(" ");
      line = "";
      if (kind === "progress") report(step.join(" "), Number(fraction));
      else outcome = kind;
    }
    pieces.push(rest);
  }
  const answer = new Blob(pieces);
  if (outcome !== "answer") throw new Error(outcome === "error" ? await answer.text() : GONE);
  return new Uint8Array(await answer.arrayBuffer());
}

export async function watchFiles(changed: () => void, failed: (message: string) => void): Promise<never> {
  let known: string | undefined;
  for (let failures = 0; ; await new Promise((resolve) => setTimeout(resolve, LOOK_EVERY_MS))) {
    try {
      const version = await (await request("version", "")).text();
      if (known !== undefined && version !== known) changed();
      known = version;
      failures = 0;
    } catch (error) {
      // A tunnel may stumble once.
      if (++failures === 3) failed((error as Error).message);
    }
  }
}
