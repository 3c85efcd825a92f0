// Lets an organizer issue and revoke the links that open one topic.

import { copyable, select } from "../forms/fields.js";
import { mutate } from "../forms/mutate.js";
import { h } from "../lib/dom.js";
import { date, t } from "../lib/language.js";
import { at, client } from "../lib/session.js";
import { persist } from "../lib/watch.js";
import "../words/staff-share.js";
import { ask, confirm } from "./dialog.js";

const LINKS = "query Links($id: ID!) { topic(id: $id) { shareLinks { id expiresAt revokedAt } } }";
const CREATE = `mutation Share($id: ID!, $hours: Int!) {
	createShareLink(topicId: $id, hours: $hours) { token link { id expiresAt } }
}`;
const REVOKE = "mutation Unshare($id: ID!) { revokeShareLink(id: $id) { revokedAt } }";

export function share(id) {
	/** A link keeps its row, and its token if it was made here, for as long as the dialog is open. */
	const links = new Map();
	let failure;

	function revoke(link) {
		confirm("share.revoke", {
			confirm: t("revoke"),
			async submit() {
				Object.assign(link, await mutate(REVOKE, { id: link.id }));
				redraw();
			},
		});
	}

	const row = (link) =>
		h(
			"li.stack",
			{ key: link.id },
			h(
				"p.row.spread",
				h("span", t("expires"), " ", date(link.expiresAt)),
				h(
					"button.danger",
					{ "aria-disabled": !!link.revokedAt, onclick: () => link.revokedAt || revoke(link) },
					t(link.revokedAt ? "share.revoked" : "revoke"),
				),
			),
			link.token &&
				h(
					"div",
					{ class: link.revokedAt && "vacated" },
					copyable(t("share.once"), `${location.origin}${at(`/topics/${id}`)}#share=${link.token}`),
				),
		);

	const lifetimes = [1, 7, 30].map((days) => [days, t("days", days)]);
	const redraw = ask(t("share"), {
		fields: [h("p.muted", t("share.advice")), select("days", "lasts", lifetimes, { value: 7 })],
		confirm: t("share.create"),
		stayOpen: true,
		below: () => [
			failure && h("p.notice.bad", { role: "alert" }, failure.message),
			links.size > 0 && h("ul.rows", [...links.values()].map(row)),
		],
		async submit({ days }) {
			const { link, token } = await mutate(CREATE, { id, hours: 24 * days });
			await listed;
			links.set(link.id, { ...link, token });
			redraw();
			document.querySelector("dialog li:last-child .copyable button").focus();
		},
	});

	const listed = persist(() => client.request(LINKS, { id }))
		.then(({ topic }) => {
			for (const link of topic?.shareLinks ?? []) if (!link.revokedAt) links.set(link.id, link);
		})
		.catch((error) => {
			failure = error;
		})
		.finally(redraw);
}
