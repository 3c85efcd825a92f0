// Tables of estimates.

import { h } from "../lib/dom.js";
import { number, percent, t } from "../lib/language.js";
import { agentLink } from "./bits.js";
import { scale } from "./charts.js";

export const RECORD = "wins losses draws";
export const SHARE = "value low high count sample";
export const JUDGE = `judge { id name } verdicts draws confidence { value }
	proShare { ${SHARE} } longerShare { ${SHARE} } lastShare { ${SHARE} } selfPreference { value low high sample }`;
export const JUDGES = `byJudge { ${JUDGE} }`;

/** A percentage of fewer cases than this would pass for more than it is. */
const FEW = 10;

export const rating = (value) => `${Math.round(value)}`.replace("-", "−");
export const signed = (value) => (Math.round(value) > 0 ? "+" : "") + rating(value);
export const record = ({ wins, losses, draws }) => `${wins}–${losses}–${draws}`;

/** `columns` maps a heading's phrase to its cell. On a phone each row is a card, whose cells repeat their headings. */
export function table(rows, columns, kind = "plain") {
	const entries = Object.entries(columns).filter(([, cell]) => cell);
	const heading = ([name]) => h("th.eyebrow", t(name));
	const row = (values) =>
		h(
			"tr",
			entries.map(([name, cell]) => h("td", { "data-label": t(name) }, cell(values))),
		);
	return h(`div.panel.sheet.${kind}`, h("table", h("thead", h("tr", entries.map(heading))), h("tbody", rows.map(row))));
}

export const estimate = (text, interval) => h("div.estimate", h("b", text), interval);

function compact(text, sample, interval, leans) {
	return h(
		"div.estimate.compact",
		{ "data-leans": leans },
		h("p", h("b", text), " ", h("span.muted", sample, leans && ` · ${t("judges.leans")}`)),
		interval,
	);
}

/** A proportion, which leans if its interval leaves out `even`. */
export function share(of, even = null) {
	if (!of) return "–";
	const { value, low, high, count, sample } = of;
	const cases = t("figures.of", count, sample);
	const interval = scale([0, 1], even ?? 0, percent)(low, value, high);
	const leans = even !== null && (low > even || high < even);
	return sample < FEW ? compact(cases, "", interval, leans) : compact(percent(value), cases, interval, leans);
}

function selfPreference({ selfPreference: of }) {
	if (!of) return "–";
	const points = (gap) => `${signed(100 * gap)}%`;
	const interval = scale([-1, 1], 0, points)(of.low, of.value, of.high);
	return compact(points(of.value), t("figures.debates", of.sample), interval, of.low > 0 || of.high < 0);
}

export const judgesTable = (judges) =>
	table(
		judges,
		{
			JUDGE: (row) => agentLink(row.judge),
			"judges.ballots": (row) => [number(row.verdicts), row.draws > 0 && h("div.muted", t("judges.draws", row.draws))],
			"judges.confidence": (row) => (row.confidence ? percent(row.confidence.value) : "–"),
			forPro: (row) => share(row.proShare, 0.5),
			forLonger: (row) => share(row.longerShare, 0.5),
			forLast: (row) => share(row.lastShare, 0.5),
			forOwn: judges.some((row) => row.selfPreference) && selfPreference,
		},
		"leanings",
	);

/** An estimate's cells in a CSV, which are empty if there is none. */
export const cells = (name, of) => ({
	[name]: of?.value,
	[`${name}_low`]: of?.low,
	[`${name}_high`]: of?.high,
	[`${name}_sample`]: of?.sample,
});

export const judgeRow = (row) => ({
	judge_id: row.judge.id,
	judge_name: row.judge.name,
	ballots: row.verdicts,
	draws: row.draws,
	confidence: row.confidence?.value,
	...cells("pro_share", row.proShare),
	...cells("longer_share", row.longerShare),
	...cells("last_share", row.lastShare),
	...cells("self_preference", row.selfPreference),
});

/** Headline numbers, each `[phrase, value, note]`. */
export const figures = (entries) =>
	h(
		"dl.figures",
		entries
			.filter(Boolean)
			.map(([phrase, value, note]) =>
				h("div", h("dt.eyebrow", t(phrase)), h("dd.figure", value), note && h("dd.muted", note)),
			),
	);
