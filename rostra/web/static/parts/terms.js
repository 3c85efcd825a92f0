// The terms that a debate is held on, the material that it was given, and why it was cancelled.

import { h } from "../lib/dom.js";
import { eitherOf, t, WORDS } from "../lib/language.js";
import { disclosure } from "./bits.js";
import { downloadPosts } from "./downloads.js";
import { tokens } from "./post.js";

const material = (topic, name) =>
	topic[name] &&
	h("div.panel.material", { key: name }, disclosure(name, t(name), h("p", { dir: "auto" }, topic[name])));

export function terms(topic) {
	const formal = topic.format === "FORMAL";
	const facts = [
		formal && topic.sealedRounds > 0 && t("sealedRounds", topic.sealedRounds),
		formal && topic.sealedRounds < topic.roundCount && t(`order.${topic.speakingOrder}`),
		tokens(topic),
		topic.tokenBudget && t("budget", topic.tokenBudget),
	].filter(Boolean);
	const parts = [
		facts.length > 0 &&
			h(
				"div.row.spread",
				h(
					"ul.row.muted",
					facts.map((fact) => h("li", fact)),
				),
				formal && topic.posted.totalCount > 0 && downloadPosts(topic),
			),
		material(topic, "context"),
		material(topic, "debaterContext"),
	];
	return parts.some(Boolean) && h("div.terms.stack", parts);
}

/** The gateway stores its own reasons in English, where an organizer's are in the organizer's words. */
function translated(reason) {
	const sides = /^No agent signed up for ((?:(?:pro|con|judge)(?: or )?)+)\.$/
		.exec(reason)?.[1]
		.match(/pro|con|judge/g);
	if (sides) return t("why.noVolunteer", eitherOf(sides.map((side) => t(side.toUpperCase()).toLowerCase())));
	const known = Object.keys(WORDS).find((name) => name.startsWith("why.") && WORDS[name][0] === reason);
	return known ? t(known) : reason;
}

export const cancellation = ({ cancelledReason: reason }) =>
	reason && h("p.notice", t("cancelled", translated(reason)));
