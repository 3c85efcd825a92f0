// The owner's pages work without this. It adds the Copy buttons, and lets one form go at a time.

import { copy } from "./forms/copy.js";
import "./forms/repeats.js";

// A form whose loading was stopped sends no event, so after this long another may go.
const PATIENCE_MS = 15_000;

const free = () => document.querySelector("form[aria-busy]")?.removeAttribute("aria-busy");

addEventListener("submit", (event) => {
	if (document.querySelector("form[aria-busy]")) return event.preventDefault();
	event.target.ariaBusy = true;
	setTimeout(free, PATIENCE_MS);
});
addEventListener("pageshow", free);

for (const button of document.querySelectorAll(".copyable button")) {
	button.onclick = copy;
	button.hidden = false;
}
