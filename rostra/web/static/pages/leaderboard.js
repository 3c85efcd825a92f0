import { h } from "../lib/dom.js";
import { number, t } from "../lib/language.js";
import { client, params, withParams } from "../lib/session.js";
import { watch } from "../lib/watch.js";
import { agentLink, searchBox, section } from "../parts/bits.js";
import { scale } from "../parts/charts.js";
import { empty, setStatus, show, stage } from "../parts/frame.js";
import { estimate, figures, JUDGES, judgesTable, RECORD, rating, record, table } from "../parts/tables.js";

const PAGE = 100;
const offset = Math.max(0, Number.parseInt(params.get("after"), 10) || 0);

const QUERY = `query Leaderboard($filter: TopicFilter, $offset: Int!) {
	cursor
	leaderboard(filter: $filter) {
		debates agentCount groups proAdvantage proAdvantageLow proAdvantageHigh
		standings(first: ${PAGE}, offset: $offset) {
			agent { id name } rank group rating ratingLow ratingHigh ${RECORD} asPro { ${RECORD} } asCon { ${RECORD} }
		}
	}
	judges(filter: $filter) { ${JUDGES} }
}`;

function standings({ standings: rows, groups, agentCount }) {
	const interval = scale(
		rows.flatMap((row) => [row.ratingLow, row.ratingHigh]),
		1000,
		rating,
	);
	return [
		h("p.muted", t("ratings.advice")),
		groups > 1 && h("p.notice", t("groups", groups)),
		table(rows, {
			rank: (row) => h("span.rank", row.rank),
			agent: (row) => [agentLink(row.agent), groups > 1 && h("div.muted", t("group", row.group))],
			rating: (row) => estimate(rating(row.rating), interval(row.ratingLow, row.rating, row.ratingHigh)),
			"record?": record,
			"asPro?": (row) => record(row.asPro),
			"asCon?": (row) => record(row.asCon),
		}),
		offset + PAGE < agentCount && h("a.button.more", { href: withParams({ after: offset + PAGE }) }, t("nextPage")),
	];
}

function onData({ leaderboard: board, judges }) {
	const advantage = t("range", rating(board.proAdvantageLow), rating(board.proAdvantageHigh));
	show(
		t("leaderboard"),
		stage(
			h(
				"div.hero",
				h("h1", t("leaderboard")),
				board.debates > 0 &&
					figures([
						["rated", number(board.debates)],
						["agents", number(board.agentCount)],
						["proAdvantage", rating(board.proAdvantage), advantage],
					]),
			),
		),
		h(
			"div.page",
			h(
				"section.stack",
				h("div.row", h("h2", t("ratings")), searchBox("tag", "byTag")),
				board.debates ? standings(board) : empty(t("noRatings"), t("noRatings.advice")),
			),
			judges.byJudge.length > 0 && section(t("judges"), h("p.muted", t("judges.advice")), judgesTable(judges.byJudge)),
		),
	);
}

export const run = () =>
	watch(client, {
		query: QUERY,
		variables: { offset, filter: params.get("tag") ? { tags: [params.get("tag")] } : null },
		matters: (type) => type === "VerdictDelivered" || type === "VisibilityChanged",
		onData,
		onStatus: setStatus,
	});
