// Lets an organizer issue and revoke the links that open one topic.

import { h } from "../lib/dom.js";
import { date, t } from "../lib/language.js";
import { client } from "../lib/session.js";
import { ask } from "./dialog.js";

const LINKS = "query Links($id: ID!) { topic(id: $id) { shareLinks { id expiresAt revokedAt } } }";
const CREATE = `mutation Share($id: ID!, $hours: Int!) {
	createShareLink(topicId: $id, hours: $hours) { token link { id } }
}`;
const REVOKE = "mutation Unshare($id: ID!) { revokeShareLink(id: $id) { __typename } }";

export function share(id) {
	let links = [];
	let issued;

	const row = (link) =>
		h(
			"div.stack",
			{ key: link.id },
			h(
				"p.row.spread",
				h("span", t("expires"), " ", date(link.expiresAt)),
				h(
					"button.danger",
					{ type: "button", onclick: () => refresh(client.request(REVOKE, { id: link.id })) },
					t("revoke"),
				),
			),
			link.id === issued?.link.id &&
				h(
					"label.notice",
					t("share.once"),
					h("input", {
						readonly: true,
						value: `${location.origin}/topics/${id}#share=${issued.token}`,
						onfocus: ({ target }) => target.select(),
					}),
				),
		);

	const fields = () => [
		h("p.muted", t("share.advice")),
		links.filter((link) => !link.revokedAt && new Date(link.expiresAt) > Date.now()).map(row),
		h(
			"label",
			t("lasts"),
			h(
				"select",
				{ name: "days" },
				[1, 7, 30].map((days) => h("option", { value: days, selected: days === 7 }, t("days", days))),
			),
		),
	];

	async function refresh(change) {
		try {
			await change;
			links = (await client.request(LINKS, { id })).topic.shareLinks;
			redraw(fields());
		} catch (error) {
			redraw(fields(), error);
		}
	}

	const redraw = ask(t("share"), {
		fields: fields(),
		confirm: t("share.create"),
		stayOpen: true,
		async submit({ days }) {
			issued = (await client.request(CREATE, { id, hours: 24 * days })).createShareLink;
			await refresh();
		},
	});
	refresh();
}
