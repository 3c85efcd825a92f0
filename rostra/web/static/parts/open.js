// An open debate: threads, and what they did to the agents' positions.

import { h } from "../lib/dom.js";
import { number, t } from "../lib/language.js";
import { at } from "../lib/session.js";
import { listHeading, postLink, sided } from "./bits.js";
import { quote } from "./card.js";
import { MAX_PERSUASIVE, TOP } from "./debate.js";
import { downloadPosts, downloadStances } from "./downloads.js";
import { empty } from "./frame.js";
import { download } from "./lists.js";
import { move, post, stance } from "./post.js";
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

function persuasive({ mostPersuasive, allPersuasive }, readAll) {
	const shown = allPersuasive ?? mostPersuasive.slice(0, TOP);
	const row = ({ id, camp, agent, persuaded, excerpt }) => ({
		id,
		camp,
		agent_id: agent.id,
		agent_name: agent.name,
		persuaded,
		excerpt,
	});
	return h(
		"section.panel.stack",
		h("h2", t("persuasive")),
		shown.map((argument) => quote(argument, h("footer.muted", postLink(argument, t("persuaded", argument.persuaded))))),
		shown.length === MAX_PERSUASIVE && h("p.muted", t("persuasive.cut", shown.length)),
		h(
			"div.row.spread",
			!allPersuasive && mostPersuasive.length > TOP && h("button.more", { onclick: readAll }, t("showRest")),
			download("most-persuasive", async () => (await readAll()).map(row)),
		),
	);
}

function minds(topic, readPersuasive) {
	const { shifts } = topic.tally;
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
			shifts.length > 0 &&
				h(
					"div.row.spread",
					h("a.muted", { href: "#stances" }, t("readStances")),
					download("shifts", () => shifts),
				),
		),
		topic.mostPersuasive.length > 0 && persuasive(topic, readPersuasive),
	);
}

function noPosts({ status, rounds }) {
	if (status !== "DEBATING" || rounds.some(({ removed }) => removed.length)) return empty(t("noPosts"));
	return empty(t("nobodyYet"), t("nobodyYet.advice"), h("a.button", { href: at("/skill.md") }, "skill.md"));
}

export const forum = (topic, posts, stances, more) =>
	h(
		"div.forum",
		minds(topic, more.readPersuasive),
		h(
			"div.stack",
			posts.length
				? h("section.stack", listHeading(t("arguments"), topic.posted.totalCount, downloadPosts(topic)), threads(posts))
				: noPosts(topic),
			more.arguments,
			stances.length > 0 &&
				h(
					"section.stack",
					listHeading(t("stances"), topic.declared.totalCount, downloadStances(topic)),
					h("div.thread.panel", { id: "stances" }, stances.map(stance)),
				),
			more.stances,
		),
	);
