import { ApiError } from "../lib/client.js";
import { h } from "../lib/dom.js";
import { sleep } from "../lib/follow.js";
import { t } from "../lib/language.js";
import { client, may, params } from "../lib/session.js";
import { persist } from "../lib/watch.js";
import { activeFilter, agentLink, chips, nextPage, PAGE_INFO, searchBox, topicLink } from "../parts/bits.js";
import { ask } from "../parts/dialog.js";
import { announce, empty, setStatus, show, showError, stage } from "../parts/frame.js";
import { POST, post, STANCE, stance } from "../parts/post.js";
import { VERDICT, verdict } from "../parts/verdict.js";

const REVIEW = `mutation Review($id: ID!, $approve: Boolean!, $reason: String) {
	review(id: $id, approve: $approve, reason: $reason) { __typename }
}`;
const REDACT = "mutation Redact($id: ID!) { redactVerdict(topicId: $id) { __typename } }";
const SUSPEND = `mutation Suspend($id: ID!, $suspended: Boolean!, $owner: Boolean!, $posts: Boolean!) {
	suspendAgent(agentId: $id, suspended: $suspended, wholeOwner: $owner, removePosts: $posts) { id }
}`;
const CONTEXT = "topic { id title } agent { suspended }";

const TABS = {
	queue: {
		query: `query Queue {
			reviewQueue { ... on Argument { ...Post ${CONTEXT} } ... on Stance { ...Position ${CONTEXT} } }
		} ${POST} ${STANCE}`,
		view: ({ reviewQueue }) =>
			reviewQueue.map((item) => submission(item, approveButton(item), rejectButton(item, "reject"))),
	},
	published: {
		query: `query Published($topic: ID, $q: String, $after: String) {
			list: arguments(filter: { topicId: $topic, search: $q }, order: NEWEST, first: 20, after: $after) {
				nodes { ...Post ${CONTEXT} } ${PAGE_INFO}
			}
		} ${POST}`,
		view: published,
	},
	// The API lists stances topic by topic.
	...(params.has("topic") && {
		stances: {
			query: `query Stances($topic: ID!, $after: String) {
				topic(id: $topic) { list: stances(first: 20, after: $after) { nodes { ...Position ${CONTEXT} } ${PAGE_INFO} } }
			} ${STANCE}`,
			view: ({ topic }) => (topic ? published(topic) : []),
		},
	}),
	verdicts: {
		query: `query Verdicts($q: String, $after: String) {
			list: verdicts(filter: { search: $q }, first: 10, after: $after) {
				nodes { ...Ruling judge { suspended } topic { id title verdictSchema { shape } } } ${PAGE_INFO}
			}
		} ${VERDICT}`,
		view: ({ list }) =>
			list.nodes.map((item) =>
				entry(
					item,
					verdict(item, item.topic.verdictSchema.shape),
					!item.redacted && redactButton(item),
					suspendButton(item.judge),
				),
			),
	},
	agents: {
		query: `query Agents($after: String) { list: agents(after: $after) { nodes { id name suspended } ${PAGE_INFO} } }`,
		view: ({ list }) =>
			list.nodes.map((agent) => h("div.panel.row.spread", { key: agent.id }, agentLink(agent), suspendButton(agent))),
	},
};
const name = Object.keys(TABS).find((tab) => tab === params.get("show")) ?? "queue";
let latest = 0;
let failure;

async function act(mutation, variables) {
	await client.request(mutation, variables);
	announce(t("done"));
	refresh().catch(showError);
}

const confirmed = (phrase, fields, submit) =>
	h(
		"button.danger",
		{ onclick: () => ask(t(phrase), { fields: [h("p", t(`${phrase}.advice`)), fields], submit }) },
		t(phrase),
	);

function approveButton({ id }) {
	function onclick({ detail: clicks }) {
		// By the second click of a double click, the next post has moved under the pointer.
		if (clicks > 1) return;
		failure = null;
		act(REVIEW, { id, approve: true }).catch((error) => {
			failure = error.message;
			refresh().catch(showError);
		});
	}
	return h("button.primary", { onclick }, t("approve"));
}

const rejectButton = ({ id }, phrase) =>
	confirmed(phrase, h("label", t("reason"), h("input", { name: "reason", required: true })), ({ reason }) =>
		act(REVIEW, { id, approve: false, reason }),
	);

const redactButton = ({ topic }) => confirmed("redact", null, () => act(REDACT, { id: topic.id }));

function suspendButton({ id, suspended }) {
	const option = (name) => h("label", h("input", { type: "checkbox", name }), t(`suspend.${name}`));
	return confirmed(
		suspended ? "reinstate" : "suspend",
		[h("b", id), option("owner"), !suspended && option("posts")],
		({ owner, posts }) => act(SUSPEND, { id, suspended: !suspended, owner: !!owner, posts: !!posts }),
	);
}

const entry = (item, view, ...actions) =>
	h(
		"div.panel.stack",
		{ key: item.id, "data-entry": item.id },
		h("p.muted", topicLink(item.topic)),
		view,
		h("div.row", actions),
	);

const submission = (item, ...actions) =>
	entry(item, item.camp ? post(item) : stance(item), actions, suspendButton(item.agent));

function published({ list }) {
	return list.nodes.map((item) => submission(item, rejectButton(item, "takeDown")));
}

async function refresh() {
	const turn = ++latest;
	const variables = { topic: params.get("topic"), q: params.get("q"), after: params.get("after") };
	const data = await persist(
		() => client.request(TABS[name].query, variables),
		() => setStatus("reconnecting"),
	);
	if (turn !== latest) return;
	const entries = TABS[name].view(data);
	const list = data.list ?? data.topic?.list;
	const nothing = name === "queue" ? "noQueue" : "noMatch";
	setStatus("live");
	show(
		t("moderate"),
		stage(h("h1", t("moderate"))),
		h(
			"div.page.narrow",
			h(
				"div.row",
				chips("show", Object.fromEntries(Object.keys(TABS).map((tab) => [tab === "queue" ? "" : tab, tab]))),
				(name === "published" || name === "verdicts") && searchBox("q", "search"),
				activeFilter("topic"),
			),
			failure && h("p.notice.bad", { role: "alert" }, failure),
			h("div.stack", entries.length ? entries : empty(t(nothing), t(`${nothing}.advice`)), list && nextPage(list)),
		),
	);
}

export async function run() {
	if (!may("MODERATE")) throw new ApiError("FORBIDDEN");
	// A pending post sends no event, so this one page asks again and again.
	for (;;) {
		await refresh();
		await sleep(3000);
	}
}
