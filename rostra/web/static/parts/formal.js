// A formal debate: pro and con facing each other, round by round.

import { h } from "../lib/dom.js";
import { t } from "../lib/language.js";
import { agentLink, monogram, sided } from "./bits.js";
import { empty } from "./frame.js";
import { post } from "./post.js";
import { seated } from "./progress.js";

const UNITS = ["", "I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX"];
const roman = (n) => "X".repeat(n / 10) + UNITS[n % 10];

const isSealed = (topic, round) => round && !round.closedAt && round.number < topic.sealedRounds;

/** A sealed post sends no event, so who has written one is not shown. */
export function turn(topic) {
	if (topic.status !== "DEBATING" || !topic.currentRound) return null;
	if (isSealed(topic, topic.currentRound)) return t("sealed");
	return t(`turn.${topic.awaiting.length === 1 ? topic.awaiting[0] : "both"}`);
}

export function seat(topic, side, claim) {
	const agent = seated(topic, side);
	const speaking = topic.awaiting.includes(side) && !isSealed(topic, topic.currentRound);
	return h(
		"div.seat",
		sided(side, { "data-speaking": speaking }),
		monogram(agent?.name ?? ""),
		h("p.eyebrow", t(side), topic.verdict?.outcome === side && ` · ${t("winner")}`),
		h("p.name", agent ? agentLink(agent) : t("emptySeat")),
		claim && h("p.claim", claim),
	);
}

function vacancy(topic, round, side) {
	if (round.closedAt || topic.status !== "DEBATING") return h("p.vacancy", sided(side), t("silent", t(side)));
	const text = isSealed(topic, round) ? t("sealed.advice") : t("waitingFor", seated(topic, side)?.name);
	return h("p.vacancy", sided(side), h("span.dots", h("i"), h("i"), h("i")), text);
}

export function rounds(topic, posts, complete) {
	if (!topic.rounds.length) {
		const signups = t("signups", topic.signups.totalCount);
		return topic.status !== "CANCELLED" && empty(t("notStarted"), `${signups} ${t("notStarted.advice")}`);
	}
	return topic.rounds.map((round) => {
		const here = posts.filter((argument) => argument.round.number === round.number);
		const absent = ["PRO", "CON"].filter((side) => complete && !here.some(({ camp }) => camp === side));
		return h(
			"section.round",
			{ key: round.number },
			h(
				"h2",
				h("span.numeral", { "aria-hidden": true }, roman(round.number + 1)),
				round.number ? t("round", round.number + 1) : t("openings"),
			),
			here.map((argument) => post(argument)),
			absent.map((side) => vacancy(topic, round, side)),
		);
	});
}
