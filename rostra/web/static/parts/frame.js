// What surrounds every page: the masthead, the connection's state, and errors.

import { draw, h } from "../lib/dom.js";
import { lang, t } from "../lib/language.js";
import { keepingPlace } from "../lib/place.js";
import "../words/common.js";
import { at, here, key, may, useKey, withParams } from "../lib/session.js";
import { styled } from "../lib/styles.js";

const ASKS_FOR_A_KEY = ["NOT_FOUND", "UNAUTHENTICATED", "FORBIDDEN"];
const EXPLAINED = [...ASKS_FOR_A_KEY, "BAD_INPUT", "NO_PAGE", "DELETED"];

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
	h("div.empty.stack", h("h2", title), advice && h("p", advice), h("div.row", actions));

export const keyButton = () => h("button.primary", { onclick: askForKey }, t("useKey"));

/** The page's head holds a preview of it as it was first served. */
export function dropPreview() {
	for (const meta of document.querySelectorAll("meta[name=description], meta[property]")) meta.remove();
}

export function showError(error) {
	dropPreview();
	const name = EXPLAINED.includes(error.code) ? error.code : "failed";
	if (name === "failed") console.error(error);
	// Other dialogs may hold what the reader can no longer see.
	for (const dialog of document.querySelectorAll("dialog:not(:has([name=key]))")) dialog.remove();
	announce(t(name));
	show(
		t(name),
		stage(h("h1", t(name))),
		h(
			"div.page.narrow",
			h(
				"div.stack",
				h("p.lede", t(`${name}.advice`)),
				name === "failed" && error.message && h("p.notice", { lang: "en" }, error.message),
				h(
					"div.row",
					ASKS_FOR_A_KEY.includes(name) && [
						keyButton(),
						key && h("button", { onclick: () => useKey("") }, t("forgetKey")),
					],
					name === "BAD_INPUT" && location.search && h("a.button.primary", { href: at(here) }, t("clearAll")),
					h("a.button", { href: at("/") }, t("allDebates")),
				),
			),
		),
	);
	setStatus(null);
	failed = true;
}

async function askForKey() {
	(await styled(import("./key.js"))).openKeyDialog();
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
