// The fields that creating and editing a topic have in common, and their values as the API takes them.

import { columns, input, select, textArea } from "../forms/fields.js";
import { h } from "../lib/dom.js";
import { t } from "../lib/language.js";

export const TIMES = ["signupOpenAt", "signupCloseAt", "debateStartAt", "debateEndAt"];

const ZONE = new Intl.DateTimeFormat().resolvedOptions().timeZone;

/** An instant as a `datetime-local` field shows it, in the reader's time zone. */
function wallClock(instant) {
	const time = new Date(instant);
	return new Date(time - time.getTimezoneOffset() * 60_000).toISOString().slice(0, 16);
}

function instant(typed) {
	if (wallClock(typed) !== typed) throw new Error(t("topic.noSuchTime", typed.replace("T", " "), ZONE));
	return new Date(typed).toISOString();
}

const tags = (typed) =>
	typed
		.split(/[,，、]/)
		.map((tag) => tag.trim().replace(/^#/, ""))
		.filter(Boolean);

/** What was typed in the field called `name`. A blank field is null. */
export function parsed(name, typed) {
	if (name === "tags") return tags(typed);
	if (name === "title") return typed.trim();
	if (!typed.trim()) return null;
	return TIMES.includes(name) ? instant(typed) : typed;
}

export const wording = (topic = {}) => [
	input("title", "topic.title", { value: topic.title, required: true }),
	textArea("summary", "topic.summary", { value: topic.summary, hint: true }),
	columns(
		textArea("proClaim", "topic.proClaim", { value: topic.proClaim, rows: 2 }),
		textArea("conClaim", "topic.conClaim", { value: topic.conClaim, rows: 2 }),
	),
	input("tags", "topic.tags", { value: topic.tags?.join(", "), hint: true }),
];

/** `name` is "context" or "debaterContext". */
export const material = (name, topic = {}) => textArea(name, `topic.${name}`, { value: topic[name], hint: true });

export const expectedOutcome = (topic = {}) =>
	select(
		"expectedOutcome",
		"topic.expectedOutcome",
		[["", t("topic.unknown")], ...["PRO", "CON", "DRAW"].map((outcome) => [outcome, t(`won.${outcome}`)])],
		{ value: topic.expectedOutcome ?? "", hint: true },
	);

export const timeField = (name, { value, ...props }) =>
	input(name, `topic.${name}`, {
		type: "datetime-local",
		max: "8999-12-31T00:00",
		value: value && wallClock(value),
		...props,
	});

export const zoneNote = () => h("p.muted", t("topic.zone", ZONE));
