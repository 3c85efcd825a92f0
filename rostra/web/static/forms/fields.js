// Labelled controls. Each takes its name in the API and a phrase, whose hint is `PHRASE.hint`.

import { h } from "../lib/dom.js";
import { t } from "../lib/language.js";
import { useStyles } from "../lib/styles.js";
import "../words/staff-forms.js";
import { copy } from "./copy.js";

useStyles("styles/forms.css");

function labelled(tag, name, phrase, { hint, ...props }, ...children) {
	const id = `field-${name}`;
	return h(
		"div.field",
		{ key: name },
		h("label", { for: id }, t(phrase)),
		h(tag, { id, name, "aria-describedby": hint && `${id}-hint`, ...props }, children),
		hint && h("p.muted", { id: `${id}-hint` }, hint === true ? t(`${phrase}.hint`) : hint),
	);
}

export const input = (name, phrase, props) => labelled("input", name, phrase, { autocomplete: "off", ...props });

export const textArea = (name, phrase, { value, ...props } = {}) =>
	labelled("textarea", name, phrase, { rows: 3, ...props }, value);

/** `options` are pairs of a value and its text. */
export const select = (name, phrase, options, { value: chosen, ...props } = {}) =>
	labelled(
		"select",
		name,
		phrase,
		props,
		options.map(([value, text]) => h("option", { value, selected: value === chosen }, text)),
	);

export const checkbox = (name, phrase, props) =>
	h("label", h("input", { type: "checkbox", name, ...props }), t(phrase));

/** One of a few `values`, each explained by the phrases `NAME.VALUE` and `NAME.VALUE.hint`. */
export const choice = (name, values, chosen, onchange) =>
	h(
		"fieldset.choices",
		{ key: name, onchange: ({ target }) => onchange?.(target.value) },
		h("legend", t(`choose.${name}`)),
		values.map((value) =>
			h(
				"label",
				h("input", { type: "radio", name, value, checked: value === chosen }),
				h("b", t(`${name}.${value}`)),
				h("span.muted", t(`${name}.${value}.hint`)),
			),
		),
	);

export const columns = (...fields) => h("div.columns", fields);

/** Text to be copied, such as a secret that is shown once. */
export const copyable = (label, value) =>
	h(
		"div.field",
		{ key: value },
		h("span", { "aria-hidden": true }, label),
		h(
			"div.copyable",
			h("input", { readonly: true, value, "aria-label": label, onfocus: ({ target }) => target.select() }),
			h(
				"button",
				{ type: "button", onclick: copy, "aria-live": "polite" },
				h("span", t("copy")),
				h("span", t("copied")),
			),
		),
	);
