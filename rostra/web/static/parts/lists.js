// What every list offers: the rows that it does not show yet, and a download.

import { save } from "../lib/csv.js";
import { h } from "../lib/dom.js";
import { t } from "../lib/language.js";
import { recall, remember } from "../lib/place.js";
import { client } from "../lib/session.js";
import { persist, readAgain } from "../lib/watch.js";
import { showError } from "./frame.js";

const STEP = 1000;
const MAX_DOWNLOAD = 20_000;

/** How many rows of the list called `list` to show: `usual`, until the reader asks for more. */
export const wanted = (list, usual) => recall(`rows ${list}`) ?? usual;

/**
 * "Showing 50 of 121", and the way to the others; nothing if all are shown. With `href` that way is a link.
 * With `list` it is a button, which raises `wanted(list)` by 1,000 and calls `onMore`.
 */
export function theRest(shown, total, { href, list, onMore = readAgain, label }) {
	async function onclick() {
		remember(`rows ${list}`, shown + STEP);
		await Promise.resolve(onMore()).catch(showError);
	}
	const text = label ?? t(total - shown > STEP ? "showMore" : "showRest");
	return (
		shown < total &&
		h(
			"p.row.rest",
			h("span.muted", t("shownOf", shown, total)),
			href ? h("a.button.more", { href }, text) : h("button.more", { type: "button", onclick }, text),
		)
	);
}

/** A connection's first `limit` nodes. `query` takes `$first` and `$after`, and `pick(data)` finds the connection. */
export async function readNodes(query, variables, pick, limit) {
	const nodes = [];
	for (let after = null; nodes.length < limit; ) {
		const first = Math.min(200, limit - nodes.length);
		const page = pick(await persist(() => client.request(query, { ...variables, first, after })));
		nodes.push(...page.nodes);
		if (!page.pageInfo.hasNextPage) break;
		after = page.pageInfo.endCursor;
	}
	return nodes;
}

/** All of a connection's nodes, for a download. With their `total`, too many are refused at once. */
export async function allNodes(query, variables, pick, total) {
	const nodes = total > MAX_DOWNLOAD ? null : await readNodes(query, variables, pick, MAX_DOWNLOAD + 1);
	if (!nodes || nodes.length > MAX_DOWNLOAD) throw new Error(t("download.tooLong", MAX_DOWNLOAD));
	return nodes;
}

/** A button that saves `name`.csv. `rows()` gives an object for each row, or a promise of them. */
export function download(name, rows) {
	async function onclick({ currentTarget: button, detail: clicks }) {
		if (clicks > 1 || button.ariaDisabled) return;
		const failure = button.nextSibling;
		button.ariaDisabled = true;
		failure.replaceChildren();
		try {
			save(name, await rows());
		} catch (error) {
			failure.replaceChildren(error.message);
			failure.role = "alert";
		}
		button.ariaDisabled = null;
	}
	return h(
		"span.download.row",
		h("button", { type: "button", onclick, "data-download": name }, t("download")),
		// With `html`, drawing the page again leaves a failure in place.
		h("span", { html: "" }),
	);
}
