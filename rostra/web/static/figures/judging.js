// How each judge leans, and how far the judges agree.

import { h } from "../lib/dom.js";
import { t } from "../lib/language.js";
import { agentLink, listHeading } from "../parts/bits.js";
import { along } from "../parts/charts.js";
import { download, theRest } from "../parts/lists.js";
import { cells, judgeRow, judgesTable, share, table } from "../parts/tables.js";
import { readJudging } from "./queries.js";

export function leanings({ byJudge, judgeCount }) {
	const all = async () => (await readJudging({ judges: Infinity })).byJudge.map(judgeRow);
	return h(
		"section.stack",
		{ id: "judges" },
		listHeading(t("judges"), judgeCount, download("judges", all)),
		h("p.muted", t("judges.advice")),
		judgesTable(byJudge),
		theRest(byJudge.length, judgeCount, { list: "judges" }),
	);
}

function gauge(alpha) {
	if (alpha === null) return h("p.notice", t("agreement.same"));
	// The thresholds are those that are usual for alpha.
	const reading = alpha >= 0.8 ? "agreement.high" : alpha >= 0.667 ? "agreement.some" : "agreement.low";
	const at = along([Math.min(0, alpha), 1]);
	const bar = {
		"--centre": at(0),
		"--from": at(Math.min(0, alpha)),
		"--to": at(Math.max(0, alpha)),
		"--at": at(alpha),
	};
	return h(
		"div.panel.stack.alpha",
		h("p.eyebrow", t("agreement.alpha")),
		h("p.figure", alpha.toFixed(2).replace("-", "−")),
		h("div.interval", bar, h("i")),
		h("p.muted", t("agreement.scale")),
		h("p", t(reading)),
	);
}

export function agreement({ alpha, pairs, pairCount }) {
	const columns = {
		JUDGE: (pair) => agentLink(pair.first),
		"agreement.with": (pair) => agentLink(pair.second),
		"agreement.share": (pair) => share(pair.agreement),
	};
	async function all() {
		const found = await readJudging({ pairs: Infinity });
		return found.pairs.map((pair) => ({
			first_id: pair.first.id,
			second_id: pair.second.id,
			...cells("agreement", pair.agreement),
			alpha_of_all_judges: found.alpha,
		}));
	}
	return h(
		"section.stack",
		{ id: "agreement" },
		pairCount
			? [
					listHeading(t("agreement"), pairCount, download("agreement", all)),
					h("div.beside", gauge(alpha), table(pairs, columns, "pairs")),
					theRest(pairs.length, pairCount, { list: "pairs" }),
				]
			: [h("h2", t("agreement")), h("p.muted", t("agreement.none"))],
	);
}
