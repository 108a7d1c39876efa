"""Makes viewer.html: the TypeScript, the engine and a Content-Security-Policy in one file.

usage: build_page.py FOLDER_OF_ENGINE OUTPUT_FOLDER
"""

import base64
import hashlib
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).parent
NOTICE = (
    "Made with opweave (Apache-2.0). This file includes the Liberation fonts (Google and Red Hat, OFL-1.1), "
    "GNU FriBidi and libcsv (LGPL-2.1-or-later), FreeType (The FreeType Project), and libraries under MIT, "
    "BSD, Zlib, Boost and Apache licences. opweave's NOTICE lists them. Its wheel holds their terms, and the "
    "source to rebuild this viewer, in .dist-info/licenses."
)


def bundle(entry: str, *flags: str) -> str:
    command = ["esbuild", str(HERE / entry), "--bundle", "--minify", "--target=es2022", "--log-level=warning"]
    return subprocess.run([*command, *flags], check=True, stdout=subprocess.PIPE, text=True).stdout


def main(engine: Path, output: Path) -> None:
    code = bundle("main.ts", "--global-name=opweaveShell", f"--alias:compiled-engine={engine / 'engine.js'}")
    widget = bundle("widget_loader.ts", "--format=esm")
    packed = subprocess.run(
        ["zstd", "-19", "-cq", engine / "engine.wasm"], check=True, stdout=subprocess.PIPE
    )
    wasm = base64.b64encode(packed.stdout).decode()
    unpacker = base64.b64encode((engine / "unpacker.wasm").read_bytes()).decode()
    digest = base64.b64encode(hashlib.sha256(code.encode()).digest()).decode()
    policy = (
        f"default-src 'none'; script-src 'sha256-{digest}' 'wasm-unsafe-eval'; worker-src blob:; "
        "connect-src 'self'; img-src data:; base-uri 'none'; form-action 'none'"
    )
    icon = base64.b64encode((HERE / "icon.svg").read_bytes()).decode()
    # setup.ts copies the elements that have `data-page` when it writes another page.
    head = [
        '<meta data-page charset="utf-8">',
        f'<meta data-page http-equiv="Content-Security-Policy" content="{policy}">',
        '<meta data-page name="viewport" content="width=device-width, initial-scale=1">',
        '<meta data-page name="color-scheme" content="light dark">',
        f'<meta data-page name="generator" content="{NOTICE}">',
        f'<link data-page rel="icon" href="data:image/svg+xml;base64,{icon}">',
        "<title data-page>opweave</title>",
        f'<script data-page type="application/octet-stream" id="opweave-engine">{wasm}</script>',
        f'<script data-page type="application/octet-stream" id="opweave-unpacker">{unpacker}</script>',
        f'<script data-page type="text/plain" id="opweave-widget">{widget}</script>',
        f'<script data-page id="opweave-code">{code}</script>',
    ]
    body = "<noscript data-page>opweave needs JavaScript to show this graph.</noscript>"
    page = f'<!doctype html>\n<html lang="en"><head>{"".join(head)}</head><body>{body}</body></html>\n'
    (output / "viewer.html").write_text(page, encoding="utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
