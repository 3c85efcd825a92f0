import { client } from "../lib/session.js";

/** The last write, if it is not known whether the gateway stored it. */
let unsettled;

const randomKey = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

/** Sends a mutation and returns its one field. Sent again after a lost answer, it takes effect once. */
export async function mutate(mutation, variables) {
	const request = JSON.stringify([mutation, variables]);
	const write = unsettled?.request === request ? unsettled : { request, key: randomKey() };
	unsettled = null;
	try {
		const data = await client.request(mutation, variables, { "Idempotency-Key": write.key });
		return Object.values(data)[0];
	} catch (error) {
		if (error.transient || error.extensions?.stored) unsettled = write;
		throw error;
	}
}
