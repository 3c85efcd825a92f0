// Queries and subscriptions over Rostra's GraphQL API. It imports nothing: copy it freely.

const ENDPOINT = new URL("../../graphql", import.meta.url).href;
const PING_MS = 10_000;

export class ApiError extends Error {
	constructor(code, message, extensions = {}) {
		super(message);
		this.code = code;
		this.extensions = extensions;
		/** Whether the same request may well succeed later. */
		this.transient = code === "UNAVAILABLE" || code === "RATE_LIMITED";
	}
}

const fromGraphQL = ([error]) => new ApiError(error.extensions?.code, error.message, error.extensions);
const unreachable = () => new ApiError("UNAVAILABLE", "The gateway cannot be reached.");

export class Client {
	constructor(key) {
		this.credentials = key ? { Authorization: `Bearer ${key}` } : {};
	}

	async request(query, variables, headers = {}) {
		const answer = await fetch(ENDPOINT, {
			method: "POST",
			headers: { "Content-Type": "application/json", ...this.credentials, ...headers },
			body: JSON.stringify({ query, variables }),
			signal: AbortSignal.timeout(30_000),
		})
			.then((response) => response.json())
			.catch(() => ({}));
		if (answer.errors) throw fromGraphQL(answer.errors);
		if (!answer.data) throw unreachable();
		return answer.data;
	}

	/** One subscription over graphql-transport-ws. The promise only ever rejects, saying why it ended. */
	subscribe(query, variables, { onOpen, onData }) {
		const socket = new WebSocket(ENDPOINT.replace("http", "ws"), "graphql-transport-ws");
		const send = (message) => socket.send(JSON.stringify(message));
		let heard = true;
		let watchdog;

		return new Promise((_, end) => {
			// A dead connection can look open for minutes, so an unanswered ping ends it.
			watchdog = setInterval(() => {
				if (!heard || socket.readyState !== WebSocket.OPEN) return end(unreachable());
				heard = false;
				send({ type: "ping" });
			}, PING_MS);

			socket.onopen = () => send({ type: "connection_init", payload: this.credentials });
			socket.onclose = ({ code, reason }) =>
				end(code === 4403 ? new ApiError("UNAUTHENTICATED", reason) : unreachable());
			socket.onmessage = ({ data }) => {
				heard = true;
				try {
					receive(JSON.parse(data));
				} catch (error) {
					end(error); // Going on after an event that could not be applied would leave a gap.
				}
			};

			function receive({ type, payload }) {
				if (type === "connection_ack") {
					send({ type: "subscribe", id: "1", payload: { query, variables } });
					onOpen();
				} else if (type === "ping") send({ type: "pong" });
				else if (type === "complete") end(unreachable());
				else if (type === "error") end(fromGraphQL(payload));
				else if (type === "next" && payload.errors) end(fromGraphQL(payload.errors));
				else if (type === "next") onData(payload.data);
			}
		}).finally(() => {
			clearInterval(watchdog);
			socket.onmessage = null;
			socket.close();
		});
	}
}
