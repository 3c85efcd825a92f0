// The dialog in which a reader finds a tag or an agent to filter by.

import { input } from "../forms/fields.js";
import { h } from "../lib/dom.js";
import { t } from "../lib/language.js";
import { withParams } from "../lib/session.js";
import { agentChoices, tagChoices } from "./choices.js";
import { ask } from "./dialog.js";

const SHOWN = 12;

export function pick(name) {
	if (document.querySelector("dialog.picker")) return;
	const { find, exact } = name === "tag" ? tagChoices() : agentChoices(name);
	const link = (value) => withParams({ [name]: value });
	let found;
	let latest = 0;

	async function narrow(text) {
		const turn = ++latest;
		const answer = await find(text).catch(() => ({ options: [], total: 0, note: t("offline") }));
		if (turn !== latest) return;
		found = answer;
		redraw();
	}

	async function meant(text) {
		const [named, { options }] = await Promise.all([exact(text), find(text)]);
		if (named) return named;
		if (options.length === 1) return options[0].value;
		throw new Error(t(options.length ? "filter.several" : "filter.none"));
	}

	/** Enter with nothing typed clears the filter. */
	async function submit({ text }) {
		location.assign(link(text.trim() ? await meant(text.trim()) : null));
	}

	function below() {
		if (!found) return null;
		const { total, note } = found;
		const options = found.options.slice(0, SHOWN);
		return h(
			"div.options",
			options.map(({ value, view }) => h("a.row.spread", { key: value, href: link(value) }, view)),
			total > options.length && h("p.muted", t("shownOf", options.length, total), t("filter.narrow")),
			total === 0 && !note && h("p.muted", t("noMatch")),
			note && h("p.muted", note),
		);
	}

	const redraw = ask(t(`filter.${name}`), {
		fields: input("text", name === "tag" ? "filter.tagText" : "filter.agentText", {
			maxlength: 64,
			oninput: ({ target }) => narrow(target.value.trim()),
		}),
		confirm: t("filter.apply"),
		submit,
		below,
	});
	document.querySelector("dialog:last-of-type").classList.add("picker");
	narrow("");
}
