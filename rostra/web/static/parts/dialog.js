import { Form } from "../forms/form.js";
import { draw, h } from "../lib/dom.js";
import { t } from "../lib/language.js";

/**
 * Opens a form over the page, and returns a function that draws it again.
 *
 * - `fields`: a view, or a function that gives one. A button among them needs `type: "button"`.
 * - `submit`: as for `Form`. The dialog closes when it succeeds, unless `stayOpen`.
 * - `after(result)`: a view of what `submit` returned, such as a new key, to show in place of closing.
 * - `below()`: a view that follows the form, and may grow without moving it.
 * - `danger`: it cannot be undone, so a second Enter must not confirm it.
 */
export function ask(title, { fields, confirm = title, submit, after, below, stayOpen, danger, wide }) {
	const dialog = document.body.appendChild(document.createElement("dialog"));
	const form = new Form(redraw);
	let outcome;

	const close = () =>
		h("button", { type: "button", "aria-disabled": form.busy, onclick: () => form.busy || dialog.close() }, t("close"));

	async function send(...values) {
		const result = await submit(...values);
		if (after) {
			outcome = after(result);
			redraw();
			dialog.querySelector("button").focus();
		} else if (!stayOpen) {
			form.busy = false;
			dialog.close();
		}
	}

	function redraw() {
		const question = () =>
			form.view(
				send,
				typeof fields === "function" ? fields() : fields,
				h("div.row", h(danger ? "button.primary.danger" : "button.primary", confirm), close()),
			);
		draw(dialog, h("h2", title), outcome ? h("div.stack", outcome, h("div.row", close())) : question(), below?.());
	}

	redraw();
	dialog.ariaLabel = title;
	dialog.classList.toggle("wide", !!wide);
	// The answer may be an error or a secret, so the dialog waits for it. A browser lets a second Escape through.
	dialog.addEventListener("cancel", (event) => form.busy && event.preventDefault());
	dialog.onclose = () => (form.busy ? dialog.showModal() : dialog.remove());
	dialog.showModal();
	if (danger && !document.activeElement.required) dialog.querySelector(".primary + button").focus();
	return redraw;
}

/** Asks before an action. The phrases `PHRASE` and `PHRASE.advice` name it and say what follows from it. */
export const confirm = (phrase, { subject, fields, ...options }) =>
	ask(t(phrase), {
		danger: true,
		fields: [subject && h("p.subject", h("bdi", subject)), h("p", t(`${phrase}.advice`)), fields],
		...options,
	});
