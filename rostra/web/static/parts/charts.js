// Estimates drawn with their 95% intervals.

import { h } from "../lib/dom.js";
import { t } from "../lib/language.js";
import { useStyles } from "../lib/styles.js";
import "../words/figures.js";

useStyles("styles/figures.css");

/** Where a value lies between the least and the greatest of `values`, as a CSS percentage. */
export function along(values) {
	const low = Math.min(...values);
	const span = Math.max(...values) - low || 1;
	return (value) => `${(100 * (value - low)) / span}%`;
}

/** A scale that covers `values` and `centre`. It gives a function that draws one estimate. */
export function scale(values, centre, format) {
	const at = along([centre, ...values]);
	return (from, value, to) =>
		h(
			"div.interval",
			{ "--from": at(from), "--at": at(value), "--to": at(to), "--centre": at(centre) },
			h("i"),
			h("span.muted", t("range", format(from), format(to))),
		);
}
