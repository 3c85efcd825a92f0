import { watchAgents } from "./agents.js";
import { backOff, follow, sleep } from "./follow.js";

const CHANGES = "subscription Changes($after: String) { events(after: $after) { __typename cursor } }";
const snapshots = [];

/** Tries `attempt` until it succeeds or fails for good. */
export async function persist(attempt, onFailure) {
	for (let failures = 0; ; failures++) {
		try {
			return await attempt();
		} catch (error) {
			if (!error.transient) throw error;
			onFailure?.();
			await backOff(failures);
		}
	}
}

/** Has every `watch` of this page read again now. */
export const readAgain = () => Promise.all(snapshots.map((snapshot) => persist(snapshot)));

/**
 * For lists and figures, which only the gateway can work out: asks `query` (which selects `cursor`) again after
 * events that matter, at most once a second, and less often if it is slow to answer. Where one fixed query will
 * not do, `read()` gives the data.
 */
export function watch(client, { query, variables, read, matters = () => true, onData, onStatus }) {
	let stale = false;
	let latest = 0;

	async function snapshot() {
		const turn = ++latest;
		const data = await (read ? read() : client.request(query, variables));
		if (turn === latest) onData(data);
		return data.cursor;
	}

	async function refresh() {
		for (;;) {
			const began = Date.now();
			if (stale) {
				stale = false;
				await persist(snapshot);
			}
			await sleep(Math.min(1000 + 4 * (Date.now() - began), 10_000));
		}
	}

	snapshots.push(snapshot);
	watchAgents(client, () => {
		stale = true;
	});
	const onEvent = (event) => {
		stale ||= matters(event.__typename);
	};
	return Promise.all([follow(client, { snapshot, subscription: CHANGES, onEvent, onStatus }), refresh()]);
}
