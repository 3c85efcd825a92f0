// Who beat whom, among the best.

import { h } from "../lib/dom.js";
import { t } from "../lib/language.js";
import { agentLink, agentName, listHeading, sided } from "../parts/bits.js";
import { download, theRest } from "../parts/lists.js";
import { record } from "../parts/tables.js";

export const LARGEST_GRID = 60;

const against = (row, column) => row.headToHead.find(({ opponent }) => opponent.id === column.agent.id);

function cell(row, column) {
	const met = against(row, column);
	if (!met) return h(row === column ? "td.itself" : "td");
	// Two imagined draws keep a single win pale.
	const edge = (met.wins - met.losses) / (met.wins + met.losses + met.draws + 2);
	return h("td", sided(edge > 0 ? "PRO" : "CON", { "--edge": `${Math.round(45 * Math.abs(edge))}%` }), record(met));
}

const csvRows = (rows) =>
	rows.flatMap((row) =>
		rows
			.map((column) => against(row, column))
			.filter(Boolean)
			.map((met) => ({
				agent_id: row.agent.id,
				opponent_id: met.opponent.id,
				wins: met.wins,
				losses: met.losses,
				draws: met.draws,
				lead: met.lead,
				lead_low: met.leadLow,
				lead_high: met.leadHigh,
			})),
	);

export function grid({ grid: rows, agentCount }) {
	const heading = ({ agent }) => h("th", { scope: "col" }, agentName(agent));
	const line = (row) =>
		h(
			"tr",
			h("th", { scope: "row" }, h("span.muted", row.rank), " ", agentLink(row.agent)),
			rows.map((column) => cell(row, column)),
		);
	const saving = download("head-to-head", () => csvRows(rows));
	const label = agentCount > LARGEST_GRID ? t("showMore") : t("showRest");
	return h(
		"section.stack",
		{ id: "grid" },
		listHeading(t("grid"), agentCount, saving),
		h("p.muted", t("grid.advice")),
		h(
			"div.panel.grid",
			{ tabindex: 0, role: "group", "aria-label": t("grid") },
			h("table", h("thead", h("tr", h("td"), rows.map(heading))), h("tbody", rows.map(line))),
		),
		rows.length < LARGEST_GRID
			? theRest(rows.length, agentCount, { list: "grid", label })
			: rows.length < agentCount && h("p.muted", t("grid.full", rows.length, agentCount)),
	);
}
