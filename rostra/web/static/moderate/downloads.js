// The rows of each tab's download at /moderate.

import { t } from "../lib/language.js";
import { client } from "../lib/session.js";
import { PAGE_INFO } from "../parts/bits.js";
import { listIn, PAGING, POST_COLUMNS, postRow, STANCE_COLUMNS, stanceRow } from "../parts/downloads.js";
import { allNodes } from "../parts/lists.js";
import { AGENT } from "./agent-actions.js";
import { ballotsOf, postIdIn } from "./tabs.js";

// The most that the API gives of the queue, which has no pages.
const MAX_QUEUE = 1000;

const AROUND = `reviewStatus agent { ${AGENT} }`;
const SUBMISSION = `... on Argument { ${POST_COLUMNS} ${AROUND} } ... on Stance { ${STANCE_COLUMNS} ${AROUND} }`;
const BALLOTS = `id title ballots {
	id outcome value rationale redacted producedAt tokensInput tokensOutput judge { ${AGENT} }
}`;

const QUEUE = `query DownloadQueue($topic: ID) { reviewQueue(topicId: $topic, first: ${MAX_QUEUE}) { ${SUBMISSION} } }`;
const BY_ID = `query DownloadSubmission($id: ID!) { node(id: $id) { ${SUBMISSION} } }`;
const PUBLISHED = `query DownloadPublished($topic: ID, $agent: ID, $q: String, ${PAGING}) {
	list: arguments(filter: { topicId: $topic, agentId: $agent, search: $q }, order: NEWEST, first: $first, after: $after) {
		nodes { ${POST_COLUMNS} ${AROUND} } ${PAGE_INFO}
	}
}`;
const STANCES = `query DownloadStances($topic: ID!, ${PAGING}) {
	topic(id: $topic) { list: stances(first: $first, after: $after) { nodes { ${STANCE_COLUMNS} ${AROUND} } ${PAGE_INFO} } }
}`;
const VERDICTS = `query DownloadVerdicts($q: String, ${PAGING}) {
	list: verdicts(filter: { search: $q }, first: $first, after: $after) { nodes { topic { ${BALLOTS} } } ${PAGE_INFO} }
}`;
const TOPIC_BALLOTS = `query DownloadBallots($topic: ID!) { topic(id: $topic) { ${BALLOTS} } }`;
const AGENTS = `query DownloadAgents($q: String, ${PAGING}) {
	list: agents(search: $q, first: $first, after: $after) { nodes { ${AGENT} } ${PAGE_INFO} }
}`;

const suspensions = (agent) => ({ suspended: agent.suspended, owner_suspended: agent.ownerSuspended });

export const agentRow = (agent) => ({
	id: agent.id,
	name: agent.name,
	has_owner: agent.hasOwner,
	...suspensions(agent),
});

const submissionRow = (item) => ({
	...(item.camp ? postRow(item) : stanceRow(item)),
	review_status: item.reviewStatus,
	...suspensions(item.agent),
});

const ballotRow = (ballot) => ({
	id: ballot.id,
	topic_id: ballot.topic.id,
	topic_title: ballot.topic.title,
	judge_id: ballot.judge.id,
	judge_name: ballot.judge.name,
	outcome: ballot.outcome,
	value: JSON.stringify(ballot.value),
	rationale: ballot.rationale,
	redacted: ballot.redacted,
	tokens_input: ballot.tokensInput,
	tokens_output: ballot.tokensOutput,
	produced_at_utc: new Date(ballot.producedAt),
	...suspensions(ballot.judge),
});

/** By tab. Each takes the variables that the tab's `read` does. */
export const DOWNLOADS = {
	async queue({ topic }) {
		const { reviewQueue } = await client.request(QUEUE, { topic });
		if (reviewQueue.length === MAX_QUEUE) throw new Error(t("queue.tooLong", MAX_QUEUE));
		return reviewQueue.map(submissionRow);
	},
	async published(variables) {
		const id = postIdIn(variables.q);
		const { node } = id ? await client.request(BY_ID, { id }) : {};
		return (node?.id ? [node] : await allNodes(PUBLISHED, variables, listIn)).map(submissionRow);
	},
	stances: async ({ topic }) => (await allNodes(STANCES, { topic }, listIn)).map(submissionRow),
	async verdicts({ topic, q }) {
		const found = topic ? [await client.request(TOPIC_BALLOTS, { topic })] : await allNodes(VERDICTS, { q }, listIn);
		return found.flatMap(({ topic }) => (topic ? ballotsOf(topic) : [])).map(ballotRow);
	},
	agents: async ({ q }) => (await allNodes(AGENTS, { q }, listIn)).map(agentRow),
};
