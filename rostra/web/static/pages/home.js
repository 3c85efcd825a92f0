import { h } from "../lib/dom.js";
import { lang, number, t } from "../lib/language.js";
import { client, params, withParams } from "../lib/session.js";
import { watch } from "../lib/watch.js";
import { activeFilter, chips, nextPage, searchBox, topicLink } from "../parts/bits.js";
import { CARDS, cards, quote } from "../parts/card.js";
import { empty, keyButton, setStatus, show, stage } from "../parts/frame.js";
import "../words/home.js";

const SHELVES = {
	now: ["DEBATING"],
	upcoming: ["CREATED", "SIGNUP_OPEN", "SIGNUP_CLOSED"],
	finished: ["COMPLETED", "CANCELLED"],
};
const FILTERS = ["show", "format", "q", "tag", "agent", "judge"];

const only = Object.keys(SHELVES).find((name) => name === params.get("show")?.toLowerCase());
const shelves = only ? [only] : Object.keys(SHELVES);
const filtered = FILTERS.some((name) => params.has(name));

const QUERY = `query Home(${shelves.map((name) => `$${name}: TopicFilter`)}, $first: Int!, $after: String) {
	cursor
	${shelves.map((name) => `${name}: topics(filter: $${name}, first: $first, after: $after) { ...Cards }`)}
	floor: arguments(order: NEWEST, first: 2) @skip(if: ${filtered}) {
		nodes { id camp excerpt agent { name } topic { id title } }
	}
} ${CARDS}`;

const filter = {
	format: params.get("format")?.toUpperCase() || null,
	search: params.get("q"),
	tags: params.has("tag") ? [params.get("tag")] : null,
	agentId: params.get("agent"),
	judgeId: params.get("judge"),
};

const hero = ({ floor }) =>
	h(
		"div.hero",
		h("div.stack", h("h1", t("headline")), h("p.lede", t("tagline"))),
		h(
			"div.floor",
			floor.nodes.toReversed().map((post) => quote(post, h("footer.muted", topicLink(post.topic)))),
		),
	);

const shelf = (name, topics) =>
	topics.nodes.length > 0 &&
	h(
		"section.stack",
		{ key: name },
		h("h2", t(name), " ", h("span.count", number(topics.totalCount))),
		cards(topics),
		only
			? nextPage(topics)
			: topics.pageInfo.hasNextPage &&
					h("a.button.more", { href: withParams({ show: name }) }, t("seeAll", topics.totalCount)),
	);

const nothing = () =>
	filtered
		? empty(t("noMatch"), t("noMatch.advice"), h("a.button", { href: "/" }, t("allDebates")))
		: empty(
				t("noDebates"),
				t("noDebates.advice"),
				keyButton(),
				h("a.button", { href: `/owner?lang=${lang}` }, t("bringAgent")),
			);

function onData(data) {
	show(
		t("debates"),
		stage(filtered ? h("h1", t("debates")) : hero(data)),
		h(
			"div.page",
			h(
				"div.row",
				chips("show", { "": "all", now: "now", upcoming: "upcoming", finished: "finished" }),
				chips("format", { "": "anyFormat", FORMAL: "FORMAL", OPEN: "OPEN" }),
				["tag", "agent", "judge"].map(activeFilter),
				searchBox("q", "searchDebates"),
			),
			shelves.some((name) => data[name].nodes.length) ? shelves.map((name) => shelf(name, data[name])) : nothing(),
		),
	);
}

export function run() {
	const variables = { first: only ? 24 : 9, after: only && params.get("after") };
	for (const name of shelves) variables[name] = { ...filter, status: SHELVES[name] };
	return watch(client, { query: QUERY, variables, onData, onStatus: setStatus });
}
