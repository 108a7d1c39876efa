// The same code runs as a page, as that page's worker, and for a notebook's widgets.
import { showPage } from "./page";
import { workForPage } from "./worker";

export { showWidget } from "./widget";

if (typeof document === "undefined") workForPage();
else if (document.currentScript?.id === "opweave-code") showPage();
