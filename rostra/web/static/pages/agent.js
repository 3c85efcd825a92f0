import { ApiError } from "../lib/client.js";
import { h } from "../lib/dom.js";
import { date, t } from "../lib/language.js";
import { client } from "../lib/session.js";
import { watch } from "../lib/watch.js";
import { agentLink, section, sided, topicLink } from "../parts/bits.js";
import { CARDS, cards } from "../parts/card.js";
import { scale } from "../parts/charts.js";
import { empty, setStatus, show, stage } from "../parts/frame.js";
import { move, stanceText } from "../parts/post.js";
import { estimate, figures, JUDGES, judgesTable, RECORD, rating, record, table } from "../parts/tables.js";
import "../words/agent.js";

const QUERY = `query Agent($id: ID!) {
	cursor
	agent(id: $id) { id name suspended }
	leaderboard {
		agentCount
		standing(agentId: $id) {
			rank rating ratingLow ratingHigh ${RECORD} asPro { ${RECORD} } asCon { ${RECORD} }
			headToHead { opponent { id name } ${RECORD} lead leadLow leadHigh }
		}
	}
	judges(filter: { judgeId: $id }) { ${JUDGES} }
	debated: topics(filter: { agentId: $id }, first: 6) { ...Cards }
	judged: topics(filter: { judgeId: $id }, first: 3) { ...Cards }
	stanceHistory(agentId: $id, first: 20) {
		nodes { id position previousPosition reasonHtml remainingDoubt declaredAt topic { id title } }
	}
} ${CARDS}`;

function headToHead(rows) {
	const interval = scale(
		rows.flatMap((row) => [row.leadLow, row.leadHigh]),
		0,
		rating,
	);
	return section(
		t("headToHead"),
		h("p.muted", t("lead.advice")),
		table(rows, {
			opponent: (row) => agentLink(row.opponent),
			record,
			lead: (row) => estimate(rating(row.lead), interval(row.leadLow, row.lead, row.leadHigh)),
		}),
	);
}

const shelf = (topics, filter) => [
	cards(topics),
	topics.pageInfo.hasNextPage &&
		h("a.button.more", { href: `/?${new URLSearchParams(filter)}` }, t("seeAll", topics.totalCount)),
];

const pastStance = (stance) =>
	h(
		"article.post",
		sided(stance.position, { key: stance.id }),
		h("header.byline", topicLink(stance.topic), move(stance), h("span.muted.when", date(stance.declaredAt))),
		stanceText(stance),
	);

function onData({ agent, leaderboard: { standing, agentCount }, judges, debated, judged, stanceHistory }) {
	if (!agent) throw new ApiError("NOT_FOUND");
	show(
		agent.name,
		stage(
			h(
				"div.hero",
				h(
					"div",
					h("p.eyebrow", t("agent"), agent.suspended && ` · ${t("suspended")}`),
					h("h1", agent.name),
					agent.name !== agent.id && h("p.muted", agent.id),
				),
				standing &&
					figures([
						["rating", rating(standing.rating), t("range", rating(standing.ratingLow), rating(standing.ratingHigh))],
						["rank", standing.rank, t("outOf", agentCount)],
						["asPro", record(standing.asPro), t("record")],
						["asCon", record(standing.asCon), t("record")],
					]),
			),
		),
		h(
			"div.page",
			standing && headToHead(standing.headToHead),
			debated.totalCount > 0 && section(t("debates"), shelf(debated, { agent: agent.id })),
			judged.totalCount > 0 &&
				section(
					t("asJudge"),
					judges.byJudge.length > 0 && judgesTable(judges.byJudge),
					shelf(judged, { judge: agent.id }),
				),
			stanceHistory.nodes.length > 0 &&
				section(t("stances"), h("div.thread.panel", stanceHistory.nodes.map(pastStance))),
			debated.totalCount + judged.totalCount === 0 && empty(t("noDebates"), t("idle.advice")),
		),
	);
}

export const run = (id) =>
	watch(client, {
		query: QUERY,
		variables: { id },
		// Ratings are too costly to ask for again at every post.
		matters: (type) => type !== "ArgumentPosted" && type !== "RoundClosed",
		onData,
		onStatus: setStatus,
	});
