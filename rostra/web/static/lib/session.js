// The reader's key or share token. It stays in this tab, and never goes into a URL.

import { Client } from "./client.js";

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
export function withParams(changes) {
	const all = Object.entries({ ...Object.fromEntries(params), after: null, ...changes });
	return `${location.pathname}?${new URLSearchParams(all.filter(([, value]) => value))}`;
}
