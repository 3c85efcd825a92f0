// The dialog in which a reader finds a tag or an agent to filter by.

import { input } from "../forms/fields.js";
import { h } from "../lib/dom.js";
import { number, t } from "../lib/language.js";
import { client, withParams } from "../lib/session.js";
import { agentName } from "./bits.js";
import { ask } from "./dialog.js";
import { foldTag } from "./filters.js";

const SHOWN = 12;
const MAX_TAGS = 1000;
const TAGS = `query Tags { totals { byTag(first: ${MAX_TAGS}) { key debates } } }`;
const AGENTS = `query FindAgents($text: String) {
	agents(search: $text, first: ${SHOWN}) { totalCount nodes { id name } }
}`;

let tags;

async function findTags(text) {
	tags ??= (await client.request(TAGS)).totals.byTag;
	const found = tags.filter(({ key }) => foldTag(key).includes(foldTag(text)));
	const option = ({ key, debates }) => ({ value: key, view: [h("bdi", `#${key}`), h("span.muted", number(debates))] });
	return {
		options: found.slice(0, SHOWN).map(option),
		total: found.length,
		note: tags.length === MAX_TAGS && t("filter.commonest", MAX_TAGS),
	};
}

async function findAgents(text) {
	const { nodes, totalCount } = (await client.request(AGENTS, { text })).agents;
	return { options: nodes.map((agent) => ({ value: agent.id, view: agentName(agent) })), total: totalCount };
}

export function pick(name) {
	if (document.querySelector("dialog.picker")) return;
	const find = name === "tag" ? findTags : findAgents;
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

	/** Enter takes the only match, and otherwise what was typed. */
	async function submit({ text }) {
		const { options } = await find(text.trim());
		location.assign(link(options.length === 1 ? options[0].value : text.trim()));
	}

	function below() {
		if (!found) return null;
		const { options, total, note } = found;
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
