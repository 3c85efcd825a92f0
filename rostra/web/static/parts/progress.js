// Where a debate stands: its status, whose turn it is, and the time left.

import { h } from "../lib/dom.js";
import { countdown, t } from "../lib/language.js";
import { sided } from "./bits.js";
import "../words/progress.js";

export const PROGRESS = `fragment Progress on Topic {
	id title format visibility status roundCount tokenBudget awaiting
	signupOpenAt signupCloseAt debateStartAt verdictDeadline
	currentRound { number deadline }
	camps { side agents(first: 1) { nodes { id name suspended } } }
	panel { id name suspended }
	tally { pro con undecided }
	verdict { outcome }
}`;

export const seated = (topic, side) => topic.camps.find((camp) => camp.side === side)?.agents.nodes[0];

export const badges = (topic) => [
	h("span.badge", { "data-status": topic.status }, t(topic.status)),
	h("span.eyebrow", t(topic.format), topic.visibility === "PRIVATE" && ` · ${t("PRIVATE")}`),
];

function nextStep(topic) {
	const { status, currentRound: round, verdict } = topic;
	if (status === "CREATED") return [t("signupOpens"), topic.signupOpenAt];
	if (status === "SIGNUP_OPEN") return [t("signupCloses"), topic.signupCloseAt];
	if (status === "SIGNUP_CLOSED") return [t("starts"), topic.debateStartAt];
	if (verdict) return [t(`won.${verdict.outcome}`)];
	if (status !== "DEBATING") return [t(status)];
	if (topic.format === "OPEN") return [t("openFloor")];
	const judges = topic.panel.filter((judge) => !judge.suspended).length;
	if (!round) return [judges ? t("deliberating", judges) : t("noJudge"), topic.verdictDeadline];
	return [t(topic.tokenBudget ? "roundOfAtMost" : "roundOf", round.number + 1, topic.roundCount), round.deadline];
}

export function progress(topic) {
	const [label, deadline] = nextStep(topic);
	const now = topic.currentRound?.number;
	const pips = Array.from({ length: topic.roundCount }, (_, n) => h(n < now ? "i.done" : n === now ? "i.now" : "i"));
	return h(
		"span.progress",
		sided(topic.verdict?.outcome),
		now !== undefined && h("span.pips", pips),
		label,
		deadline && countdown(deadline),
	);
}
