// A formal debate: pro and con facing each other, round by round.

import { h } from "../lib/dom.js";
import { t } from "../lib/language.js";
import { agentLink, agentText, monogram, sided } from "./bits.js";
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
	const others = side === "JUDGE" ? topic.panel.length - 1 : 0;
	const speaking = topic.awaiting.includes(side) && !isSealed(topic, topic.currentRound) && !agent?.suspended;
	return h(
		"div.seat",
		sided(side, { "data-speaking": speaking }),
		monogram(agent ? agent.name || agent.id : ""),
		h("p.eyebrow", t(others > 0 ? "chair" : side), topic.verdict?.outcome === side && ` · ${t("winner")}`),
		h("p.name", agent ? agentLink(agent) : t(topic.status === "CANCELLED" ? "neverSeated" : "emptySeat")),
		agent?.suspended && h("p", h("span.badge", t("suspended"))),
		others > 0 && h("a.muted", { href: "#panel" }, t("otherJudges", others)),
		claim && h("p.claim", claim),
	);
}

/** Stands where a side's post would be, and says why there is none. */
function vacancy(topic, round, side) {
	const agent = seated(topic, side);
	const note = (...view) => h("p.vacancy", sided(side), view);
	const waiting = (text) => note(h("span.dots", h("i"), h("i"), h("i")), text);
	if (round.removed.includes(side)) return note(t("takenDown", t(side)));
	if (round.closedAt || topic.status !== "DEBATING") {
		// Cancelling a sealed round publishes nothing, whatever was written.
		const unknown = topic.status === "CANCELLED" && round.number < topic.sealedRounds;
		return note(t(unknown ? "nothingPublished" : "silent", t(side)));
	}
	if (isSealed(topic, round)) return waiting(t("sealed.advice"));
	if (agent.suspended) return note(t("cannotPost", agentText(agent)));
	if (topic.awaiting.includes(side)) return waiting(t("waitingFor", agentText(agent)));
	return note(t("speaksFirst", t(side === "PRO" ? "CON" : "PRO")));
}

/** In the order of publication: pro and con face each other only where no question came between them. */
function exchanges(posts, vacancies) {
	const groups = [[]];
	for (const argument of posts) {
		if (argument.camp === "JUDGE") groups.push([post(argument)], []);
		else groups.at(-1).push(post(argument));
	}
	groups.at(-1).push(...vacancies);
	return groups.map((group, n) => group.length > 0 && h("div.exchange", { key: n }, group));
}

export function rounds(topic, posts, complete) {
	if (!topic.rounds.length) {
		const signups = topic.signupOpenAt && `${t("signups", topic.signups.totalCount)} `;
		return topic.status !== "CANCELLED" && empty(t("notStarted"), [signups, t("notStarted.advice")]);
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
			exchanges(
				here,
				absent.map((side) => vacancy(topic, round, side)),
			),
		);
	});
}
