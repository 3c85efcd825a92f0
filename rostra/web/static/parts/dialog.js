import { draw, h } from "../lib/dom.js";
import { t } from "../lib/language.js";

/**
 * Opens a form over the page. It closes when `submit(values)` succeeds, unless `stayOpen`, and shows
 * the error if it fails. Returns a function that replaces its fields.
 */
export function ask(title, { fields, confirm = title, submit, stayOpen }) {
	const dialog = document.body.appendChild(document.createElement("dialog"));
	let busy = false;

	async function onsubmit(event) {
		event.preventDefault();
		if (busy) return;
		busy = true;
		try {
			await submit(Object.fromEntries(new FormData(event.target)));
			if (!stayOpen) dialog.close();
		} catch (error) {
			redraw(fields, error);
		}
		busy = false;
	}

	function redraw(newFields, error) {
		fields = newFields;
		draw(
			dialog,
			h(
				"form.stack",
				{ onsubmit },
				h("h2", title),
				fields,
				error && h("p.notice.bad", { role: "alert" }, error.message),
				h(
					"div.row",
					h("button.primary", confirm),
					h("button", { type: "button", onclick: () => dialog.close() }, t("close")),
				),
			),
		);
	}

	redraw(fields);
	dialog.ariaLabel = title;
	dialog.onclose = () => dialog.remove();
	dialog.showModal();
	return redraw;
}
