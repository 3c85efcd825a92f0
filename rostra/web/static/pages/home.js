import { h } from "../lib/dom.js";
import { t } from "../lib/language.js";
import { at, client, params, withParams } from "../lib/session.js";
import { styled } from "../lib/styles.js";
import { watch } from "../lib/watch.js";
import { agentLink, chips, chosen, listHeading, nextPage, searchBox, topicLink } from "../parts/bits.js";
import { CARDS, cards, quote } from "../parts/card.js";
import { downloadMatches, downloadTopics } from "../parts/downloads.js";
import { filter, mistakenTag } from "../parts/filters.js";
import { empty, setStatus, show, stage } from "../parts/frame.js";
import { theRest } from "../parts/lists.js";
import { MATCHES, match } from "../parts/matches.js";
import "../words/home.js";

const SHELVES = {
	now: ["DEBATING"],
	upcoming: ["CREATED", "SIGNUP_OPEN", "SIGNUP_CLOSED"],
	finished: ["COMPLETED", "CANCELLED"],
};

const MAX_NAME = 255;

const search = params.get("q");

const topicFilter = {
	format: chosen("format", ["FORMAL", "OPEN"]),
	search,
	tags: params.has("tag") ? [params.get("tag")] : null,
	agentId: params.get("agent"),
	judgeId: params.get("judge"),
};
const postFilter = { search, agentId: topicFilter.agentId };
// The API filters posts by their author, and not by what their topics are.
const hasPostsTab = Boolean(search) && !(topicFilter.format || topicFilter.tags || topicFilter.judgeId);
const only = chosen("show", [...Object.keys(SHELVES), ...(hasPostsTab ? ["posts"] : [])]);
const findsPosts = hasPostsTab && (!only || only === "posts");
const filtered = Boolean(only) || Object.values(topicFilter).some(Boolean);

const QUERY = `query Home(
	${Object.keys(SHELVES).map((name) => `$${name}: TopicFilter, $${name}Shown: Boolean!`)},
	$posts: ArgumentFilter, $postsShown: Boolean!, $search: String!, $filtered: Boolean!, $first: Int!, $after: String
) {
	cursor
	${Object.keys(SHELVES).map(
		(name) =>
			`${name}: topics(filter: $${name}, first: $first, after: $after) @include(if: $${name}Shown) { ...Cards }`,
	)}
	posts: arguments(filter: $posts, order: NEWEST, first: $first, after: $after) @include(if: $postsShown) { ...Matches }
	floor: arguments(order: NEWEST, first: 2) @skip(if: $filtered) {
		nodes { id camp excerpt agent { id name } topic { id title } }
	}
} ${CARDS} ${MATCHES}`;

const NAMED = `query Named($search: String) {
	agents(search: $search, first: 12) { totalCount nodes { id name } }
}`;

const variables = {
	first: only ? 24 : 9,
	after: only && params.get("after"),
	filtered,
	search: search ?? "",
	posts: postFilter,
	postsShown: findsPosts,
};
for (const [name, status] of Object.entries(SHELVES)) {
	variables[name] = { ...topicFilter, status };
	variables[`${name}Shown`] = !only || only === name;
}

const hero = ({ floor }) =>
	h(
		"div.hero",
		h("div.stack", h("h1", t("headline")), h("p.lede", t("tagline"))),
		h(
			"div.floor",
			floor.nodes.toReversed().map((post) => quote(post, h("footer.muted", topicLink(post.topic)))),
		),
	);

function shelf(name, topics) {
	const { nodes, totalCount: total, pageInfo } = topics;
	const onward = only
		? { href: withParams({ after: pageInfo.endCursor }), label: t("nextPage") }
		: { href: withParams({ show: name }), label: t("seeAll", total) };
	return h(
		"section.stack",
		{ key: name },
		listHeading(t(name), total, downloadTopics(`debates-${name}`, variables[name], total)),
		cards(topics),
		theRest(nodes.length, total, pageInfo.hasNextPage ? onward : { href: withParams({}), label: t("firstPage") }),
	);
}

// Counting the posts that hold a common word would take seconds, so this list has no total.
const matches = (posts) =>
	h(
		"section.stack",
		{ key: "posts" },
		h("div.row.spread", h("h2", t("matchingPosts")), downloadMatches(postFilter)),
		posts.nodes.map(match),
		only
			? nextPage(posts)
			: posts.pageInfo.hasNextPage && h("a.button.more", { href: withParams({ show: "posts" }) }, t("morePosts")),
	);

const postsElsewhere = () =>
	h(
		"p.muted",
		t("postsNotSearched"),
		" ",
		h("a", { href: at("/", { q: search, agent: postFilter.agentId }) }, t("searchPosts")),
	);

/** People search for an agent by its name too, which is in no debate's text. */
async function namedAgents() {
	if (!search || search.length > MAX_NAME) return null;
	const { nodes, totalCount } = (await client.request(NAMED, { search: search.trim() })).agents;
	const cut = totalCount > nodes.length && [t("shownOf", nodes.length, totalCount), t("filter.narrow")];
	return totalCount > 0 && empty(t("namedAgents"), cut, nodes.map(agentLink));
}

/** What to say when there is nothing to list. */
async function nothing() {
	if (!filtered) return (await styled(import("../organize/start.js"))).firstSteps();
	const everything = h("a.button", { href: at("/") }, t("allDebates"));
	return (await mistakenTag()) || (await namedAgents()) || empty(t("noMatch"), t("noMatch.advice"), everything);
}

const found = (data) => [...Object.keys(SHELVES), "posts"].filter((name) => data[name]?.nodes.length);

async function read() {
	try {
		const data = await client.request(QUERY, variables);
		return found(data).length ? data : { ...data, nothing: await nothing() };
	} catch (error) {
		if (error.extensions?.field !== "search") throw error;
		// The search box stays, with the words in it to shorten.
		return { ...(await client.request("{ cursor }")), nothing: empty(t("longSearch"), t("longSearch.advice")) };
	}
}

function onData(data) {
	const lists = found(data).map((name) => (name === "posts" ? matches(data.posts) : shelf(name, data[name])));
	show(
		search ?? t("debates"),
		stage(filtered ? h("h1", t("debates")) : hero(data)),
		h(
			"div.page",
			h(
				"div.row",
				chips("show", {
					"": "all",
					now: "now",
					upcoming: "upcoming",
					finished: "finished",
					...(hasPostsTab && { posts: "postsTab" }),
				}),
				chips("format", { "": "anyFormat", FORMAL: "FORMAL", OPEN: "OPEN" }),
				h("div.row", ["tag", "agent", "judge"].map(filter)),
				searchBox("q", "searchDebates"),
			),
			search && !findsPosts && postsElsewhere(),
			lists.length ? lists : data.nothing,
		),
	);
}

export const run = () => watch(client, { read, onData, onStatus: setStatus });
