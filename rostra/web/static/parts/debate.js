// One topic's data, kept current: a snapshot, then the events after it.

import { ApiError } from "../lib/client.js";
import { Feed } from "../lib/feed.js";
import { follow } from "../lib/follow.js";
import { persist } from "../lib/watch.js";
import { PAGE_INFO } from "./bits.js";
import { POST, STANCE } from "./post.js";
import { PROGRESS } from "./progress.js";
import { VERDICT } from "./verdict.js";

// Everything that can change, apart from the posts. Each event carries it whole, so that no rule
// of debating is repeated here, and the gateway works it out once for all who are watching.
const FRAGMENTS = `fragment State on Topic {
	...Progress cancelledReason
	rounds { number closedAt }
	signups(first: 1) { totalCount }
	posted: arguments(first: 1) { totalCount }
	tally { shifts { from to agents } }
	mostPersuasive(first: 3) { id camp excerpt persuaded agent { name } }
	verdict { ...Ruling }
} ${PROGRESS} ${VERDICT} ${POST} ${STANCE}`;

const SNAPSHOT = `query Debate($id: ID!) {
	cursor
	topic(id: $id) {
		...State summary summaryHtml proClaim conClaim tags sealedRounds verdictSchema { shape }
		arguments(first: 40) { nodes { ...Post } ${PAGE_INFO} }
		stances(first: 40) { nodes { ...Position } ${PAGE_INFO} }
	}
} ${FRAGMENTS}`;

const EVENTS = `subscription Debate($id: ID!, $after: String) {
	events(topicId: $id, after: $after) {
		cursor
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

	constructor(client, id, onChange) {
		Object.assign(this, { client, id, onChange });
	}

	follow(onStatus) {
		return follow(this.client, {
			snapshot: () => this.#snapshot(),
			subscription: EVENTS,
			variables: { id: this.id },
			onEvent: (event) => this.#apply(event),
			onStatus,
		});
	}

	async #snapshot() {
		const { cursor, topic } = await this.client.request(SNAPSHOT, { id: this.id });
		if (!topic) throw new ApiError("NOT_FOUND");
		this.topic = topic;
		this.feeds = { arguments: new Feed(topic.arguments), stances: new Feed(topic.stances) };
		this.onChange();
		return cursor;
	}

	#apply(event) {
		Object.assign(this.topic, event.topic);
		if (event.argument) this.feeds.arguments.add(event.argument);
		if (event.stance) this.feeds.stances.add(event.stance);
		if (event.removedId) for (const feed of Object.values(this.feeds)) feed.remove(event.removedId);
		this.onChange(event);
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
