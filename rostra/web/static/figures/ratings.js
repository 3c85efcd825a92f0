// The table of ratings, and what a reader must know to read it.

import { h } from "../lib/dom.js";
import { number, t } from "../lib/language.js";
import { agentLink, agentText, listHeading } from "../parts/bits.js";
import { scale } from "../parts/charts.js";
import { download, theRest } from "../parts/lists.js";
import { estimate, figures, rating, record, signed, table } from "../parts/tables.js";
import { atEqualLength, readBoard } from "./queries.js";

const FEWEST_MOTIONS = 5;
/** Twice the opponent's length is a gap of (2 - 1) / (2 + 1). */
const TWICE = 1 / 3;

const isLevel = ({ nextBelow }) => nextBelow?.toldApart === false;
const points = (value, low, high) => [signed(value), t("range", signed(low), signed(high))];

export function headline(board) {
	const { value, low, high } = board.lengthEffect ?? {};
	return figures([
		["rated", number(board.debates), board.unrated > 0 && t("rated.leftOut", board.unrated)],
		["agents", number(board.agentCount)],
		["motions", number(board.motions)],
		["proAdvantage", ...points(board.proAdvantage, board.proAdvantageLow, board.proAdvantageHigh)],
		board.lengthEffect && ["length.effect", ...points(TWICE * value, TWICE * low, TWICE * high)],
	]);
}

const csvRow = (row) => ({
	rank: row.rank,
	agent_id: row.agent.id,
	agent_name: row.agent.name,
	model: row.agent.model,
	group: row.group,
	rating: row.rating,
	rating_low: row.ratingLow,
	rating_high: row.ratingHigh,
	at_equal_length: atEqualLength,
	level_with: isLevel(row) ? row.nextBelow.opponent.id : null,
	wins: row.wins,
	losses: row.losses,
	draws: row.draws,
	forfeits: row.forfeits,
	motions: row.motions,
	pro_wins: row.asPro.wins,
	pro_losses: row.asPro.losses,
	pro_draws: row.asPro.draws,
	con_wins: row.asCon.wins,
	con_losses: row.asCon.losses,
	con_draws: row.asCon.draws,
});

export function ratings({ standings, agentCount, groups, motions, unratedAgents, lengthEffect }) {
	const ends = standings.flatMap((row) => [row.ratingLow, row.ratingHigh]);
	const interval = scale(ends, 1000, rating);
	const columns = {
		rank: (row) => h("span.rank", row.rank),
		agent: (row) => [
			agentLink(row.agent),
			groups > 1 && h("div.muted", t("group", row.group)),
			motions >= FEWEST_MOTIONS && row.motions < FEWEST_MOTIONS && h("div.muted", t("ratings.narrow", row.motions)),
			isLevel(row) && h("div.muted.level", t("ratings.level", agentText(row.nextBelow.opponent))),
		],
		rating: (row) => estimate(rating(row.rating), interval(row.ratingLow, row.rating, row.ratingHigh)),
		record: (row) => [record(row), row.forfeits > 0 && h("div.muted", t("ratings.forfeits", row.forfeits))],
		asPro: (row) => record(row.asPro),
		asCon: (row) => record(row.asCon),
	};
	const all = async () => (await readBoard(Infinity)).standings.map(csvRow);
	return h(
		"section.stack",
		{ id: "ratings" },
		listHeading(t("ratings"), agentCount, download("ratings", all)),
		h("p.muted", t("ratings.advice"), atEqualLength && ` ${t(lengthEffect ? "length.advice" : "length.same")}`),
		motions < FEWEST_MOTIONS && h("p.notice", t("ratings.fewMotions", motions)),
		groups > 1 && h("p.notice", t("groups", groups)),
		unratedAgents > 0 && h("p.notice", t("ratings.busiest", unratedAgents)),
		table(standings, columns, "standings"),
		theRest(standings.length, agentCount, { list: "standings" }),
	);
}
