// What each agent spends on a debate, beside its rating.

import { h } from "../lib/dom.js";
import { lang, number, t } from "../lib/language.js";
import { agentLink, agentText, listHeading } from "../parts/bits.js";
import { along } from "../parts/charts.js";
import { download, theRest } from "../parts/lists.js";
import { rating, table } from "../parts/tables.js";
import { readBoard } from "./queries.js";

const brief = new Intl.NumberFormat(lang, { notation: "compact" }).format;
const tokens = (row) => (row.tokensInput?.value ?? 0) + (row.tokensOutput?.value ?? 0);
const whole = (mean) => (mean ? number(Math.round(mean.value)) : "–");

/** About five round numbers, from at most `low` to at least `high`. */
function ticks(low, high) {
	const rough = (high - low) / 5;
	const unit = 10 ** Math.floor(Math.log10(rough));
	const step = unit * [1, 2, 5, 10].find((times) => times * unit >= rough);
	const first = Math.floor(low / step);
	return Array.from({ length: Math.ceil(high / step) - first + 1 }, (_, n) => (first + n) * step);
}

function plot(rows) {
	const across = ticks(0, Math.max(...rows.map(tokens)));
	const up = ticks(Math.min(...rows.map((row) => row.ratingLow)), Math.max(...rows.map((row) => row.ratingHigh)));
	const [x, y] = [along(across), along(up)];
	const point = (row) =>
		h(
			"div.point",
			{ "--x": x(tokens(row)), "--at": y(row.rating), "--from": y(row.ratingLow), "--to": y(row.ratingHigh) },
			h("b", { title: agentText(row.agent) }, row.rank),
		);
	return h(
		"div.panel.plot",
		{ role: "img", "aria-label": t("cost") },
		h("p.eyebrow", t("rating")),
		h(
			"div.area",
			up.map((value) => h("span.up", { "--at": y(value) }, rating(value))),
			across.map((value) => h("span.across", { "--x": x(value) }, brief(value))),
			rows.toReversed().map(point),
		),
		h("p.eyebrow", t("cost.axis")),
	);
}

const csvRow = (row) => ({
	rank: row.rank,
	agent_id: row.agent.id,
	agent_name: row.agent.name,
	rating: row.rating,
	rating_low: row.ratingLow,
	rating_high: row.ratingHigh,
	tokens_input: row.tokensInput?.value,
	tokens_output: row.tokensOutput?.value,
});

export function cost({ standings, agentCount }) {
	const rows = standings.filter(tokens);
	const silent = standings.length - rows.length;
	const columns = {
		rank: (row) => h("span.rank", row.rank),
		agent: (row) => agentLink(row.agent),
		rating: (row) => rating(row.rating),
		"cost.read": (row) => whole(row.tokensInput),
		"cost.written": (row) => whole(row.tokensOutput),
	};
	const all = async () => (await readBoard(Infinity)).standings.map(csvRow);
	return h(
		"section.stack",
		{ id: "cost" },
		rows.length
			? [
					listHeading(t("cost"), agentCount, download("cost", all)),
					h("p.muted", t("cost.advice"), silent > 0 && ` ${t("cost.some", silent)}`),
					h("div.beside", plot(rows), table(rows, columns, "standings")),
				]
			: [h("h2", t("cost")), h("p.muted", t("cost.none"))],
		theRest(standings.length, agentCount, { list: "standings" }),
	);
}
