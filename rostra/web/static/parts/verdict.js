// Lays out a verdict from its schema's shape, so that an organizer's own schema needs no code here.

import { h } from "../lib/dom.js";
import { number, percent, t, WORDS } from "../lib/language.js";
import { agentLink, sided } from "./bits.js";
import { folded, tokens } from "./post.js";

export const VERDICT = `fragment Ruling on Verdict {
	id outcome value rationale rationaleHtml redacted producedAt tokensInput tokensOutput judge { id name }
}`;

/** The keys and choices of the built-in schemas are translated. An organizer's own are shown as written. */
const translated = (word) => WORDS[`verdict.${word}`] && t(`verdict.${word}`);

function field(name, type, value) {
	const label = h("dt.eyebrow", translated(name) ?? name.replaceAll("_", " "));
	if (type === "string") return value && h("div.wide", label, h("dd.prose", value));
	if (type === "array of string") {
		const items = value?.filter(Boolean) ?? [];
		return (
			items.length > 0 &&
			h(
				"div.wide",
				label,
				h(
					"dd.prose",
					h(
						"ul",
						items.map((item) => h("li", item)),
					),
				),
			)
		);
	}
	const range = /^number +([-\d.]+?) *\.\. *([-\d.]+)$/.exec(type)?.slice(1).map(Number);
	if (range) {
		const [low, high] = range;
		return h(
			"div",
			label,
			h(
				"dd.row",
				h("span.figure", low === 0 && high === 1 ? percent(value) : `${number(value)} / ${number(high)}`),
				h("span.meter", { "--share": (value - low) / (high - low || 1) }),
			),
		);
	}
	return h(
		"div",
		label,
		h(
			"dd.row",
			type.split(/\s*\|\s*/).map((choice) => {
				const text = translated(choice) ?? choice;
				return choice === value ? h("b.choice", text) : h("span.choice", { "aria-hidden": true }, text);
			}),
		),
	);
}

/** A ballot's fields and its rationale. */
export function reasons(ruling, shape) {
	const { id, value, rationale, rationaleHtml, redacted } = ruling;
	// Judges often give the same text as a field and as the rationale.
	const fields = Object.entries(shape).filter(([name, type]) => type !== "string" || value[name] !== rationale);
	return [
		h(
			"dl",
			fields.map(([name, type]) => field(name, type.trim(), value[name])),
		),
		redacted
			? h("p.notice", t("redacted"))
			: rationaleHtml && h("div", h("p.eyebrow", t("rationale")), folded(rationaleHtml, id)),
	];
}

/** `split` is a view of how the panel voted. */
export const verdict = (ruling, shape, split) =>
	h(
		"article.verdict.ruling.panel.stack",
		sided(ruling.outcome ?? "JUDGE", { key: ruling.id }),
		h(
			"header",
			h("p.eyebrow", t("verdict")),
			h("h2", t(`won.${ruling.outcome}`)),
			split,
			h("p.muted", t("JUDGE"), " ", agentLink(ruling.judge), tokens(ruling) && ` · ${tokens(ruling)}`),
		),
		reasons(ruling, shape),
	);
