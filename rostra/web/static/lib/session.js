// The reader's key or share token. It stays in this tab, and is in no URL that is requested.

import { Client } from "./client.js";

const PREFIX = new URL("../..", import.meta.url).pathname.slice(0, -1);

/** The address of one of the gateway's pages, under its path prefix. Empty parameters are left out. */
export function at(page, parameters = {}) {
	const query = `${new URLSearchParams(Object.entries(parameters).filter(([, value]) => value))}`;
	return PREFIX + page + (query && `?${query}`);
}

// A link that began with two slashes would lead to another host.
const path = location.pathname.replace(/^\/+/, "/");
/** This page's path, without the prefix. A gateway that is reached directly serves it with none. */
export const here = (`${path}/`.startsWith(`${PREFIX}/`) ? path.slice(PREFIX.length) : path) || "/";

/** The address's parameters, without the blank ones. */
export const params = new URLSearchParams(
	[...new URLSearchParams(location.search)].filter(([, value]) => value.trim()),
);
export const looksLikeKey = /^[!-~]+$/;

// A share token opens one topic, so it is kept under that topic's path.
const shareSlot = `share ${here}`;
// `rostra tournament` prints a link with a key. On a public host, such a link could plant a stranger's key.
const isLocal = ["127.0.0.1", "localhost", "[::1]"].includes(location.hostname);

function takeFromFragment() {
	const fragment = new URLSearchParams(location.hash.slice(1));
	const [slot, secret] =
		isLocal && fragment.has("key") ? ["key", fragment.get("key")] : [shareSlot, fragment.get("share")];
	if (!looksLikeKey.test(secret ?? "")) return false;
	sessionStorage.setItem(slot, secret);
	history.replaceState(null, "", path + location.search);
	return true;
}
takeFromFragment();
addEventListener("hashchange", () => takeFromFragment() && location.reload());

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
