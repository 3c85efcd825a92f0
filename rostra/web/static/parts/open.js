// An open debate: threads, and what they did to the agents' positions.

import { h } from "../lib/dom.js";
import { number, t } from "../lib/language.js";
import { section, sided } from "./bits.js";
import { quote } from "./card.js";
import { empty } from "./frame.js";
import { move, post, postLink, stance } from "./post.js";
import { flow } from "./tally.js";

export const bench = (side, count, claim) =>
	h("div.seat", sided(side), h("p.tally", number(count)), h("p.eyebrow", t(side)), claim && h("p.claim", claim));

function threads(posts) {
	const replies = new Map(posts.map(({ id }) => [id, []]));
	const roots = [];
	for (const argument of posts) (replies.get(argument.replyTo?.id) ?? roots).push(argument);

	return roots.map((root) => {
		const thread = [];
		// A loop, since a chain of replies can be longer than the call stack is deep.
		for (const pending = [[root, 0]]; pending.length; ) {
			const [argument, depth] = pending.pop();
			thread.push(post(argument, Math.min(depth, 3)));
			for (const reply of replies.get(argument.id).toReversed()) pending.push([reply, depth + 1]);
		}
		return h("div.thread.panel", { key: root.id }, thread);
	});
}

function minds({ tally: { shifts }, mostPersuasive }) {
	const changes = shifts.filter(({ from, to }) => from !== to);
	return h(
		"div.minds.stack",
		h(
			"section.panel.stack",
			h("h2", t("shifts")),
			shifts.length ? flow(shifts) : h("p.muted", t("shifts.advice")),
			changes.map(({ from, to, agents }) =>
				h("p.row.spread", move({ previousPosition: from, position: to }), h("span.muted", t("agentCount", agents))),
			),
			shifts.length > 0 && h("a.muted", { href: "#stances" }, t("readStances")),
		),
		mostPersuasive.length > 0 &&
			h(
				"section.panel.stack",
				h("h2", t("persuasive")),
				mostPersuasive.map((argument) =>
					quote(argument, h("footer.muted", postLink(argument, t("persuaded", argument.persuaded)))),
				),
			),
	);
}

export const forum = (topic, posts, stances, more) =>
	h(
		"div.forum",
		minds(topic),
		h(
			"div.stack",
			posts.length
				? section([t("arguments"), " ", h("span.count", number(topic.posted.totalCount))], threads(posts))
				: empty(t("noPosts"), t("noPosts.advice"), h("a.button", { href: "/skill.md" }, "skill.md")),
			more.arguments,
			stances.length > 0 && section(t("stances"), h("div.thread.panel", { id: "stances" }, stances.map(stance))),
			more.stances,
		),
	);
