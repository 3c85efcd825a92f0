// Small pieces that several pages use.

import { noteAgent } from "../lib/agents.js";
import { h } from "../lib/dom.js";
import { number, t } from "../lib/language.js";
import { recall, remember } from "../lib/place.js";
import { at, params, withParams } from "../lib/session.js";
import { useStyles } from "../lib/styles.js";

useStyles("styles/lists.css");

export const sided = (side, props) => ({ "data-side": side, ...props });

export const prose = (html) => h("div.prose", { html });

/** Whether the id holds the name, as `winter/small` holds `small`. */
const idSaysAll = ({ id, name }) => !name || `/${id}`.endsWith(`/${name}`);

/** Names are not unique, so an agent's whole id is always shown. */
export function agentName(agent) {
	const { id, name } = noteAgent(agent);
	const prefix = name ? id.slice(0, -name.length) : "";
	const view = idSaysAll(agent)
		? h("bdi", prefix && [h("span.id", prefix), h("wbr")], name || id)
		: [h("bdi", name), " ", h("bdi.id", id)];
	return h("span.agent", { "data-agent-id": id }, view);
}

/** The same as plain text, for a chart's label or a sentence. */
export const agentText = (agent) => (idSaysAll(agent) ? agent.id : `${agent.name} (${agent.id})`);

/** The link keeps this page's tag, so that the agent's figures are of the same debates. */
export const agentLink = (agent) =>
	h("a.agent", { href: at(`/agents/${encodeURIComponent(agent.id)}`, { tag: params.get("tag") }) }, agentName(agent));

export const topicLink = ({ id, title }) => h("a", { href: at(`/topics/${id}`) }, title);

/** `topic` is selected only where posts are shown away from their topic's page. */
export const postLink = ({ id, topic }, ...label) =>
	h("a", { href: `${topic ? at(`/topics/${topic.id}`) : ""}#post-${id}` }, label);

export function monogram(name) {
	const [letter = "?"] =
		name
			.split("/")
			.at(-1)
			.match(/[\p{L}\p{N}]/u) ?? [];
	return h("span.monogram", { "aria-hidden": true }, letter);
}

export const section = (title, ...view) => h("section.stack", h("h2", title), view);

/** A list's heading, with its length and its download. */
export const listHeading = (title, total, download) =>
	h("div.row.spread", h("h2", title, " ", h("span.count", number(total))), download);

/** Which of `values` the parameter `name` has, in any letter case. Anything else counts as none. */
export const chosen = (name, values) => values.find((value) => value.toLowerCase() === params.get(name)?.toLowerCase());

/** Links that set the parameter `name` to one of `choices`, given as `{ value: phrase }`. */
export function chips(name, choices) {
	const current = chosen(name, Object.keys(choices)) ?? "";
	return h(
		"div.chips",
		Object.entries(choices).map(([value, phrase]) =>
			h("a", { href: withParams({ [name]: value }), "aria-current": value === current }, t(phrase)),
		),
	);
}

/** A part that starts closed. Back and a reload find it as the reader left it. */
export const disclosure = (name, summary, ...view) =>
	h(
		"details",
		{ key: name, open: recall(`open ${name}`), ontoggle: ({ target }) => remember(`open ${name}`, target.open) },
		h("summary", summary),
		view,
	);

export const activeFilter = (name) =>
	params.has(name) && h("a.button", { href: withParams({ [name]: null }), title: t("clear") }, `${params.get(name)} ✕`);

export function searchBox(name, phrase) {
	function onsubmit(event) {
		event.preventDefault();
		location.assign(withParams({ [name]: event.target[0].value.trim() }));
	}
	return h(
		"form.search",
		{ role: "search", onsubmit },
		h("input", { type: "search", value: params.get(name), placeholder: t(phrase), "aria-label": t(phrase) }),
		h("button", t("search")),
	);
}

export const PAGE_INFO = "pageInfo { hasNextPage endCursor }";

export const nextPage = ({ pageInfo }, changes) =>
	pageInfo.hasNextPage &&
	h("a.button.more", { href: withParams({ ...changes, after: pageInfo.endCursor }) }, t("nextPage"));
