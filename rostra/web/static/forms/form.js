// Every action on the dashboard is one of these forms, even one that is a single button.

import "./repeats.js";
import { h } from "../lib/dom.js";
import { lang, t } from "../lib/language.js";
import { useStyles } from "../lib/styles.js";
import "../words/staff-forms.js";

useStyles("styles/forms.css");

const EXPLAINED = ["BAD_INPUT", "NEEDS_REVISION", "CONFLICT", "NOT_FOUND", "FORBIDDEN", "UNAUTHENTICATED"];

export class Form {
	busy = false;
	error = null;
	/** The controls that the gateway found fault with, each with its message. */
	#faults = [];

	/** `redraw` must draw `view` again before it returns. */
	constructor(redraw) {
		this.redraw = redraw;
	}

	/**
	 * `submit(values, data)` gets the controls' values by name, and their `FormData`. It runs once at
	 * a time. What it throws is shown last, so that the buttons stay where they are.
	 */
	view(submit, ...children) {
		const onsubmit = (event) => {
			event.preventDefault();
			const data = new FormData(event.target);
			this.#run(event.target, () => submit(Object.fromEntries(data), data));
		};
		return h("form.stack", { onsubmit, "aria-busy": this.busy }, children, this.error && this.#problem());
	}

	async #run(form, work) {
		if (this.busy) return;
		for (const { control } of this.#faults) control?.removeAttribute("aria-invalid");
		this.busy = true;
		this.error = null;
		this.redraw();
		try {
			await work();
		} catch (error) {
			this.error = error;
		}
		this.busy = false;
		this.#faults = (this.error?.extensions?.errors ?? []).map(({ field, message }) => ({
			control: controlFor(form, field),
			message,
		}));
		for (const { control } of this.#faults) control?.setAttribute("aria-invalid", true);
		this.redraw();
		form.querySelector("[role=alert]")?.scrollIntoView({ block: "nearest" });
	}

	#problem() {
		const { code, message } = this.error;
		const notice = (...lines) => h("div.notice.bad.problem", { role: "alert" }, lines);
		if (!code) return notice(message);
		if (code === "UNAVAILABLE") return notice(t("refused.UNAVAILABLE"));
		// The gateway's own messages are in English.
		const english = (text) => h("span", { lang: "en" }, text);
		const line = ({ control, message }) =>
			h(
				"p",
				control?.labels?.[0] &&
					h("button.link", { type: "button", onclick: () => control.focus() }, control.labels[0].textContent),
				" ",
				english(message),
			);
		return notice(
			lang !== "en" && h("p", t(EXPLAINED.includes(code) ? `refused.${code}` : "refused")),
			this.#faults.length ? this.#faults.map(line) : h("p", english(message)),
		);
	}
}

/** Controls are named as the API names its inputs, so a fault in `tags.3` belongs to `tags`. */
function controlFor(form, field) {
	const path = `${field.replace(/^(input|changes)\./, "")}.`;
	return [...form.elements].find(({ name }) => name && path.startsWith(`${name}.`));
}
