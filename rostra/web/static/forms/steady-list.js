import { h } from "../lib/dom.js";
import { sleep } from "../lib/follow.js";
import { t } from "../lib/language.js";
import { persist } from "../lib/watch.js";
import { nextPage } from "../parts/bits.js";
import { empty, setStatus, showError } from "../parts/frame.js";
import "../words/staff-lists.js";

const POLL_MS = 3000;

/**
 * A list of things to act on, which stays current while no row moves. A row that goes leaves a gap of its
 * own size, and new rows wait until the reader refreshes the list, unless they belong at its end.
 */
export class SteadyList {
	/** By id: the `item`, the `height` to keep, and once the item is gone the `note` that replaces it. */
	#rows = new Map();
	#page;
	#shown;
	#turn = 0;

	/** `read()` gives `{ nodes, pageInfo }`. `appends` says that new items always come last. */
	constructor({ read, redraw, appends }) {
		Object.assign(this, { read, redraw, appends });
	}

	/** Pending posts, keys and suspensions send no event, so it asks again and again. */
	async follow() {
		for (;;) {
			if (!document.hidden || !this.#page) await this.#load();
			await sleep(POLL_MS);
		}
	}

	/** Reads the list again now. Only `afresh` closes the gaps and shows the new rows. */
	refresh({ afresh } = {}) {
		this.#load(afresh).catch(showError);
	}

	async #load(afresh) {
		const turn = ++this.#turn;
		const page = await persist(this.read, () => setStatus("reconnecting"));
		setStatus("live");
		if (turn !== this.#turn && !afresh) return;
		this.#page = page;
		if (afresh || !this.#rows.size) this.#restart();
		else this.#merge();
		this.redraw();
	}

	/** Replaces a row that the reader has just acted on. */
	strike(id, note) {
		this.keepHeights();
		if (this.#rows.has(id)) this.#rows.get(id).note = note;
		this.redraw();
		// The control that had the focus is gone, and a dialog that is closing cannot give it back.
		// Until the next frame, the focus may still be in that closed dialog.
		const isLost = () => document.activeElement.matches("body, dialog:not([open]) *");
		setTimeout(() => isLost() && node(id)?.focus({ preventScroll: true }));
	}

	keepHeights() {
		for (const [id, row] of this.#rows) row.height = node(id)?.getBoundingClientRect().height;
	}

	#restart() {
		this.#shown = this.#page;
		this.#rows = new Map(this.#page.nodes.map((item) => [item.id, { item }]));
	}

	#merge() {
		const fresh = new Map(this.#page.nodes.map((item) => [item.id, item]));
		const rows = [...this.#rows.values()];
		// New rows push the last ones on to the next page, which says nothing of whether they still exist.
		const known = this.#page.pageInfo?.hasNextPage
			? rows.findLastIndex(({ item }) => fresh.has(item.id)) + 1
			: Infinity;
		const changed = rows
			.slice(0, known)
			.filter(({ item, note }) => !note && JSON.stringify(item) !== JSON.stringify(fresh.get(item.id)));
		if (changed.length) this.keepHeights();
		for (const row of changed) {
			if (fresh.has(row.item.id)) row.item = fresh.get(row.item.id);
			else row.note = () => t("list.gone");
		}
		if (this.appends) for (const item of this.#unlisted) this.#rows.set(item.id, { item });
	}

	get #unlisted() {
		return this.#page.nodes.filter(({ id }) => !this.#rows.has(id));
	}

	/**
	 * `row(item)` draws an item, and `gap(item)` adds to its note. `nothing` is the phrase for an empty list, and
	 * `rest()` ends one that `read` says `isCut`. `download` is the button that saves the list.
	 */
	view({ row, gap, nothing, rest, download }) {
		const rows = [...this.#rows.values()];
		if (!rows.length) return empty(t(nothing), t(`${nothing}.advice`));
		const unlisted = this.#unlisted.length;
		const status = unlisted ? t("list.new", unlisted) : rows.every(({ note }) => note) && t(nothing);
		return h(
			"div.stack",
			download,
			h(
				"p.steady-head",
				h("span", { role: "status" }, status),
				h("button.link", { onclick: () => this.refresh({ afresh: true }) }, t("list.refresh")),
			),
			rows.map(({ item, note, height }) =>
				h(
					"div.panel.stack.steady",
					{
						key: item.id,
						id: `row-${item.id}`,
						tabindex: -1,
						"data-entry": !note && item.id,
						"--height": height ? `${height}px` : "auto",
					},
					note ? [h("div.row", note()), gap?.(item)] : row(item),
				),
			),
			this.#shown.pageInfo && nextPage(this.#shown),
			this.#page.isCut && rest(),
		);
	}
}

const node = (id) => document.getElementById(`row-${id}`);
