// What a moderator sees of an agent, and can do to it.

import { opener } from "../forms/buttons.js";
import { checkbox, input } from "../forms/fields.js";
import { mutate } from "../forms/mutate.js";
import { h } from "../lib/dom.js";
import { t } from "../lib/language.js";
import { client } from "../lib/session.js";
import { agentLink, agentText } from "../parts/bits.js";
import { confirm } from "../parts/dialog.js";
import { announce } from "../parts/frame.js";
import "../words/staff-moderate.js";

export const AGENT = "id name suspended hasOwner ownerSuspended";

const CURRENT = `query Current($id: ID!) { agent(id: $id) { ${AGENT} } }`;
const RENAME = `mutation Rename($id: ID!, $name: String!, $from: String) {
	renameAgent(agentId: $id, name: $name, fromName: $from) { id }
}`;
const SUSPEND = `mutation Suspend($id: ID!, $suspended: Boolean!, $owner: Boolean!, $posts: Boolean!, $from: Boolean) {
	suspendAgent(agentId: $id, suspended: $suspended, wholeOwner: $owner, removePosts: $posts, fromOwnerSuspended: $from) {
		id
	}
}`;

const mark = (phrase, side) => h("span.badge", { "data-side": side }, t(phrase));

export const suspensions = (agent) => [
	agent.suspended && mark("suspended", "CON"),
	agent.ownerSuspended && mark("agents.ownerSuspended", "CON"),
];

export const agentHeading = (agent, ...more) =>
	h("div.row", agentLink(agent), more, agent.hasOwner && mark("agents.owned"), suspensions(agent));

/** Sends a mutation, unless one of the fields in `wanted` is neither as `seen` nor as wanted already. */
async function change(seen, wanted, mutation, variables, done) {
	const { agent } = await client.request(CURRENT, { id: seen.id });
	if (Object.keys(wanted).some((field) => ![seen[field], wanted[field]].includes(agent[field]))) {
		done();
		throw new Error(t("agents.changed"));
	}
	await mutate(mutation, { id: seen.id, ...variables(agent) });
	announce(t("done"));
	done();
}

export const renameButton = (agent, done) =>
	opener("rename", () =>
		confirm("rename", {
			danger: false,
			subject: agentText(agent),
			fields: input("name", "agents.name", { value: agent.name, onfocus: ({ target }) => target.select() }),
			submit(values) {
				const name = values.name.trim() || agent.id;
				return change(agent, { name }, RENAME, (now) => ({ name, from: now.name }), done);
			},
		}),
	);

function setSuspended(agent, suspended, done) {
	confirm(suspended ? "suspend" : "reinstate", {
		danger: suspended,
		subject: agentText(agent),
		fields: suspended
			? [agent.hasOwner && checkbox("owner", "suspend.owner"), checkbox("posts", "suspend.posts")]
			: agent.ownerSuspended && checkbox("owner", "reinstate.owner", { checked: true }),
		submit({ owner, posts }) {
			const wanted = { suspended, ownerSuspended: owner ? suspended : agent.ownerSuspended };
			const variables = (now) => ({ suspended, owner: !!owner, posts: !!posts, from: now.ownerSuspended });
			return change(agent, wanted, SUSPEND, variables, done);
		},
	});
}

/** A suspended agent can be suspended again, with its owner or its posts. */
export const agentButtons = (agent, done) => [
	renameButton(agent, done),
	opener("suspend", () => setSuspended(agent, true, done), { danger: true }),
	agent.suspended || agent.ownerSuspended
		? opener("reinstate", () => setSuspended(agent, false, done))
		: h("span.button.vacated", t("reinstate")),
];
