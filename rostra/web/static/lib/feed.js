/**
 * A list that is filled from both ends at once: by pages of history, and by live events.
 * Whichever way an item comes first, it is listed once, in the gateway's order.
 */
export class Feed {
	#history = new Map();
	#live = new Map();
	#removed = new Set();
	/** Where the next page of history starts, or null once there is none. */
	next = null;

	constructor(firstPage) {
		this.addPage(firstPage);
	}

	addPage({ nodes, pageInfo }) {
		for (const item of nodes) {
			this.#live.delete(item.id);
			// A page that was on its way during a takedown must not bring the post back.
			if (!this.#removed.has(item.id)) this.#history.set(item.id, item);
		}
		this.next = pageInfo.hasNextPage ? pageInfo.endCursor : null;
	}

	add(item) {
		if (!this.#history.has(item.id)) this.#live.set(item.id, item);
	}

	remove(id) {
		this.#removed.add(id);
		this.#history.delete(id);
		this.#live.delete(id);
	}

	wasRemoved(id) {
		return this.#removed.has(id);
	}

	get items() {
		return [...this.#history.values(), ...this.#live.values()];
	}
}
