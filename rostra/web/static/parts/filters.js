// Filters by tag and by agent, which the reader picks from a list.

import { h } from "../lib/dom.js";
import { t } from "../lib/language.js";
import { client, params, withParams } from "../lib/session.js";
import { styled } from "../lib/styles.js";
import { empty } from "./frame.js";

const SIMILAR = `query SimilarTags($text: String, $tags: [String!]) {
	exact: topics(filter: { tags: $tags }, first: 1) { nodes { id } }
	totals { byTag(first: 1000) { key } }
	topics(filter: { search: $text }, first: 50) { nodes { tags } }
}`;

/** People type a tag as a page shows it, after a "#", and in any letter case. */
export const foldTag = (tag) => tag.normalize("NFKC").trim().replace(/^#/, "").toLowerCase();

/** For the parameter `name`, which is "tag", "agent" or "judge": a button that sets it, and a link that clears it. */
export function filter(name) {
	const value = params.get(name);
	const onclick = async () => (await styled(import("./picker.js"))).pick(name);
	return h(
		"span.filter",
		{ "data-set": value !== null },
		h("button", { onclick, "aria-haspopup": "dialog" }, t(`filter.${name}`), value ? [": ", h("bdi", value)] : " ▾"),
		value && h("a.button", { href: withParams({ [name]: null }), "aria-label": t("clear") }, "✕"),
	);
}

/**
 * Call this when a page has found nothing. If that is the fault of its `tag`, it goes to the tag that was meant,
 * or gives a view that says that there is none.
 */
export async function mistakenTag() {
	const typed = params.get("tag");
	if (!typed) return null;
	const { totals, topics, exact } = await client.request(SIMILAR, { text: typed, tags: [typed] });
	if (exact.nodes.length) return null;
	const tags = new Set([...totals.byTag.map(({ key }) => key), ...topics.nodes.flatMap((topic) => topic.tags)]);
	const similar = [...tags].filter((tag) => foldTag(tag) === foldTag(typed));
	if (similar.length === 1) location.replace(withParams({ tag: similar[0] }));
	return empty(
		t("noTag", typed),
		t("noTag.advice"),
		similar.map((tag) => h("a.button", { href: withParams({ tag }) }, `#${tag}`)),
		h("a.button", { href: withParams({ tag: null }) }, t("clear")),
	);
}
