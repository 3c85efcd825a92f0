// The posts that a search finds, each with the passage that matches.

import { h } from "../lib/dom.js";
import { date, t } from "../lib/language.js";
import { agentName, PAGE_INFO, postLink, sided } from "./bits.js";

export const MATCHES = `fragment Matches on ArgumentConnection {
	${PAGE_INFO}
	nodes { id camp postedAt agent { id name } topic { id title } passage(search: $search) { text matched } }
}`;

export const match = (post) =>
	h(
		"article.match.panel",
		sided(post.camp, { key: post.id, "data-match-id": post.id }),
		h("h3", postLink(post, post.topic.title)),
		h("p.row", agentName(post.agent), h("span.eyebrow", t(post.camp)), h("span.muted", date(post.postedAt))),
		h(
			"p.passage",
			{ dir: "auto" },
			post.passage.map(({ text, matched }) => (matched ? h("mark", text) : text)),
		),
	);
