// Small pieces that several pages use.

import { h } from "../lib/dom.js";
import { t } from "../lib/language.js";
import { params, withParams } from "../lib/session.js";

export const sided = (side, props) => ({ "data-side": side, ...props });

export const prose = (html) => h("div.prose", { html });

export const agentLink = ({ id, name }) => h("a.agent", { href: `/agents/${encodeURIComponent(id)}` }, name);

export const topicLink = ({ id, title }) => h("a", { href: `/topics/${id}` }, title);

export function monogram(name) {
	const [letter = "?"] =
		name
			.split("/")
			.at(-1)
			.match(/[\p{L}\p{N}]/u) ?? [];
	return h("span.monogram", { "aria-hidden": true }, letter);
}

export const section = (title, ...view) => h("section.stack", h("h2", title), view);

/** Links that set the parameter `name` to one of `choices`, given as `{ value: phrase }`. */
const chosen = (name, value) => (params.get(name) ?? "").toLowerCase() === value.toLowerCase();

export const chips = (name, choices) =>
	h(
		"div.chips",
		Object.entries(choices).map(([value, phrase]) =>
			h("a", { href: withParams({ [name]: value }), "aria-current": chosen(name, value) }, t(phrase)),
		),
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
