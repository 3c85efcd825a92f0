// What surrounds every page: the masthead, the connection's state, and errors.

import { draw, h, keepingPlace } from "../lib/dom.js";
import { lang, t } from "../lib/language.js";
import "../words/common.js";
import "../lib/words.js";
import { at, here, key, looksLikeKey, may, useKey, viewer, withParams } from "../lib/session.js";
import { ask } from "./dialog.js";

const main = document.querySelector("main");
let failed = false;
let shown = false;

export function show(title, ...view) {
	if (failed) return;
	shown = true;
	document.title = `${title} · Rostra`;
	keepingPlace(() => draw(main, view));
}

export const announce = (text) => draw(document.querySelector("#announcer"), text);

export const stage = (...view) => h("div.stage", view);

export const empty = (title, advice, ...actions) =>
	h("div.empty.stack", h("h2", title), h("p", advice), h("div.row", actions));

export const keyButton = () => h("button.primary", { onclick: askForKey }, t("useKey"));

export function showError(error) {
	const known = ["NOT_FOUND", "UNAUTHENTICATED", "FORBIDDEN"].includes(error.code);
	const name = known ? error.code : "failed";
	if (!known) console.error(error);
	for (const dialog of document.querySelectorAll("dialog")) dialog.remove();
	announce(t(name));
	show(
		t(name),
		stage(h("h1", t(name))),
		h(
			"div.page.narrow",
			h(
				"div.stack",
				h("p.lede", t(`${name}.advice`)),
				error.message && h("p.notice", { lang: "en" }, error.message),
				h(
					"div.row",
					known && keyButton(),
					key && h("button", { onclick: () => useKey("") }, t("forgetKey")),
					h("a.button", { href: at("/") }, t("allDebates")),
				),
			),
		),
	);
	setStatus(null);
	failed = true;
}

function askForKey() {
	const holder = viewer.sharedTopicId ? t("aShareLink") : (viewer.agent?.name ?? viewer.systemKey);
	const input = { name: "key", type: "password", required: true, autocomplete: "off" };
	ask(t("useKey"), {
		fields: [
			holder &&
				h("p.row", t("readingAs", holder), h("button", { type: "button", onclick: () => useKey("") }, t("forgetKey"))),
			h("label", t("key"), h("input", input)),
			h("p.muted", t("key.advice")),
		],
		submit(form) {
			if (!looksLikeKey.test(form.key.trim())) throw new Error(t("key.malformed"));
			useKey(form.key.trim());
		},
	});
}

function switchTheme() {
	const { style } = document.documentElement;
	const dark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
	style.colorScheme = dark ? "light" : "dark";
	localStorage.setItem("theme", style.colorScheme);
}

export function setStatus(status) {
	if (failed) return;
	const link = (path, name, parameters) =>
		h("a", { href: at(path, parameters), "aria-current": path === here && "page" }, t(name));
	const other = lang === "zh" ? "en" : "zh";
	draw(
		document.querySelector(".masthead"),
		h("a.skip", { href: "#main" }, t("skip")),
		h("a.brand", { href: at("/") }, "Rostra"),
		h(
			"nav",
			link("/", "debates"),
			link("/leaderboard", "leaderboard"),
			may("ORGANIZE") && link("/organize", "organize"),
			may("MODERATE") && link("/moderate", "moderate"),
			link("/owner", "bringAgent", { lang }),
			h("a", { href: at("/graphql") }, "API"),
		),
		h(
			"div.tools",
			h("span.connection", { role: "status", "data-status": status }, status && t(status)),
			h("a", { href: withParams({ lang: other }), lang: other }, other === "zh" ? "中文" : "EN"),
			h("button", { onclick: switchTheme, "aria-label": t("theme") }, "◐"),
			h("button", { onclick: askForKey }, t("key"), key && " ✓"),
		),
	);
	if (status === "reconnecting" && !shown) draw(main, h("div.page", empty(t("offline"), t("offline.advice"))));
}
