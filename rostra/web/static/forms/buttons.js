import { h } from "../lib/dom.js";
import { t } from "../lib/language.js";

/** A button that opens a dialog. One that is not `available` keeps its place, so that its neighbours keep theirs. */
export const opener = (phrase, open, { available = true, danger } = {}) =>
	h(
		danger ? "button.danger" : "button",
		{ type: "button", "aria-haspopup": "dialog", "aria-disabled": !available, onclick: () => available && open() },
		t(phrase),
	);
