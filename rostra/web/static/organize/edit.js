// The dialog that changes a topic's wording and times.

import { columns } from "../forms/fields.js";
import { mutate } from "../forms/mutate.js";
import { ApiError } from "../lib/client.js";
import { h } from "../lib/dom.js";
import { t } from "../lib/language.js";
import { client } from "../lib/session.js";
import { persist } from "../lib/watch.js";
import { ask } from "../parts/dialog.js";
import { announce, showError } from "../parts/frame.js";
import { expectedOutcome, material, parsed, TIMES, timeField, wording, zoneNote } from "./topic-fields.js";

const EDITABLE = `query Editable($id: ID!) {
	cursor
	topic(id: $id) { status title summary proClaim conClaim tags context debaterContext expectedOutcome ${TIMES} }
}`;
const UPDATE = `mutation Update($id: ID!, $changes: TopicChanges!, $cursor: String!) {
	updateTopic(topicId: $id, changes: $changes, fromCursor: $cursor) { id }
}`;
/** Each of `TIMES` ends the status in the same place here. */
const STATUSES = ["CREATED", "SIGNUP_OPEN", "SIGNUP_CLOSED", "DEBATING"];

async function read(id) {
	const { topic, cursor } = await client.request(EDITABLE, { id });
	if (!topic) throw new ApiError("NOT_FOUND", "No such topic. It may have been deleted.");
	return { ...topic, cursor };
}

function times(topic) {
	const reached = STATUSES.indexOf(topic?.status);
	const fields = TIMES.map((name, index) => {
		const unused = name.startsWith("signup") && !topic?.[name];
		return timeField(name, { value: topic?.[name], disabled: unused || reached < 0 || index < reached });
	});
	return [columns(fields.slice(0, 2)), columns(fields.slice(2)), zoneNote()];
}

function differ(name, ...topics) {
	const [one, other] = topics.map(({ [name]: value }) => (TIMES.includes(name) && value ? new Date(value) : value));
	return JSON.stringify(one) !== JSON.stringify(other);
}

export async function edit({ id, format }, done) {
	let topic;
	/** The fields' values before any typing. */
	let untouched;
	/** Each field as the organizer last knew it: when the dialog opened, or from a warning. */
	let seen;

	/** Only what was changed is sent, and nothing replaces another's change without a warning. */
	async function submit(values) {
		if (!topic) throw new Error(t("topic.loading"));
		const changed = Object.keys(values).filter((name) => values[name] !== untouched[name]);
		if (!changed.length) return;
		const changes = Object.fromEntries(changed.map((name) => [name, parsed(name, values[name])]));
		const now = await read(id);
		const contested = changed.filter((name) => differ(name, seen, now) && differ(name, changes, now));
		for (const name of contested) seen[name] = now[name];
		if (contested.length) throw new Error(t("topic.contested", contested.map((name) => t(`topic.${name}`)).join(", ")));
		// A topic with no summary has its title for one, where a mended typo would otherwise live on.
		const unsummarized = "summary" in changes ? changes.summary === null : now.summary === now.title;
		if (unsummarized) changes.summary = changes.title ?? now.title;
		await mutate(UPDATE, { id, changes, cursor: now.cursor });
		announce(t("done"));
		done?.();
	}

	// The fields are drawn empty at once, so that nothing moves when their values come.
	const redraw = ask(t("topic.edit"), {
		wide: true,
		confirm: t("save"),
		submit,
		fields: () =>
			h(
				"fieldset.stack",
				{ disabled: !topic, id: "editing" },
				wording(topic),
				format === "FORMAL" && times(topic),
				material("context", topic),
				format === "FORMAL" && material("debaterContext", topic),
				expectedOutcome(topic),
			),
	});
	const { form } = document.getElementById("editing");
	form.closest("dialog").scrollTo(0, 0);
	try {
		topic = await persist(() => read(id));
	} catch (error) {
		return showError(error);
	}
	redraw();
	seen = { ...topic };
	untouched = Object.fromEntries(new FormData(form));
	form.elements.title.focus();
}
