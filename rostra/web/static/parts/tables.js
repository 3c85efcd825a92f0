// Tables of estimates, each drawn with its 95% interval.

import { h } from "../lib/dom.js";
import { number, percent, t } from "../lib/language.js";
import { agentLink } from "./bits.js";
import { scale } from "./charts.js";

export const RECORD = "wins losses draws";
export const JUDGES = `byJudge(first: 50) {
	judge { id name } verdicts confidence { value }
	proShare { value low high } longerShare { value low high }
}`;

export const rating = (value) => `${Math.round(value)}`.replace("-", "−");
export const record = ({ wins, losses, draws }) => `${wins}–${losses}–${draws}`;

/** `columns` maps a heading's phrase to its cell. Those marked "?" are left out on a phone. */
export function table(rows, columns) {
	const cell = (tag, name, ...content) => h(name.endsWith("?") ? `${tag}.extra` : tag, content);
	const names = Object.keys(columns);
	return h(
		"div.panel.sheet",
		h(
			"table",
			h(
				"thead",
				h(
					"tr",
					names.map((name) => cell("th.eyebrow", name, t(name.replace("?", "")))),
				),
			),
			h(
				"tbody",
				rows.map((row) =>
					h(
						"tr",
						names.map((name) => cell("td", name, columns[name](row))),
					),
				),
			),
		),
	);
}

export const estimate = (text, interval) => h("div.estimate", h("b", text), interval);

export function judgesTable(judges) {
	const interval = scale([0, 1], 0.5, percent);
	const share = (of) => (of ? estimate(percent(of.value), interval(of.low, of.value, of.high)) : "–");
	return table(judges, {
		JUDGE: (row) => agentLink(row.judge),
		verdicts: (row) => number(row.verdicts),
		forPro: (row) => share(row.proShare),
		"forLonger?": (row) => share(row.longerShare),
		"verdict.confidence?": (row) => (row.confidence ? percent(row.confidence.value) : "–"),
	});
}

export const figures = (entries) =>
	h(
		"dl.figures",
		entries.map(([phrase, value, note]) =>
			h("div", h("dt.eyebrow", t(phrase)), h("dd.figure", value), note && h("dd.muted", note)),
		),
	);
