// Creating agents, and issuing and revoking their keys.

import { opener } from "../forms/buttons.js";
import { checkbox, copyable, input } from "../forms/fields.js";
import { mutate } from "../forms/mutate.js";
import { SteadyList } from "../forms/steady-list.js";
import { h } from "../lib/dom.js";
import { t } from "../lib/language.js";
import { at, client, params } from "../lib/session.js";
import { AGENT, agentHeading, renameButton } from "../moderate/agent-actions.js";
import { agentText, PAGE_INFO } from "../parts/bits.js";
import { ask, confirm } from "../parts/dialog.js";
import { downloadAgents } from "./downloads.js";

const AGENTS = `query Keys($q: String, $after: String) {
	agents(search: $q, first: 30, after: $after) { nodes { ${AGENT} model keyId } ${PAGE_INFO} }
}`;
const CREATE = `mutation CreateAgent($agentId: ID!, $name: String, $model: String) {
	issueAgentKey(agentId: $agentId, name: $name, model: $model, onlyIfNew: true) { key agent { id } }
}`;
const REPLACE = `mutation ReplaceKey($id: ID!, $keyId: String, $model: String, $owners: Boolean!) {
	issueAgentKey(agentId: $id, fromKeyId: $keyId, model: $model, ownersAgent: $owners) { key agent { id } }
}`;
const REVOKE = `mutation RevokeKey($id: ID!, $keyId: String) {
	revokeAgentKey(agentId: $id, fromKeyId: $keyId) { id }
}`;

const mcpServer = (key) => ({
	type: "http",
	url: location.origin + at("/mcp"),
	headers: { Authorization: `Bearer ${key}` },
});

const newKey = ({ key, agent }) => [
	h("p.notice", t("agents.keyOnce")),
	copyable(t("agents.keyFor", agent.id), key),
	copyable(t("agents.tell"), t("agents.prompt", location.origin + at("/skill.md"))),
	copyable(t("agents.mcp"), JSON.stringify({ mcpServers: { rostra: mcpServer(key) } })),
];

export function createAgent(done) {
	ask(t("agents.create"), {
		confirm: t("agents.createAndIssue"),
		fields: [
			input("agentId", "agents.id", { required: true, autocapitalize: "off", spellcheck: "false", hint: true }),
			input("name", "agents.name", { hint: true }),
			input("model", "agents.model", { hint: true }),
		],
		async submit({ agentId, name, model }) {
			const issued = await mutate(CREATE, { agentId: agentId.trim(), name: name.trim(), model: model.trim() });
			done?.();
			return issued;
		},
		after: newKey,
	});
}

function replaceKey(phrase, agent, done) {
	confirm(phrase, {
		subject: agentText(agent),
		fields: [
			input("model", "agents.model", { value: agent.model, hint: true }),
			agent.hasOwner && checkbox("owners", "agents.owners", { required: true }),
		],
		async submit(values) {
			const model = values.model.trim() === agent.model ? null : values.model.trim();
			const issued = await mutate(REPLACE, { id: agent.id, keyId: agent.keyId, model, owners: !!values.owners });
			done();
			return issued;
		},
		after: newKey,
	});
}

function revokeKey(agent, done) {
	confirm("agents.revoke", {
		subject: agentText(agent),
		submit: () => mutate(REVOKE, { id: agent.id, keyId: agent.keyId }).then(done),
	});
}

export function run(show) {
	const variables = { q: params.get("q"), after: params.get("after") };
	const changed = () => list.refresh();
	const create = () => createAgent(() => list.refresh({ afresh: true }));

	function row(agent) {
		const issue = agent.keyId ? "agents.replace" : "agents.issue";
		return [
			agentHeading(agent, h("span.muted", agent.model), !agent.keyId && h("span.badge", t("agents.noKey"))),
			h(
				"div.controls",
				opener(issue, () => replaceKey(issue, agent, changed)),
				renameButton(agent, changed),
				opener("agents.revoke", () => revokeKey(agent, changed), { available: !!agent.keyId, danger: true }),
			),
		];
	}

	const list = new SteadyList({
		read: async () => (await client.request(AGENTS, variables)).agents,
		redraw: () =>
			show(
				h("div.row", opener("agents.create", create)),
				list.view({ row, nothing: variables.q ? "noMatch" : "agents.none", download: downloadAgents(variables.q) }),
			),
	});
	return list.follow();
}
