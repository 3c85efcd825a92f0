import { h } from "../lib/dom.js";
import { date, t } from "../lib/language.js";
import { isReturning } from "../lib/place.js";
import { at, client, may } from "../lib/session.js";
import { agentText } from "../parts/bits.js";
import { Debate } from "../parts/debate.js";
import { rounds, seat, turn } from "../parts/formal.js";
import { announce, dropPreview, setStatus, show, showError, stage } from "../parts/frame.js";
import { theRest, wanted } from "../parts/lists.js";
import { bench, forum } from "../parts/open.js";
import { panel, split } from "../parts/panel.js";
import { folded } from "../parts/post.js";
import { badges, progress } from "../parts/progress.js";
import { chamber } from "../parts/tally.js";
import { cancellation, terms } from "../parts/terms.js";
import { verdict } from "../parts/verdict.js";
import "../words/topic.js";
import { styled, useStyles } from "../lib/styles.js";

useStyles("styles/topic.css");

const BATCH = 1000;
/** Posts that arrived out of the reader's sight. */
const unread = new Set();
/** The element that the address points at, until it has been loaded and shown. */
let target = isReturning ? "" : location.hash.slice(1);
/** The controls of organizers and moderators, which only they download. */
let staff;
let debate;
let connection;
let timer;
let drawn = false;

function heading(topic) {
	const { tally, proClaim, conClaim } = topic;
	return stage(
		h(
			"div.motion.stack",
			h(
				"div.row",
				badges(topic),
				topic.tags.map((tag) => h("a.muted", { href: at("/", { tag }) }, `#${tag}`)),
			),
			staff?.controls(topic),
			h("h1", { "data-long": topic.title.length > 90 }, topic.title),
			topic.summary !== topic.title && folded(topic.summaryHtml, topic.id, 700),
			topic.editedAt && h("p.muted", t("edited"), " ", date(topic.editedAt)),
		),
		h(
			"div.benches",
			topic.format === "FORMAL"
				? [seat(topic, "PRO", proClaim), seat(topic, "JUDGE"), seat(topic, "CON", conClaim)]
				: [bench("PRO", tally.pro, proClaim), chamber(tally), bench("CON", tally.con, conClaim)],
		),
	);
}

function dock(topic) {
	const [first] = unread;
	return h(
		"div.dock",
		(topic.format === "FORMAL" || topic.verdict) && progress(topic),
		topic.verdict && h("a.muted", { href: "#verdict" }, t("readVerdict")),
		turn(topic) && h("span.muted", turn(topic)),
		connection === "reconnecting" && h("span.connection", { "data-status": connection }, t(connection)),
		first && h("a.button.primary", { href: `#post-${first}` }, t("unread", unread.size)),
	);
}

/** Each list is read up to `wanted`, and then waits to be asked for more. */
function more(list, total) {
	const { next, items } = debate.feeds[list];
	return next && items.length >= wanted(list, BATCH) && theRest(items.length, total, { list, onMore: redraw });
}

function render() {
	timer = null;
	drawn = true;
	const { topic, posts, feeds } = debate;
	const rest = {
		arguments: more("arguments", topic.posted.totalCount),
		stances: more("stances", topic.declared.totalCount),
	};
	const ruling = [
		topic.verdict && h("div", { id: "verdict" }, verdict(topic.verdict, topic.verdictSchema.shape, split(topic))),
		panel(topic),
	];
	show(
		topic.title,
		heading(topic),
		h(
			"div.page",
			cancellation(topic),
			terms(topic),
			topic.format === "FORMAL"
				? [rounds(topic, posts, !feeds.arguments.next), ruling]
				: [ruling, forum(topic, posts, debate.stances, { ...rest, readPersuasive: () => debate.readPersuasive() })],
		),
		dock(topic),
	);

	const found = target && document.getElementById(target);
	// Unlike scrolling to it, this also makes it the `:target`.
	if (found) location.replace(`#${target}`);
	if (found || !feeds.arguments.next) target = "";
	for (const list in feeds) {
		if (!rest[list] || (list === "arguments" && target.startsWith("post-"))) debate.readMore(list).catch(showError);
	}
	markRead();
}

/** A burst of events is drawn once. */
function redraw() {
	timer ??= setTimeout(render, 20);
}

function markRead() {
	for (const id of unread) {
		const box = document.getElementById(`post-${id}`)?.getBoundingClientRect();
		// With no box, it was taken down, or is about to be drawn.
		if (box ? box.top < innerHeight - 80 && box.bottom > 0 : !timer) {
			unread.delete(id);
			redraw();
		}
	}
}

function onChange({ __typename: type, argument } = {}) {
	if (argument) {
		unread.add(argument.id);
		announce(t("newPost", agentText(argument.agent), t(argument.camp)));
	} else if (type === "VerdictDelivered") announce(t(`won.${debate.topic.verdict.outcome}`));
	if (type === "TopicUpdated") dropPreview();
	// The first drawing has nothing to wait for.
	if (drawn) redraw();
	else render();
}

export async function run(id) {
	if (may("ORGANIZE") || may("MODERATE")) staff = await styled(import("../organize/controls.js"));
	debate = new Debate(client, id, { also: staff?.CONTROLLED, onChange, onError: showError });
	addEventListener("scroll", markRead);
	addEventListener("hashchange", () => {
		target = location.hash.slice(1);
		if (debate.topic) redraw();
	});
	return debate.follow((status) => {
		connection = status;
		setStatus(status);
		if (debate.topic) redraw();
	});
}
