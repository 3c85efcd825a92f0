// The dialog that adds a verdict schema.

import { input, textArea } from "../forms/fields.js";
import { mutate } from "../forms/mutate.js";
import { h } from "../lib/dom.js";
import { t } from "../lib/language.js";
import { ask } from "../parts/dialog.js";

const CREATE = "mutation AddSchema($input: VerdictSchemaInput!) { createVerdictSchema(input: $input) { id shape } }";
const EXAMPLE = "decision: pro|con|draw\nconfidence: number 0..1\nkey_reasoning: string";

/** Each line is a key, a colon and the key's type. */
function shapeOf(typed) {
	const shape = new Map();
	for (const line of typed.split("\n").filter((each) => each.trim())) {
		const [, key, type] = line.trim().match(/^(.+?)\s*[:：]\s*(.+)$/) ?? [];
		if (!key) throw new Error(t("schema.badLine", line.trim()));
		if (shape.has(key)) throw new Error(t("schema.twice", key));
		shape.set(key, type);
	}
	return Object.fromEntries(shape);
}

export function addSchema(done) {
	const code = { required: true, autocapitalize: "off", spellcheck: "false" };
	ask(t("schema.add"), {
		confirm: t("schema.confirm"),
		fields: [
			h("p", t("schema.add.advice")),
			input("id", "schema.id", code),
			input("description", "schema.description", { required: true }),
			textArea("shape", "schema.shape", { ...code, value: EXAMPLE, rows: 5, hint: true }),
		],
		submit: ({ id, description, shape }) =>
			mutate(CREATE, { input: { id: id.trim(), description, shape: shapeOf(shape) } }).then(done),
	});
}
