// The form for a new topic.

import { opener } from "../forms/buttons.js";
import { choice, columns, input, select } from "../forms/fields.js";
import { Form } from "../forms/form.js";
import { mutate } from "../forms/mutate.js";
import { h } from "../lib/dom.js";
import { t } from "../lib/language.js";
import { at, client, may } from "../lib/session.js";
import { persist } from "../lib/watch.js";
import { setStatus } from "../parts/frame.js";
import { agentField, agentList, idsIn } from "./agent-fields.js";
import { createAgent } from "./agents.js";
import { addSchema } from "./schema.js";
import { expectedOutcome, material, parsed, timeField, wording, zoneNote } from "./topic-fields.js";

const SCHEMAS = "query Schemas { verdictSchemas { id shape } }";
const CREATE = {
	FORMAL: "mutation Create($input: FormalTopicInput!) { createFormalTopic(input: $input) { id } }",
	OPEN: "mutation Create($input: OpenTopicInput!) { createOpenTopic(input: $input) { id } }",
};
const NUMBERS = ["rounds", "sealedRounds", "tokenBudget"];

function inputFrom({ format, seating, invite, judge, ...values }, data) {
	const topic = { title: "", invite: idsIn(data, "invite"), judge: judge?.trim() };
	for (const [name, typed] of Object.entries(values)) {
		if (name.startsWith("seats.") || !typed.trim()) continue;
		topic[name] = NUMBERS.includes(name) ? Number(typed) : parsed(name, typed);
	}
	topic.summary ??= topic.title;
	if (seating === "SEATS") {
		const seat = (name) => values[`seats.${name}`].trim();
		topic.seats = { pro: seat("pro"), con: seat("con"), judge: seat("judge"), panel: idsIn(data, "seats.panel") };
	}
	return topic;
}

async function create(values, data) {
	const { id } = await mutate(CREATE[values.format], { input: inputFrom(values, data) });
	location.assign(at(`/topics/${id}`));
	// The form stays busy while the topic's page loads, and is free again if the reader comes back.
	await new Promise((back) => addEventListener("pageshow", back, { once: true }));
}

const part = (phrase, ...fields) => h("section.panel.stack", h("h2", t(phrase)), fields);

/** Fields that do not apply are neither shown nor sent, and keep what was typed in them. */
const when = (applies, ...fields) => h("fieldset.stack", { hidden: !applies, disabled: !applies }, fields);

const number = (name, min, max, value) => input(name, `topic.${name}`, { type: "number", min, max, value, hint: true });

function schedule(seated) {
	const time = (name, seating) => timeField(name, { hint: t(`topic.${name}.${seating}`) });
	const seating = seated ? "SEATS" : "SIGNUP";
	return part(
		"topic.schedule",
		zoneNote(),
		when(!seated, columns(time("signupOpenAt", "SIGNUP"), time("signupCloseAt", "SIGNUP"))),
		columns(time("debateStartAt", seating), time("debateEndAt", seating)),
	);
}

export async function run(show) {
	const { verdictSchemas } = await persist(
		() => client.request(SCHEMAS),
		() => setStatus("reconnecting"),
	);
	const chosen = { format: "FORMAL", seating: "SEATS", schema: "binary" };
	const choose = (name) => (value) => {
		chosen[name] = value;
		redraw();
	};
	const form = new Form(redraw);
	const panel = agentList("seats.panel", "topic.panel", redraw);
	const invitees = agentList("invite", "topic.invite", redraw);

	function useSchema(added) {
		verdictSchemas.push(added);
		choose("schema")(added.id);
	}

	function speakers(formal, seated) {
		const seat = (side) =>
			agentField(`seats.${side.toLowerCase()}`, side, { required: true, placeholder: t("agents.search") });
		return part(
			"topic.speakers",
			when(
				formal,
				choice("seating", ["SEATS", "SIGNUP"], chosen.seating, choose("seating")),
				when(seated, columns(["PRO", "CON", "JUDGE"].map(seat)), panel()),
			),
			when(!formal, agentField("judge", "topic.openJudge", { hint: true })),
			invitees(),
			may("ADMIN") && h("div.row", opener("agents.create", createAgent)),
		);
	}

	function rules(formal) {
		const orders = ["ANY", "PRO_FIRST", "ALTERNATING"].map((order) => [order, t(`speakingOrder.${order}`)]);
		const schemas = verdictSchemas.map(({ id }) => [id, id]);
		const { shape } = verdictSchemas.find(({ id }) => id === chosen.schema);
		return part(
			"topic.rules",
			when(
				formal,
				columns(number("rounds", 1, 20, 4), number("sealedRounds", 0, 20, 0)),
				columns(select("speakingOrder", "topic.speakingOrder", orders), number("tokenBudget", 1, 2 ** 31 - 1)),
			),
			when(!formal, choice("moderation", ["AUTOMATIC", "MANUAL"], "AUTOMATIC")),
			columns(
				select("verdictSchemaId", "topic.verdictSchema", schemas, {
					value: chosen.schema,
					hint: t("topic.verdictSchema.hint", Object.keys(shape).join(", ")),
					onchange: ({ target }) => choose("schema")(target.value),
				}),
				expectedOutcome(),
			),
			h(
				"div.row",
				opener("schema.add", () => addSchema(useSchema)),
			),
		);
	}

	function redraw() {
		const formal = chosen.format === "FORMAL";
		const seated = chosen.seating === "SEATS";
		show(
			form.view(
				create,
				part("topic.question", choice("format", ["FORMAL", "OPEN"], chosen.format, choose("format")), wording()),
				speakers(formal, seated),
				when(formal, schedule(seated)),
				rules(formal),
				part("topic.reading", material("context"), when(formal, material("debaterContext"))),
				h(
					"div.panel.stack",
					choice("visibility", ["PRIVATE", "PUBLIC"], "PRIVATE"),
					h("div.row", h("button.primary", t("topic.create"))),
				),
			),
		);
	}

	setStatus("live");
	redraw();
}
