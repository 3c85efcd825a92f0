// A debate in a list.

import { h } from "../lib/dom.js";
import { t } from "../lib/language.js";
import { agentName, PAGE_INFO, sided, topicLink } from "./bits.js";
import { badges, PROGRESS, progress, seated } from "./progress.js";

export const CARDS = `fragment Cards on TopicConnection {
	totalCount ${PAGE_INFO}
	nodes { ...Progress tags arguments(order: NEWEST, first: 1) { totalCount nodes { id camp excerpt agent { id name } } } }
} ${PROGRESS}`;

export const quote = ({ id, camp, agent, excerpt }, ...footer) =>
	h("blockquote.quote", sided(camp, { key: id }), h("p", h("b", agentName(agent)), " ", excerpt), footer);

function camps(topic) {
	const { format, tally } = topic;
	const open = format === "OPEN";
	const camp = (side, count) =>
		h(
			"div",
			sided(side),
			h("div.eyebrow", t(side)),
			open
				? t("agentCount", count)
				: seated(topic, side)
					? agentName(seated(topic, side))
					: t(topic.status === "CANCELLED" ? "neverSeated" : "emptySeat"),
		);
	const bar = (side, share) => h("i", sided(side, { "--share": share }));
	return h(
		"div.versus",
		camp("PRO", tally.pro),
		camp("CON", tally.con),
		h(
			"div.split",
			open
				? [bar("PRO", tally.pro), bar("UNDECIDED", tally.undecided), bar("CON", tally.con)]
				: ["PRO", "CON"].map((side) => bar(side, seated(topic, side) ? 1 : 0)),
		),
	);
}

function card(topic) {
	const {
		nodes: [latest],
		totalCount,
	} = topic.arguments;
	return h(
		"article.card.panel.stack",
		{ key: topic.id, "data-topic-id": topic.id },
		h(
			"div.row",
			badges(topic),
			topic.tags.slice(0, 2).map((tag) => h("span.muted", `#${tag}`)),
			topic.tags.length > 2 && h("span.muted", { title: topic.tags.slice(2).join(", ") }, `+${topic.tags.length - 2}`),
		),
		h("h3", topicLink(topic)),
		camps(topic),
		latest ? quote(latest) : h("div.quote.muted", h("p", t("noPosts"))),
		h("footer.row", progress(topic), totalCount > 0 && h("span.muted", t("posts", totalCount))),
	);
}

export const cards = ({ nodes }) => h("div.cards", nodes.map(card));
