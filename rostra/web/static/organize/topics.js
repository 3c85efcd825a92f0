// The list of topics, each with its controls.

import { SteadyList } from "../forms/steady-list.js";
import { h } from "../lib/dom.js";
import { date, t } from "../lib/language.js";
import { client, params, viewer } from "../lib/session.js";
import { PAGE_INFO, topicLink } from "../parts/bits.js";
import { badges } from "../parts/progress.js";
import { CONTROLLED, controls } from "./controls.js";
import { downloadOrganized } from "./downloads.js";

const TOPICS = `query Organized($q: String, $after: String) {
	topics(filter: { search: $q }, first: 20, after: $after) {
		nodes { ${CONTROLLED} createdAt } ${PAGE_INFO}
	}
}`;

export function run(show) {
	const variables = { q: params.get("q"), after: params.get("after") };
	const download = downloadOrganized(variables.q);
	const list = new SteadyList({
		read: async () => (await client.request(TOPICS, variables)).topics,
		redraw: () => show(list.view({ row, nothing: variables.q ? "noMatch" : "topics.none", download })),
	});

	function row(topic) {
		const creator = topic.audit?.createdBy;
		const onDelete = () => list.strike(topic.id, () => t("topic.deleted"));
		return [
			h(
				"div.row",
				badges(topic),
				h("span.muted", date(topic.createdAt), creator && creator !== viewer.systemKey && ` · ${creator}`),
			),
			h("h2", topicLink(topic)),
			controls(topic, { onChange: () => list.refresh(), onDelete }),
		];
	}
	return list.follow();
}
