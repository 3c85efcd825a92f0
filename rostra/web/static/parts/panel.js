// A topic's judges when there are several: who they are, how they split, and each one's reasons.

import { h } from "../lib/dom.js";
import { t } from "../lib/language.js";
import { agentLink, agentName, disclosure, listHeading, sided } from "./bits.js";
import { download } from "./lists.js";
import { tokens } from "./post.js";
import { reasons } from "./verdict.js";

const OUTCOMES = ["PRO", "DRAW", "CON", null];

const isLate = (topic, ballot) => new Date(ballot.producedAt) > new Date(topic.decidedAt);

/** A dot for each judge, and the count in words. */
export function split({ panel, ballots }) {
	if (panel.length < 2 || !ballots.length) return null;
	const groups = OUTCOMES.map((outcome) => ({
		side: outcome ?? "JUDGE",
		phrase: `votes.${outcome}`,
		count: ballots.filter((ballot) => ballot.outcome === outcome).length,
	}))
		.concat({ phrase: "votes.missing", count: panel.length - ballots.length })
		.filter(({ count }) => count > 0);
	return h(
		"p.row.votes",
		h(
			"span",
			groups.map(({ side, count }) => Array.from({ length: count }, () => h("i", sided(side)))),
		),
		groups.map(({ phrase, count }) => t(phrase, count)).join(" · "),
	);
}

function seat(topic, judge) {
	const ballot = topic.ballots.find((each) => each.judge.id === judge.id);
	if (!ballot) {
		const note = judge.suspended ? t("suspended") : topic.ballots.length > 0 && t("ballot.missing");
		return h("div.ballot.seated", { key: judge.id }, agentLink(judge), note && h("span.muted", note));
	}
	const summary = [
		agentName(judge),
		isLate(topic, ballot) && h("span.muted", t("ballot.late")),
		h("span.eyebrow", t(`ballot.${ballot.outcome}`)),
	];
	return h(
		"div.ballot",
		sided(ballot.outcome ?? "JUDGE", { key: judge.id, "data-ballot-id": ballot.id }),
		disclosure(
			ballot.id,
			summary,
			h(
				"div.ruling.stack",
				reasons(ballot, topic.verdictSchema.shape),
				h("p.muted", t("JUDGE"), " ", agentLink(judge), tokens(ballot) && ` · ${tokens(ballot)}`),
			),
		),
	);
}

const row = (topic, ballot) => ({
	judge_id: ballot.judge.id,
	judge_name: ballot.judge.name,
	outcome: ballot.outcome,
	is_verdict: ballot.id === topic.verdict.id,
	value: JSON.stringify(ballot.value),
	rationale: ballot.rationale,
	tokens_input: ballot.tokensInput,
	tokens_output: ballot.tokensOutput,
	produced_at_utc: new Date(ballot.producedAt),
});

function explanation(topic) {
	if (!topic.verdict) return topic.status !== "CANCELLED" && t("panel.sealed");
	return [t("panel.rule"), topic.ballots.some((ballot) => isLate(topic, ballot)) && ` ${t("panel.late")}`];
}

export function panel(topic) {
	const { panel: judges, ballots } = topic;
	if (judges.length < 2) return null;
	const rows = () => ballots.map((ballot) => row(topic, ballot));
	return h(
		"section.ballots.panel.stack",
		{ id: "panel" },
		listHeading(t("panel"), judges.length, ballots.length > 0 && download("ballots", rows)),
		h("p.muted", explanation(topic)),
		judges.map((judge) => seat(topic, judge)),
	);
}
