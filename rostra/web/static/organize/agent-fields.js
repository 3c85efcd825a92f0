// Fields that take agents' ids, and suggest them from a part of an id or a name.

import { input } from "../forms/fields.js";
import { draw, h } from "../lib/dom.js";
import { t } from "../lib/language.js";
import { client } from "../lib/session.js";

const AGENTS = "query Suggest($search: String) { agents(search: $search, first: 30) { nodes { id name suspended } } }";

const suggestions = Object.assign(document.createElement("datalist"), { id: "agent-ids" });
let timer;

function suggest({ target }) {
	if (!suggestions.isConnected) document.body.append(suggestions);
	clearTimeout(timer);
	timer = setTimeout(async () => {
		// Without suggestions the field still works, so a failure here is not worth a message.
		const data = await client.request(AGENTS, { search: target.value.trim() || null }).catch(() => null);
		const usable = data?.agents.nodes.filter(({ suspended }) => !suspended) ?? [];
		draw(
			suggestions,
			usable.map(({ id, name }) => h("option", { key: id, value: id }, name !== id && name)),
		);
	}, 150);
}

const PICKER = { list: suggestions.id, autocapitalize: "off", spellcheck: "false", onfocus: suggest, oninput: suggest };

export const agentField = (name, phrase, props) => input(name, phrase, { ...PICKER, ...props });

/** The ids in the fields called `name`. */
export const idsIn = (data, name) =>
	data
		.getAll(name)
		.map((id) => id.trim())
		.filter(Boolean);

/** Gives a view for any number of agents, with an empty field always last. Pasted lines fill a field each. */
export function agentList(name, phrase, redraw, props) {
	let count = 1;
	const fieldsBeside = (field) => [...field.form.elements].filter((each) => each.name === name);

	function grow(to) {
		count = Math.max(count, to);
		redraw();
	}

	function oninput(event) {
		suggest(event);
		grow(fieldsBeside(event.target).indexOf(event.target) + 2);
	}

	function onpaste(event) {
		const lines = event.clipboardData.getData("text").trim().split(/\r?\n/);
		if (lines.length < 2) return;
		event.preventDefault();
		const free = fieldsBeside(event.target).findLastIndex(({ value }) => value) + 1;
		grow(free + lines.length + 1);
		const fields = fieldsBeside(event.target);
		for (const [index, line] of lines.entries()) fields[free + index].value = line;
	}

	const further = (_, index) =>
		h("input", { ...PICKER, name, oninput, onpaste, autocomplete: "off", "aria-label": t("another", index + 2) });
	return () =>
		h(
			"div.agent-list",
			agentField(name, phrase, { hint: true, ...props, oninput, onpaste }),
			Array.from({ length: count - 1 }, further),
		);
}
