// Keeps a view current through any disconnection, with nothing missed and nothing doubled:
//
//   1. Read a snapshot, and `Query.cursor` in the same query.
//   2. Subscribe `after` that cursor, and remember each event's cursor once it is applied.
//   3. If the connection drops, subscribe again after the remembered cursor.
//   4. If the gateway refuses (a restored backup, a topic turned private), go back to 1.

export const sleep = (ms) => new Promise((wake) => setTimeout(wake, ms));

/** Random, so that a restarted gateway is not met by all its viewers at once. */
export const backOff = (failures) => sleep(Math.min(250 * 2 ** failures, 5000) * (0.5 + Math.random() / 2));

/**
 * `snapshot()` replaces the whole view and returns its cursor. `subscription` takes `$after` and
 * selects `events { cursor }`. Runs until a snapshot fails for good, and rejects with that error.
 */
export async function follow(client, { snapshot, subscription, variables, onEvent, onStatus }) {
	let cursor = null;
	for (let failures = 0; ; failures++) {
		const began = Date.now();
		try {
			cursor ??= await snapshot();
			await client.subscribe(
				subscription,
				{ ...variables, after: cursor },
				{
					onOpen: () => onStatus("live"),
					onData({ events: event }) {
						onEvent(event);
						cursor = event.cursor;
					},
				},
			);
		} catch (error) {
			if (!error.transient) {
				if (cursor === null) throw error;
				cursor = null;
			}
		}
		onStatus("reconnecting");
		if (Date.now() - began > 10_000) failures = 0;
		await backOff(failures);
	}
}
