// One topic's data, kept current: a snapshot, then the events after it.

import { watchAgents } from "../lib/agents.js";
import { ApiError } from "../lib/client.js";
import { Feed } from "../lib/feed.js";
import { follow } from "../lib/follow.js";
import { persist } from "../lib/watch.js";
import { PAGE_INFO } from "./bits.js";
import { POST, STANCE } from "./post.js";
import { PROGRESS } from "./progress.js";
import { VERDICT } from "./verdict.js";

/** How many of the most persuasive arguments are shown at first. One more is read, to tell whether there are more. */
export const TOP = 3;
export const MAX_PERSUASIVE = 1000;
const PERSUASIVE = "id camp excerpt persuaded agent { id name }";

// Everything that can change, apart from the posts. Each event carries it whole, so that no rule
// of debating is repeated here, and the gateway works it out once for all who are watching.
const FRAGMENTS = `fragment State on Topic {
	...Progress cancelledReason decidedAt tokensInput tokensOutput
	rounds { number closedAt removed }
	signups(first: 1) { totalCount }
	posted: arguments(first: 1) { totalCount }
	declared: stances(first: 1) { totalCount }
	tally { shifts { from to agents } }
	mostPersuasive(first: ${TOP + 1}) { ${PERSUASIVE} }
	verdict { ...Ruling }
} ${PROGRESS} ${VERDICT} ${POST} ${STANCE}`;

// These are too large to go with every event, or differ from key to key, so they are asked for when they change.
const WORDING = "summary summaryHtml proClaim conClaim context debaterContext tags editedAt";
const BALLOTS = "ballots { ...Ruling }";
const PARTS = {
	wording: `query Wording($id: ID!) { topic(id: $id) { ${WORDING} } }`,
	ballots: `query Ballots($id: ID!) { topic(id: $id) { ${BALLOTS} } } ${VERDICT}`,
	persuasive: `query Persuasive($id: ID!) { topic(id: $id) { allPersuasive: mostPersuasive(first: ${MAX_PERSUASIVE}) { ${PERSUASIVE} } } }`,
};

const snapshot = (also) => `query Debate($id: ID!) {
	cursor
	topic(id: $id) {
		...State ${WORDING} ${BALLOTS} sealedRounds speakingOrder verdictSchema { shape } ${also}
		arguments(first: 40) { nodes { ...Post } ${PAGE_INFO} }
		stances(first: 40) { nodes { ...Position } ${PAGE_INFO} }
	}
} ${FRAGMENTS}`;

const EVENTS = `subscription Debate($id: ID!, $after: String) {
	events(topicId: $id, after: $after) {
		__typename cursor
		topic { ...State }
		... on ArgumentPosted { argument { ...Post } }
		... on StanceDeclared { stance { ...Position } }
		... on SubmissionRemoved { removedId }
	}
} ${FRAGMENTS}`;

const page = (list, selection, fragment) => `query Page($id: ID!, $after: String) {
	topic(id: $id) { ${list}(first: 240, after: $after) { nodes { ${selection} } ${PAGE_INFO} } }
} ${fragment}`;
const PAGES = { arguments: page("arguments", "...Post", POST), stances: page("stances", "...Position", STANCE) };

export class Debate {
	topic;
	feeds;
	#queued = new Set();
	#readings = Promise.resolve();

	/** `also` selects more of the topic's fields, which are read once. */
	constructor(client, id, { also = "", onChange, onError }) {
		Object.assign(this, { client, id, also, onChange, onError });
	}

	follow(onStatus) {
		watchAgents(this.client, (agents) => this.#replaceAgents(agents));
		return follow(this.client, {
			snapshot: () => this.#snapshot(),
			subscription: EVENTS,
			variables: { id: this.id },
			onEvent: (event) => this.#apply(event),
			onStatus,
		});
	}

	async #snapshot() {
		const { cursor, topic } = await this.client.request(snapshot(this.also), { id: this.id });
		if (!topic) throw new ApiError("NOT_FOUND");
		// Before the verdict, a judge's key is given that judge's own sealed ballot.
		this.topic = topic.verdict ? topic : { ...topic, ballots: [] };
		this.feeds = { arguments: new Feed(topic.arguments), stances: new Feed(topic.stances) };
		this.onChange();
		return cursor;
	}

	#apply(event) {
		const { __typename: type, argument, stance, removedId } = event;
		if (type === "TopicDeleted") return this.onError(new ApiError("DELETED"));
		Object.assign(this.topic, event.topic);
		if (argument) this.feeds.arguments.add(argument);
		if (stance) this.feeds.stances.add(stance);
		if (removedId) for (const feed of Object.values(this.feeds)) feed.remove(removedId);
		if (type === "TopicUpdated") this.#read("wording");
		if (type === "BallotCast" || (removedId && this.topic.verdict)) this.#read("ballots");
		if ((stance || removedId) && this.topic.allPersuasive) this.#read("persuasive");
		this.onChange(event);
	}

	/** Reads one of `PARTS` into the topic. Changes that come during a reading cost one more reading in all. */
	#read(part) {
		const read = async () => {
			this.#queued.delete(part);
			const { topic } = await persist(() => this.client.request(PARTS[part], { id: this.id }));
			Object.assign(this.topic, topic);
			this.onChange();
		};
		if (!this.#queued.has(part)) {
			this.#queued.add(part);
			this.#readings = this.#readings.then(read).catch(this.onError);
		}
		return this.#readings;
	}

	/** All of the most persuasive arguments, which are kept current from then on. */
	async readPersuasive() {
		await this.#read("persuasive");
		return this.topic.allPersuasive;
	}

	/** Brings every mention of these agents up to date, wherever it is but in a verdict's own `value`. */
	#replaceAgents(agents) {
		const byId = new Map(agents.map((agent) => [agent.id, agent]));
		function visit(value) {
			if (!value || typeof value !== "object") return;
			if ("name" in value && byId.has(value.id)) Object.assign(value, byId.get(value.id));
			else for (const [field, inner] of Object.entries(value)) if (field !== "value") visit(inner);
		}
		visit([this.topic, this.feeds.arguments.items, this.feeds.stances.items]);
		this.onChange();
	}

	/** Reads the next page of "arguments" or "stances", unless one is already on its way. */
	async readMore(list) {
		const feed = this.feeds[list];
		if (!feed.next || feed.reading) return;
		feed.reading = true;
		const { topic } = await persist(() => this.client.request(PAGES[list], { id: this.id, after: feed.next }));
		if (!topic) throw new ApiError("NOT_FOUND");
		feed.addPage(topic[list]);
		feed.reading = false;
		this.onChange();
	}

	// References to a post that was taken down are dropped, as the gateway drops them.

	get posts() {
		const feed = this.feeds.arguments;
		return feed.items.map((post) => (feed.wasRemoved(post.replyTo?.id) ? { ...post, replyTo: null } : post));
	}

	get stances() {
		const feed = this.feeds.stances;
		return feed.items.map((stance) => ({
			...stance,
			persuasiveArguments: stance.persuasiveArguments.filter(({ id }) => !feed.wasRemoved(id)),
		}));
	}
}
