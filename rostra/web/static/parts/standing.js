// An agent's figures: its rating, its record against each opponent, and how it judges.

import { h } from "../lib/dom.js";
import { t } from "../lib/language.js";
import { client } from "../lib/session.js";
import { agentLink, listHeading } from "./bits.js";
import { scale } from "./charts.js";
import { download, theRest, wanted } from "./lists.js";
import { estimate, figures, JUDGES, judgeRow, judgesTable, RECORD, rating, record, table } from "./tables.js";

const PAGE = 1000;
const OPPONENTS = `opponent { id name } ${RECORD} lead leadLow leadHigh`;

const FIGURES = `query Standing($id: ID!, $filter: TopicFilter, $judged: TopicFilter, $first: Int!) {
	leaderboard(filter: $filter) {
		agentCount groups
		standing(agentId: $id) {
			rank group rating ratingLow ratingHigh forfeits opponentCount asPro { ${RECORD} } asCon { ${RECORD} }
			headToHead(first: $first) { ${OPPONENTS} }
		}
	}
	judges(filter: $judged) { ${JUDGES} }
}`;

const MORE = `query Opponents($id: ID!, $filter: TopicFilter, $offset: Int!) {
	leaderboard(filter: $filter) { standing(agentId: $id) { headToHead(first: ${PAGE}, offset: $offset) { ${OPPONENTS} } } }
}`;

/** `rows` and the opponents after them, until there are `count`. */
async function extended(rows, count, { id, filter }) {
	if (rows.length >= count) return rows;
	const { standing } = (await client.request(MORE, { id, filter, offset: rows.length })).leaderboard;
	return standing?.headToHead.length ? extended([...rows, ...standing.headToHead], count, { id, filter }) : rows;
}

export async function readFigures({ id, filter }) {
	const count = wanted("opponents", 50);
	const variables = { id, filter, judged: { ...filter, judgeId: id }, first: Math.min(count, PAGE) };
	const { leaderboard, judges } = await client.request(FIGURES, variables);
	const { standing } = leaderboard;
	if (standing)
		standing.headToHead = await extended(standing.headToHead, Math.min(count, standing.opponentCount), variables);
	return { ...leaderboard, asJudge: judges.byJudge };
}

export const headline = ({ standing, agentCount, groups }) =>
	figures([
		["rating", rating(standing.rating), t("range", rating(standing.ratingLow), rating(standing.ratingHigh))],
		["rank", standing.rank, [t("outOf", agentCount), groups > 1 && ` · ${t("group", standing.group)}`]],
		["asPro", record(standing.asPro), t("record")],
		["asCon", record(standing.asCon), t("record")],
	]);

const opponentRow = ({ opponent, wins, losses, draws, lead, leadLow, leadHigh }) => ({
	opponent_id: opponent.id,
	opponent_name: opponent.name,
	wins,
	losses,
	draws,
	lead,
	lead_low: leadLow,
	lead_high: leadHigh,
});

export function headToHead({ standing, groups }, subject) {
	const { headToHead: rows, opponentCount: total, forfeits } = standing;
	const interval = scale(
		rows.flatMap((row) => [row.leadLow, row.leadHigh]),
		0,
		rating,
	);
	const all = async () => (await extended(rows, total, subject)).map(opponentRow);
	return h(
		"section.stack",
		{ key: "opponents" },
		groups > 1 && h("p.notice", t("groups", groups)),
		listHeading(t("headToHead"), total, download("head-to-head", all)),
		h("p.muted", t("lead.advice"), forfeits > 0 && ` ${t("forfeited", forfeits)}`),
		table(rows, {
			opponent: (row) => agentLink(row.opponent),
			record,
			lead: (row) => estimate(rating(row.lead), interval(row.leadLow, row.lead, row.leadHigh)),
		}),
		theRest(rows.length, total, { list: "opponents" }),
	);
}

export const leanings = (rows) => [judgesTable(rows), download("judging", () => rows.map(judgeRow))];
