// The tags and agents that a filter offers. Each source has `find(text)`, which gives `{ options, total, note }`,
// and `exact(text)`, which gives the value that the text names in full, if there is one.

import { h } from "../lib/dom.js";
import { number, t } from "../lib/language.js";
import { client } from "../lib/session.js";
import { agentName } from "./bits.js";
import { foldTag } from "./filters.js";

const MAX_TAGS = 1000;
const TAGS = `query Tags { totals { byTag(first: ${MAX_TAGS}) { key debates } } }`;
const TAGGED = "query Tagged($tag: String!) { topics(filter: { tags: [$tag] }, first: 1) { nodes { id } } }";

const MAX_AGENTS = 100;
const AGENTS = `query FindAgents($text: String) {
	agents(search: $text, first: ${MAX_AGENTS}) { totalCount nodes { id name } }
}`;
const AGENT = "query AgentById($id: ID!) { agent(id: $id) { id } }";

export function tagChoices() {
	let tags;
	const matching = async (text) => {
		tags ??= (await client.request(TAGS)).totals.byTag;
		return tags.filter(({ key }) => foldTag(key).includes(foldTag(text)));
	};
	const option = ({ key, debates }) => ({ value: key, view: [h("bdi", `#${key}`), h("span.muted", number(debates))] });
	return {
		async find(text) {
			const options = (await matching(text)).map(option);
			return { options, total: options.length, note: tags.length === MAX_TAGS && t("filter.commonest", MAX_TAGS) };
		},
		async exact(text) {
			for (const tag of new Set([text, text.replace(/^#/, ""), foldTag(text)])) {
				if (tag && (await client.request(TAGGED, { tag })).topics.nodes.length) return tag;
			}
			const alike = (await matching(text)).filter(({ key }) => foldTag(key) === foldTag(text));
			return alike.length === 1 ? alike[0].key : null;
		},
	};
}

/** Asks the index that the filter itself uses. `totals` mixes the roles, and `judges` reads every ballot. */
function roleQuery(role, ids) {
	const variables = ids.map((_, n) => `$a${n}: ID`);
	const fields = ids.map((_, n) => `a${n}: topics(filter: { ${role}Id: $a${n} }, first: 1) { nodes { id } }`);
	return [`query Roles(${variables}) { ${fields} }`, Object.fromEntries(ids.map((id, n) => [`a${n}`, id]))];
}

/** `role` is "agent", for a debater, or "judge". Those that have had it come first. */
export function agentChoices(role) {
	const hadRole = new Map();
	const fits = ({ id }) => hadRole.get(id);
	const option = (agent) => ({
		value: agent.id,
		view: [agentName(agent), !fits(agent) && h("span.muted", t(`filter.never.${role}`))],
	});
	return {
		async find(text) {
			const { nodes, totalCount } = (await client.request(AGENTS, { text })).agents;
			const unknown = nodes.map(({ id }) => id).filter((id) => !hadRole.has(id));
			if (unknown.length) {
				const found = await client.request(...roleQuery(role, unknown));
				for (const [n, id] of unknown.entries()) hadRole.set(id, found[`a${n}`].nodes.length > 0);
			}
			return { options: nodes.toSorted((a, b) => fits(b) - fits(a)).map(option), total: totalCount };
		},
		exact: async (id) => (await client.request(AGENT, { id })).agent?.id,
	};
}
