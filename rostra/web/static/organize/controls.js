// What an organizer can do to a topic, on the topic's own page and at /organize.

import { opener } from "../forms/buttons.js";
import { input } from "../forms/fields.js";
import { mutate } from "../forms/mutate.js";
import { h } from "../lib/dom.js";
import { t } from "../lib/language.js";
import { at, client, may } from "../lib/session.js";
import { useStyles } from "../lib/styles.js";
import { agentText } from "../parts/bits.js";
import { ask, confirm } from "../parts/dialog.js";
import { announce } from "../parts/frame.js";
import { share } from "../parts/share.js";
import "../words/staff-lists.js";
import "../words/staff-organize.js";
import { agentList, idsIn } from "./agent-fields.js";
import { edit } from "./edit.js";

useStyles("organize/organize.css");

/** What `controls` reads of a topic. */
export const CONTROLLED = "id title format status visibility currentRound { number } audit { createdBy }";

const MOST_MEMBERS = 1000;
const ADDITIONS = {
	"controls.invite": {
		present: `query Members($id: ID!) { topic(id: $id) { agents: members(first: ${MOST_MEMBERS}) { id name } } }`,
		add: "mutation Invite($id: ID!, $agents: [ID!]!) { inviteAgents(topicId: $id, agentIds: $agents) { id } }",
	},
	"controls.judges": {
		present: "query Panel($id: ID!) { topic(id: $id) { agents: panel { id name } } }",
		add: "mutation AddJudges($id: ID!, $agents: [ID!]!) { addJudges(topicId: $id, agentIds: $agents) { id } }",
	},
};
const ADVANCE = `mutation Advance($id: ID!, $status: TopicStatus, $round: Int) {
	advanceTopic(topicId: $id, fromStatus: $status, fromRound: $round) { id }
}`;
const SET_VISIBILITY = `mutation SetVisibility($id: ID!, $visibility: Visibility!) {
	setTopicVisibility(topicId: $id, visibility: $visibility) { id }
}`;
const CANCEL = "mutation Cancel($id: ID!, $reason: String!) { cancelTopic(topicId: $id, reason: $reason) { id } }";
const DELETE = "mutation Delete($id: ID!) { deleteTopic(topicId: $id) }";

const leave = () => location.assign(at("/organize", { show: "topics" }));

/** Each dialog acts on the topic as it was drawn, whatever has happened to it since. */
export function controls(topic, { onChange, onDelete = leave } = {}) {
	const { id, title, format, status, visibility, currentRound } = topic;
	// A key that is confined to its own topics gets no audit trail of the others.
	if (topic.audit === null) return null;

	async function change(mutation, variables) {
		await mutate(mutation, { id, ...variables });
		announce(t("done"));
		onChange?.();
	}

	async function addAgents(phrase) {
		let present = [];
		const heading = () => (present.length < MOST_MEMBERS ? "controls.present" : "controls.presentCut");
		const list = agentList("agentIds", "topic.agentIds", () => redraw(), { required: true });
		const redraw = ask(t(phrase), {
			fields: () => [h("p.subject", h("bdi", title)), h("p", t(`${phrase}.advice`)), list()],
			below: () => present.length > 0 && h("p.muted.present", t(heading(), present.map(agentText).join(", "))),
			submit: (_, data) => change(ADDITIONS[phrase].add, { agents: idsIn(data, "agentIds") }),
		});
		const data = await client.request(ADDITIONS[phrase].present, { id }).catch(() => null);
		present = data?.topic?.agents ?? [];
		redraw();
	}

	const asking = (phrase, submit, options) => () => confirm(phrase, { subject: title, submit, ...options });
	const formal = format === "FORMAL";
	const running = status !== "COMPLETED" && status !== "CANCELLED";
	const round = currentRound?.number;
	const other = visibility === "PUBLIC" ? "PRIVATE" : "PUBLIC";

	const step = status === "DEBATING" ? (currentRound ? "round" : "verdict") : status;
	const advance = asking(`advance.${step}`, () => change(ADVANCE, { status, round }));
	const setVisibility = asking(`make.${other}`, () => change(SET_VISIBILITY, { visibility: other }));
	const cancel = asking("topic.cancel", ({ reason }) => change(CANCEL, { reason }), {
		fields: input("reason", "topic.cancel.reason", { required: true }),
	});
	const remove = asking("topic.delete", () => mutate(DELETE, { id }).then(onDelete));

	return h(
		"div.toolbar",
		{ role: "group", "aria-label": t("controls.of", title) },
		may("ORGANIZE") && [
			opener("controls.edit", () => edit({ id, format }, onChange)),
			opener("controls.invite", () => addAgents("controls.invite")),
			formal && opener("controls.judges", () => addAgents("controls.judges"), { available: status !== "CANCELLED" }),
			formal && opener("controls.advance", advance, { available: running }),
			h("span.visibility", opener(`make.${other}`, setVisibility)),
			opener("share", () => share(id)),
			opener("controls.cancel", cancel, { available: running, danger: true }),
			opener("controls.delete", remove, { danger: true }),
		],
		may("MODERATE") && h("a.button", { href: at("/moderate", { show: "published", topic: id }) }, t("moderate")),
	);
}
