// What /organize and /moderate have in common.

import { h } from "../lib/dom.js";
import { t } from "../lib/language.js";
import { at, here } from "../lib/session.js";
import { keyButton, setStatus, show, stage } from "../parts/frame.js";
import "../words/staff-lists.js";
import { copyable } from "./fields.js";

/** The page for a reader whose key lacks `scope`. */
export function showKeyAdvice(scope) {
	setStatus(null);
	show(
		t("FORBIDDEN"),
		stage(h("h1", t("FORBIDDEN"))),
		h(
			"div.page.narrow.staff",
			h("p.lede", t("FORBIDDEN.advice")),
			copyable(t("issueKey"), `rostra keys issue-system NAME --scope ${scope.toLowerCase()}`),
			h("div.row", keyButton()),
		),
	);
}

/** `offered` pairs each tab's name with its `phrase`, and with the parameters that its link `keeps`. */
export const tabs = (offered, current) =>
	h(
		"div.chips",
		offered.map(([tab, { phrase, keeps }]) =>
			h("a", { href: at(here, { show: tab, ...keeps }), "aria-current": tab === current }, t(phrase)),
		),
	);
