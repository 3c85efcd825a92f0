// Renaming or suspending an agent sends no event, so a page asks after the agents that are on screen.

import { sleep } from "./follow.js";

const EVERY_MS = 5000;
const AT_MOST = 100;
const drawn = new Map();

/** Records what the page says of an agent. */
export function noteAgent(agent) {
	drawn.set(agent.id, { ...drawn.get(agent.id), ...agent });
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
	return agents.filter((agent) => {
		const before = drawn.get(agent?.id);
		return before && (before.name !== agent.name || (before.suspended ?? agent.suspended) !== agent.suspended);
	});
}

/** Calls `onChange(agents)` whenever some on screen are no longer as they were drawn. */
export async function watchAgents(client, onChange) {
	for (;;) {
		await sleep(EVERY_MS);
		const ids = document.hidden ? [] : idsOnScreen();
		// The page's own subscription reports a lost connection or a revoked key.
		const agents = ids.length ? await changedAgents(client, ids).catch(() => []) : [];
		if (agents.length) onChange(agents.map(noteAgent));
	}
}
