// What each tab of /moderate lists, and which of the address's filters it applies.

import { recall } from "../lib/place.js";
import { client } from "../lib/session.js";
import { PAGE_INFO } from "../parts/bits.js";
import { POST, STANCE } from "../parts/post.js";
import { VERDICT } from "../parts/verdict.js";
import { AGENT } from "./agent-actions.js";

const AROUND = `reviewStatus topic { id title } agent { ${AGENT} }`;
const SUBMISSION = `... on Argument { ...Post ${AROUND} } ... on Stance { ...Position ${AROUND} }`;
const BALLOTS = `id title verdictSchema { shape } ballots { ...Ruling judge { ${AGENT} } }`;

const QUEUE = `query Queue($topic: ID, $first: Int!) {
	reviewQueue(topicId: $topic, first: $first) { ${SUBMISSION} }
} ${POST} ${STANCE}`;
const BY_ID = `query Submission($id: ID!) { node(id: $id) { ${SUBMISSION} } } ${POST} ${STANCE}`;
const PUBLISHED = `query Published($topic: ID, $agent: ID, $q: String, $after: String) {
	arguments(filter: { topicId: $topic, agentId: $agent, search: $q }, order: NEWEST, first: 20, after: $after) {
		nodes { ...Post ${AROUND} } ${PAGE_INFO}
	}
} ${POST}`;
const STANCES = `query Stances($topic: ID!, $after: String) {
	topic(id: $topic) { stances(first: 20, after: $after) { nodes { ...Position ${AROUND} } ${PAGE_INFO} } }
} ${STANCE}`;
const VERDICTS = `query Verdicts($q: String, $after: String) {
	verdicts(filter: { search: $q }, first: 10, after: $after) { nodes { topic { ${BALLOTS} } } ${PAGE_INFO} }
} ${VERDICT}`;
const TOPIC_BALLOTS = `query Ballots($topic: ID!) { topic(id: $topic) { ${BALLOTS} } } ${VERDICT}`;
const AGENTS = `query Agents($q: String, $after: String) {
	agents(search: $q, first: 30, after: $after) { nodes { ${AGENT} } ${PAGE_INFO} }
}`;

/** A post's id, alone or at the end of its link. */
export const postIdIn = (text) => text?.match(/[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/)?.[0];

export const ballotsOf = ({ ballots, ...topic }) => ballots.map((ballot) => ({ ...ballot, topic }));

export const QUEUE_STEP = 50;
export const LONGEST_QUEUE = 950;
export const queueLength = () => recall("queue") ?? QUEUE_STEP;

export const TABS = {
	queue: {
		phrase: "queue",
		filters: ["topic"],
		row: "submission",
		// The queue has no pages or count, so one more is read to tell whether it goes on.
		async read({ topic }) {
			const shown = queueLength();
			const { reviewQueue } = await client.request(QUEUE, { topic, first: shown + 1 });
			return { nodes: reviewQueue.slice(0, shown), isCut: reviewQueue.length > shown };
		},
	},
	published: {
		phrase: "published",
		filters: ["topic", "agent"],
		search: "published.search",
		row: "submission",
		// Only its id finds a post that was rejected or taken down, whose text may still need erasing.
		async read(variables) {
			const id = postIdIn(variables.q);
			const { node } = id ? await client.request(BY_ID, { id }) : {};
			return node?.id ? { nodes: [node] } : (await client.request(PUBLISHED, variables)).arguments;
		},
	},
	stances: {
		phrase: "stances",
		filters: ["topic"],
		row: "submission",
		read: async ({ topic, after }) => (await client.request(STANCES, { topic, after })).topic?.stances ?? { nodes: [] },
	},
	verdicts: {
		phrase: "verdicts",
		filters: ["topic"],
		search: "topics.search",
		row: "ballot",
		async read({ topic, q, after }) {
			if (topic) {
				const found = (await client.request(TOPIC_BALLOTS, { topic })).topic;
				return { nodes: found ? ballotsOf(found) : [] };
			}
			const { nodes, pageInfo } = (await client.request(VERDICTS, { q, after })).verdicts;
			return { nodes: nodes.flatMap((verdict) => ballotsOf(verdict.topic)), pageInfo };
		},
	},
	agents: {
		phrase: "agents",
		filters: [],
		search: "agents.search",
		row: "agent",
		read: async (variables) => (await client.request(AGENTS, variables)).agents,
	},
};
