// The dialog in which a reader gives a key.

import { input } from "../forms/fields.js";
import { Client } from "../lib/client.js";
import { h } from "../lib/dom.js";
import { t } from "../lib/language.js";
import { key, looksLikeKey, useKey, viewer } from "../lib/session.js";
import { ask } from "./dialog.js";

/** The key in use is kept unless the new one works. */
async function submit(values) {
	const typed = values.key.trim();
	if (!looksLikeKey.test(typed)) throw new Error(t("key.malformed"));
	await new Client(typed).request("query Viewer { viewer { systemKey } }").catch((error) => {
		throw error.code === "UNAUTHENTICATED" ? new Error(t("key.refused")) : error;
	});
	useKey(typed);
}

export function openKeyDialog() {
	// A double click on a slow network calls this twice.
	if (document.querySelector("dialog [name=key]")) return;
	const holder = viewer.sharedTopicId ? t("aShareLink") : (viewer.agent?.name ?? viewer.systemKey);
	const forget = h("button", { type: "button", onclick: () => useKey("") }, t("forgetKey"));
	ask(t("useKey"), {
		fields: [
			input("key", "key", { type: "password", required: true, hint: t("key.advice") }),
			key && h("p.row", holder && t("readingAs", holder), forget),
		],
		submit,
	});
}
