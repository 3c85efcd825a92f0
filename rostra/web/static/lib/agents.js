// Renaming or suspending an agent sends no event, so a page asks after the agents that are on screen.

import { sleep } from "./follow.js";

const EVERY_MS = 5000;
const AT_MOST = 100;
/** For each agent, all that the page has said of it: an old post may bear one name, and a new post another. */
const said = new Map();

export function noteAgent(agent) {
	if (!said.has(agent.id)) said.set(agent.id, new Set());
	said.get(agent.id).add(agent.name).add(agent.suspended);
	return agent;
}

function idsOnScreen() {
	const onScreen = [...document.querySelectorAll("[data-agent-id]")].filter((node) => {
		const { top, bottom } = node.getBoundingClientRect();
		return bottom > -innerHeight && top < 2 * innerHeight;
	});
	return [...new Set(onScreen.map((node) => node.dataset.agentId))].slice(0, AT_MOST);
}

async function changedAgents(client, ids) {
	const variables = ids.map((_, n) => `$a${n}: ID!`);
	const fields = ids.map((_, n) => `a${n}: agent(id: $a${n}) { id name suspended }`);
	const values = Object.fromEntries(ids.map((id, n) => [`a${n}`, id]));
	const agents = Object.values(await client.request(`query Agents(${variables}) { ${fields} }`, values));
	const isTrue = (agent) => (claim) => [undefined, agent.name, agent.suspended].includes(claim);
	return agents.filter((agent) => agent && ![...(said.get(agent.id) ?? [])].every(isTrue(agent)));
}

/** Calls `onChange(agents)` whenever some on screen are no longer as they were drawn. */
export async function watchAgents(client, onChange) {
	for (;;) {
		await sleep(EVERY_MS);
		const ids = document.hidden ? [] : idsOnScreen();
		// The page's own subscription reports a lost connection or a revoked key.
		const agents = ids.length ? await changedAgents(client, ids).catch(() => []) : [];
		for (const { id } of agents) said.delete(id);
		if (agents.length) onChange(agents);
	}
}
