import { noteAgent } from "../lib/agents.js";
import { ApiError } from "../lib/client.js";
import { h } from "../lib/dom.js";
import { date, t } from "../lib/language.js";
import { at, client, params } from "../lib/session.js";
import { readAgain, watch } from "../lib/watch.js";
import { listHeading, PAGE_INFO, sided, topicLink } from "../parts/bits.js";
import { CARDS, cards } from "../parts/card.js";
import { downloadStancesBy, downloadTopics } from "../parts/downloads.js";
import { filter as filterButton, mistakenTag } from "../parts/filters.js";
import { empty, setStatus, show, showError, stage } from "../parts/frame.js";
import { readNodes, theRest, wanted } from "../parts/lists.js";
import { move, stanceText } from "../parts/post.js";
import { headline, headToHead, leanings, readFigures } from "../parts/standing.js";
import "../words/agent.js";

const QUERY = `query Agent($id: ID!, $filter: TopicFilter, $debated: TopicFilter, $judged: TopicFilter) {
	cursor
	agent(id: $id) { id name model suspended }
	debated: topics(filter: $debated, first: 6) { ...Cards }
	judged: topics(filter: $judged, first: 3) { ...Cards }
	declared: stanceHistory(agentId: $id, filter: $filter, first: 1) { totalCount }
} ${CARDS}`;

const STANCES = `query Stances($id: ID!, $filter: TopicFilter, $first: Int!, $after: String) {
	stanceHistory(agentId: $id, filter: $filter, first: $first, after: $after) {
		nodes { id position previousPosition reasonHtml remainingDoubt declaredAt topic { id title } } ${PAGE_INFO}
	}
}`;

// Ratings are too costly to ask for again at every post.
const NO_NEWS = ["ArgumentPosted", "RoundClosed"];

const tag = params.get("tag");
const filter = tag ? { tags: [tag] } : {};
let variables;
let data;
/** They come by themselves, since they can be slow or refused, and the page does not depend on them. */
let figures = {};

const noDebates = () => (tag ? empty(t("idle.tagged", tag)) : empty(t("noDebates"), t("idle.advice")));

async function read() {
	const rating = readFigures(variables).catch(() => ({ failed: true }));
	const found = await client.request(QUERY, variables);
	if (!found.agent) throw new ApiError("NOT_FOUND");
	const count = Math.min(wanted("stances", 20), found.declared.totalCount);
	const stances = await readNodes(STANCES, variables, (page) => page.stanceHistory, count);
	const idle = found.debated.totalCount + found.judged.totalCount === 0;
	data = { ...found, stances, nothing: idle && ((await mistakenTag()) ?? noDebates()) };
	render();
	return { cursor: found.cursor, figures: await rating };
}

function shelf(list, title, parameter, ...above) {
	const { nodes, totalCount: total } = data[list];
	const href = at("/", { [parameter]: variables.id, tag });
	return (
		total > 0 &&
		h(
			"section.stack",
			{ key: list },
			listHeading(t(title), total, downloadTopics(list, variables[list], total)),
			above,
			cards(data[list]),
			theRest(nodes.length, total, { href, label: t("seeAll", total) }),
		)
	);
}

const pastStance = (stance) =>
	h(
		"article.post",
		sided(stance.position, { key: stance.id }),
		h("header.byline", topicLink(stance.topic), move(stance), h("span.muted.when", date(stance.declaredAt))),
		stanceText(stance),
	);

const stanceHistory = ({ stances, declared: { totalCount: total } }) =>
	total > 0 &&
	h(
		"section.stack",
		{ key: "stances" },
		listHeading(t("stances"), total, downloadStancesBy(variables.id, filter, total)),
		h("div.thread.panel", stances.map(pastStance)),
		theRest(stances.length, total, { list: "stances" }),
	);

function render() {
	const { id, name, model, suspended } = noteAgent(data.agent);
	show(
		name || id,
		stage(
			h(
				"div.hero",
				h(
					"div",
					h("p.eyebrow", t("agent"), suspended && ` · ${t("suspended")}`),
					h("h1", { "data-agent-id": id }, name || id),
					name && name !== id && h("p.muted", id),
					model && h("p.muted", t("agentModel", model)),
				),
				figures.standing && headline(figures),
			),
		),
		h(
			"div.page",
			h("div.row", filterButton("tag"), h("a.muted", { href: at("/leaderboard", { tag }) }, t("leaderboard"))),
			figures.failed &&
				h("p.notice.row", t("noFigures"), h("button", { onclick: () => readAgain().catch(showError) }, t("retry"))),
			figures.standing && headToHead(figures, variables),
			shelf("debated", "debates", "agent"),
			shelf("judged", "asJudge", "judge", figures.asJudge?.length > 0 && leanings(figures.asJudge)),
			stanceHistory(data),
			data.nothing,
		),
	);
}

export function run(id) {
	variables = { id, filter, debated: { ...filter, agentId: id }, judged: { ...filter, judgeId: id } };
	function onData(latest) {
		figures = latest.figures;
		render();
	}
	return watch(client, { read, matters: (type) => !NO_NEWS.includes(type), onData, onStatus: setStatus });
}
