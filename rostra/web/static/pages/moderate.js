import { showKeyAdvice, tabs } from "../forms/staff-page.js";
import { SteadyList } from "../forms/steady-list.js";
import { h } from "../lib/dom.js";
import { t } from "../lib/language.js";
import { remember } from "../lib/place.js";
import { may, params } from "../lib/session.js";
import { DOWNLOADS } from "../moderate/downloads.js";
import { rowsOf } from "../moderate/rows.js";
import { LONGEST_QUEUE, QUEUE_STEP, queueLength, TABS } from "../moderate/tabs.js";
import { activeFilter, searchBox } from "../parts/bits.js";
import { show, stage } from "../parts/frame.js";
import { download } from "../parts/lists.js";

const given = (filters) => Object.fromEntries(filters.map((filter) => [filter, params.get(filter)]));

// A tab's link keeps only the filters that the tab applies. Stances are listed topic by topic.
const offered = Object.entries(TABS)
	.filter(([name]) => name !== "stances" || params.get("topic"))
	.map(([name, tab]) => [name, { ...tab, keeps: given(tab.filters) }]);
const [name, tab] = offered.find(([name]) => name === params.get("show")) ?? offered[0];

export function run() {
	if (!may("MODERATE")) return showKeyAdvice("MODERATE");
	const list = new SteadyList({
		read: () => tab.read({ ...tab.keeps, ...given(["q", "after"]) }),
		appends: name === "queue",
		redraw,
	});
	const rows = rowsOf(list);
	const saving = download(name, () => DOWNLOADS[name]({ ...tab.keeps, ...given(["q"]) }));
	const nothing = name === "queue" ? "noQueue" : "noMatch";

	function rest() {
		function onclick() {
			remember("queue", Math.min(queueLength() + QUEUE_STEP, LONGEST_QUEUE));
			list.refresh();
		}
		return h(
			"p.row.rest",
			h("span.muted", t("queue.cut", queueLength())),
			queueLength() < LONGEST_QUEUE && h("button.more", { onclick }, t("queue.more", QUEUE_STEP)),
		);
	}

	function redraw() {
		// A topic has too few ballots to search.
		const search = name === "verdicts" && tab.keeps.topic ? null : tab.search;
		show(
			t("moderate"),
			stage(h("h1", t("moderate"))),
			h(
				"div.page.narrow.staff",
				h("div.row", tabs(offered, name), search && searchBox("q", search), tab.filters.map(activeFilter)),
				list.view({ row: rows[tab.row], gap: rows.gap, nothing, rest, download: saving }),
			),
		);
	}
	return list.follow();
}
