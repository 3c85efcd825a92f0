// The rows of /moderate, and the decisions that each offers.

import { opener } from "../forms/buttons.js";
import { input } from "../forms/fields.js";
import { Form } from "../forms/form.js";
import { mutate } from "../forms/mutate.js";
import { h } from "../lib/dom.js";
import { t } from "../lib/language.js";
import { at } from "../lib/session.js";
import { agentText, topicLink } from "../parts/bits.js";
import { confirm } from "../parts/dialog.js";
import { announce } from "../parts/frame.js";
import { post, stance } from "../parts/post.js";
import { verdict } from "../parts/verdict.js";
import { agentButtons, agentHeading, suspensions } from "./agent-actions.js";

const REVIEW = `mutation Review($id: ID!, $approve: Boolean!, $reason: String, $seen: ReviewStatus) {
	review(id: $id, approve: $approve, reason: $reason, fromStatus: $seen) { __typename }
}`;
const ERASE = "mutation Erase($id: ID!) { erase(id: $id) }";
const REDACT = "mutation Redact($id: ID!) { redactVerdict(topicId: $id) { __typename } }";

const review = ({ id, reviewStatus }, approve, reason) => mutate(REVIEW, { id, approve, reason, seen: reviewStatus });

const askingFirst = (phrase, subject, submit, { fields, available } = {}) =>
	opener(phrase, () => confirm(phrase, { subject, fields, submit }), { danger: true, available });

const heading = (topic, agent) => h("p.row.muted", topicLink(topic), suspensions(agent));

export function rowsOf(list) {
	/** Each pending post's Approve form, by the post's id. */
	const approvals = new Map();

	function changed() {
		list.keepHeights();
		for (const form of approvals.values()) form.error = null;
		list.refresh();
	}

	function settle({ id }, phrase, ...more) {
		announce(t(phrase));
		changed();
		list.strike(id, () => [t(phrase), more]);
	}

	const eraseButton = (item) =>
		askingFirst("erase", agentText(item.agent), async () => {
			await mutate(ERASE, { id: item.id });
			settle(item, "erased");
		});

	function rejectButton(item, phrase) {
		async function submit({ reason }) {
			await review(item, false, reason);
			settle(item, `${phrase}.done`, eraseButton(item));
		}
		const fields = input("reason", "reason", { required: true });
		return askingFirst(phrase, agentText(item.agent), submit, { fields });
	}

	function approval(item, ...buttons) {
		async function submit() {
			await review(item, true);
			settle(item, "approve.done");
		}
		if (!approvals.has(item.id)) approvals.set(item.id, new Form(list.redraw));
		return approvals.get(item.id).view(submit, h("div.controls", h("button.primary", t("approve")), buttons));
	}

	function decisions(item) {
		const always = [eraseButton(item), agentButtons(item.agent, changed)];
		if (item.reviewStatus === "PENDING") return approval(item, rejectButton(item, "reject"), always);
		if (item.reviewStatus === "APPROVED") return h("div.controls", rejectButton(item, "takeDown"), always);
		return [h("p.notice", t("unpublished")), h("div.controls", always)];
	}

	function ballot(item) {
		const { id, topic, judge } = item;
		const blank = (mutation, id) => () => mutate(mutation, { id }).then(changed);
		return [
			heading(topic, judge),
			verdict(item, topic.verdictSchema.shape),
			h(
				"div.controls",
				askingFirst("redact", topic.title, blank(REDACT, topic.id)),
				askingFirst("erase", agentText(judge), blank(ERASE, id), { available: !item.redacted }),
				agentButtons(judge, changed),
			),
		];
	}

	const postsOf = ({ id }) =>
		h("a.button", { href: at("/moderate", { show: "published", agent: id }) }, t("agents.posts"));

	return {
		submission: (item) => [heading(item.topic, item.agent), item.camp ? post(item) : stance(item), decisions(item)],
		ballot,
		agent: (agent) => [agentHeading(agent), h("div.controls", postsOf(agent), agentButtons(agent, changed))],
		/** An approval that came too late still says so, once the post has left the list. */
		gap: ({ id }) =>
			approvals.get(id)?.error?.code === "CONFLICT" && h("p.notice.bad", { role: "alert" }, t("approve.late")),
	};
}
