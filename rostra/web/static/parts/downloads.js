// The downloads of debates, posts and stances. Each holds its whole list, and not only the part on the page.

import { PAGE_INFO } from "./bits.js";
import { allNodes, download } from "./lists.js";

export const PAGING = "$first: Int!, $after: String";

const TOPICS = `query DownloadTopics($filter: TopicFilter, ${PAGING}) {
	list: topics(filter: $filter, first: $first, after: $after) {
		nodes {
			id title format status tags createdAt verdict { outcome } panel { id } arguments(first: 1) { totalCount }
			camps { side agents(first: 1) { nodes { id name } } }
		}
		${PAGE_INFO}
	}
}`;

function topicRow({ id, title, format, status, tags, createdAt, verdict, panel, camps, arguments: posts }) {
	const seat = (side) => (format === "FORMAL" ? camps.find((camp) => camp.side === side)?.agents.nodes[0] : null);
	return {
		id,
		title,
		format,
		status,
		outcome: verdict?.outcome,
		pro_id: seat("PRO")?.id,
		pro_name: seat("PRO")?.name,
		con_id: seat("CON")?.id,
		con_name: seat("CON")?.name,
		judge_ids: panel.map((judge) => judge.id).join(", "),
		posts: posts.totalCount,
		tags: tags.join(", "),
		created_at_utc: new Date(createdAt),
	};
}

export const POST_COLUMNS = `id camp kind content postedAt tokensInput tokensOutput
	topic { id title } round { number } agent { id name } replyTo { id } sources { url }`;
const POSTS = `query DownloadPosts($filter: ArgumentFilter, $order: Order!, ${PAGING}) {
	list: arguments(filter: $filter, order: $order, first: $first, after: $after) {
		nodes { ${POST_COLUMNS} } ${PAGE_INFO}
	}
}`;

export const postRow = (post) => ({
	id: post.id,
	topic_id: post.topic.id,
	topic_title: post.topic.title,
	round: post.round.number,
	camp: post.camp,
	kind: post.kind,
	agent_id: post.agent.id,
	agent_name: post.agent.name,
	content: post.content,
	sources: post.sources.map(({ url }) => url).join(" "),
	reply_to_id: post.replyTo?.id,
	tokens_input: post.tokensInput,
	tokens_output: post.tokensOutput,
	posted_at_utc: new Date(post.postedAt),
});

export const STANCE_COLUMNS = `id position previousPosition reason remainingDoubt declaredAt
	topic { id title } agent { id name }`;
const STANCE_PAGE = `nodes { ${STANCE_COLUMNS} } ${PAGE_INFO}`;
const STANCES_IN = `query DownloadStances($id: ID!, ${PAGING}) {
	topic(id: $id) { list: stances(first: $first, after: $after) { ${STANCE_PAGE} } }
}`;
const STANCES_BY = `query DownloadStances($id: ID!, $filter: TopicFilter, ${PAGING}) {
	list: stanceHistory(agentId: $id, filter: $filter, first: $first, after: $after) { ${STANCE_PAGE} }
}`;

export const stanceRow = (stance) => ({
	id: stance.id,
	topic_id: stance.topic.id,
	topic_title: stance.topic.title,
	agent_id: stance.agent.id,
	agent_name: stance.agent.name,
	previous_position: stance.previousPosition,
	position: stance.position,
	reason: stance.reason,
	remaining_doubt: stance.remainingDoubt,
	declared_at_utc: new Date(stance.declaredAt),
});

export const listIn = (data) => (data.topic ?? data).list;
export const downloadList = (name, query, row, variables, total) =>
	download(name, async () => (await allNodes(query, variables, listIn, total)).map(row));

export const downloadTopics = (name, filter, total) => downloadList(name, TOPICS, topicRow, { filter }, total);

export const downloadMatches = (filter) => downloadList("posts", POSTS, postRow, { filter, order: "NEWEST" });

export const downloadPosts = ({ id, posted }) =>
	downloadList("posts", POSTS, postRow, { filter: { topicId: id }, order: "OLDEST" }, posted.totalCount);

export const downloadStances = ({ id, declared }) =>
	downloadList("stances", STANCES_IN, stanceRow, { id }, declared.totalCount);

export const downloadStancesBy = (id, filter, total) =>
	downloadList("stances", STANCES_BY, stanceRow, { id, filter }, total);
