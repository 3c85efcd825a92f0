import { showKeyAdvice, tabs } from "../forms/staff-page.js";
import { h } from "../lib/dom.js";
import { t } from "../lib/language.js";
import { may, params } from "../lib/session.js";
import * as agents from "../organize/agents.js";
import * as create from "../organize/create.js";
import * as topics from "../organize/topics.js";
import { searchBox } from "../parts/bits.js";
import { show, stage } from "../parts/frame.js";

const TABS = {
	new: { phrase: "topic.new", run: create.run, scope: "ORGANIZE" },
	topics: { phrase: "topics", run: topics.run, search: "topics.search", scope: "ORGANIZE" },
	agents: { phrase: "agents", run: agents.run, search: "agents.search", scope: "ADMIN" },
};
const name = Object.keys(TABS).find((tab) => tab === params.get("show")) ?? "new";

export function run() {
	const tab = TABS[name];
	if (!may(tab.scope)) return showKeyAdvice(tab.scope);
	const offered = Object.entries(TABS).filter(([, { scope }]) => may(scope));
	return tab.run((...view) =>
		show(
			t("organize"),
			stage(h("h1", t("organize"))),
			h("div.page.narrow.staff", h("div.row", tabs(offered, name), tab.search && searchBox("q", tab.search)), view),
		),
	);
}
