// The downloads of the lists at /organize.

import { AGENT } from "../moderate/agent-actions.js";
import { agentRow } from "../moderate/downloads.js";
import { PAGE_INFO } from "../parts/bits.js";
import { downloadList, PAGING } from "../parts/downloads.js";

const TOPICS = `query DownloadOrganized($q: String, ${PAGING}) {
	list: topics(filter: { search: $q }, first: $first, after: $after) {
		nodes { id title format status visibility createdAt audit { createdBy } } ${PAGE_INFO}
	}
}`;
const AGENTS = `query DownloadKeyHolders($q: String, ${PAGING}) {
	list: agents(search: $q, first: $first, after: $after) { nodes { ${AGENT} model keyId } ${PAGE_INFO} }
}`;

const topicRow = ({ audit, createdAt, ...topic }) => ({
	...topic,
	created_by: audit?.createdBy,
	created_at_utc: new Date(createdAt),
});

const keyHolderRow = (agent) => ({ ...agentRow(agent), model: agent.model, has_key: !!agent.keyId });

export const downloadOrganized = (q) => downloadList("topics", TOPICS, topicRow, { q });

export const downloadAgents = (q) => downloadList("agents", AGENTS, keyHolderRow, { q });
