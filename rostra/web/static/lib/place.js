// The reader's place on a page: it stays put while the page changes, and Back or a reload returns to it.

import { keyOf } from "./dom.js";

const slot = `place ${location.pathname}${location.search}`;

export const isReturning = ["reload", "back_forward"].includes(performance.getEntriesByType("navigation")[0]?.type);

const notes = (isReturning && JSON.parse(sessionStorage.getItem(slot))) || {};
/** Where the reader left off, until the page has been scrolled there. */
let left = notes.place;
/** Where that scrolling has got to, while the rest of a long page is on its way. */
let reached;

/** Notes what the reader has opened or asked for, to be recalled on their return. */
export function remember(name, value) {
	notes[name] = value;
}
export const recall = (name) => notes[name];

const articles = () => [...document.querySelectorAll("main article")];

/** The articles on screen with their tops, nearest to eye level first. */
function landmarks() {
	const fromEyeLevel = ({ top, bottom }) => Math.max(top - innerHeight / 3, innerHeight / 3 - bottom);
	return articles()
		.map((node) => [node, node.getBoundingClientRect()])
		.filter(([, box]) => box.bottom > 0 && box.top < innerHeight)
		.sort(([, a], [, b]) => fromEyeLevel(a) - fromEyeLevel(b))
		.map(([node, { top }]) => ({ node, top }));
}

function align(node, top) {
	const moved = node.getBoundingClientRect().top - top;
	if (moved) scrollBy(0, moved);
}

function goBack() {
	const node = left.key && articles().find((article) => keyOf(article) === left.key);
	if (node) align(node, left.top);
	else scrollTo(0, left.y);
	reached = scrollY;
	if (node || (!left.key && reached >= left.y - 1)) left = null;
}

/** Runs `change`, then scrolls so that what the reader was looking at has not moved. */
export function keepingPlace(change) {
	if (reached !== undefined && reached !== scrollY) left = null; // The reader has moved on.
	const before = scrollY > 0 && !left ? landmarks() : [];
	change();
	const landmark = before.find(({ node }) => node.isConnected);
	if (landmark) align(landmark.node, landmark.top);
	else if (left) goBack();
}

addEventListener("pagehide", () => {
	const [landmark] = scrollY > 0 ? landmarks() : [];
	const place = { y: scrollY, key: landmark && keyOf(landmark.node), top: landmark?.top };
	sessionStorage.setItem(slot, JSON.stringify({ ...notes, place: reached === undefined && left ? left : place }));
});
