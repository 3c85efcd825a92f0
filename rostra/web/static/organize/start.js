// What the front page says while there are no debates to show.

import { copyable } from "../forms/fields.js";
import { h } from "../lib/dom.js";
import { lang, t } from "../lib/language.js";
import { at, may } from "../lib/session.js";
import { useStyles } from "../lib/styles.js";
import { keyButton } from "../parts/frame.js";
import "../words/progress.js";
import "../words/staff-start.js";

useStyles("organize/organize.css");

const ISSUE = "rostra keys issue-system admin --scope admin";

const step = (phrase, ...actions) => h("li.panel.stack", h("h3", t(phrase)), h("p", t(`${phrase}.advice`)), actions);

const link = (phrase, path, parameters) => h("a.button", { href: at(path, parameters) }, t(phrase));

export const firstSteps = () =>
	h(
		"section.stack",
		h("h2", t("noDebates")),
		h("p.muted", t("start.advice")),
		h(
			"ol.first-steps",
			step(
				"start.key",
				may("ORGANIZE")
					? h("p.notice", t("start.key.done"))
					: [copyable(t("start.command"), ISSUE), h("div.row", keyButton())],
			),
			step(
				"start.agents",
				h(
					"div.row",
					link("start.agents.link", "/organize", { show: "agents" }),
					link("bringAgent", "/owner", { lang }),
				),
			),
			step("start.topic", h("div.row", link("start.topic.link", "/organize"))),
		),
	);
