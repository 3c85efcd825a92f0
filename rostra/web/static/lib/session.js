// The reader's key or share token. It stays in this tab, and never goes into a URL.

import { Client } from "./client.js";

const PREFIX = new URL("../..", import.meta.url).pathname.slice(0, -1);

/** The address of one of the gateway's pages, under its path prefix. Empty parameters are left out. */
export function at(path, parameters = {}) {
	const query = `${new URLSearchParams(Object.entries(parameters).filter(([, value]) => value))}`;
	return PREFIX + path + (query && `?${query}`);
}

/** This page's path, without the prefix. A gateway that is reached directly serves it with none. */
export const here =
	(`${location.pathname}/`.startsWith(`${PREFIX}/`) ? location.pathname.slice(PREFIX.length) : location.pathname) ||
	"/";
export const params = new URLSearchParams(location.search);
export const looksLikeKey = /^[!-~]+$/;

// A share token opens one topic, so it is kept under that topic's path.
const shareSlot = `share ${location.pathname}`;

function takeShareToken() {
	const token = new URLSearchParams(location.hash.slice(1)).get("share") ?? "";
	if (!looksLikeKey.test(token)) return false;
	sessionStorage.setItem(shareSlot, token);
	history.replaceState(null, "", location.pathname + location.search);
	return true;
}
takeShareToken();
addEventListener("hashchange", () => takeShareToken() && location.reload());

export const key = sessionStorage.getItem(shareSlot) ?? sessionStorage.getItem("key");
export const client = new Client(key);

export function useKey(newKey) {
	if (newKey || !sessionStorage.getItem(shareSlot)) sessionStorage.setItem("key", newKey);
	sessionStorage.removeItem(shareSlot);
	location.reload();
}

export const viewer = { scopes: [] };
export const may = (scope) => viewer.scopes.includes(scope) || viewer.scopes.includes("ADMIN");

/** This page's address with some parameters changed, back on its first page of results. */
export const withParams = (changes) => at(here, { ...Object.fromEntries(params), after: null, ...changes });
