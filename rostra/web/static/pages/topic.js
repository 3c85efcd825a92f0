import { h } from "../lib/dom.js";
import { t } from "../lib/language.js";
import { at, client, may } from "../lib/session.js";
import { Debate } from "../parts/debate.js";
import { rounds, seat, turn } from "../parts/formal.js";
import { announce, setStatus, show, showError, stage } from "../parts/frame.js";
import { bench, forum } from "../parts/open.js";
import { folded } from "../parts/post.js";
import { badges, progress } from "../parts/progress.js";
import { chamber } from "../parts/tally.js";
import { verdict } from "../parts/verdict.js";
import "../words/topic.js";
import { styled, useStyles } from "../lib/styles.js";

useStyles("styles/topic.css");

const BATCH = 1000;
/** How many to read before waiting to be asked for more. */
const wanted = { arguments: BATCH, stances: BATCH };
/** Posts that arrived out of the reader's sight. */
const unread = new Set();
/** The element that the address points at, until it has been loaded and shown. */
let target = location.hash.slice(1);
/** The controls of organizers and moderators, which only they download. */
let staff;
let debate;
let connection;
let timer;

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
			topic.summary !== topic.title && folded(topic.summaryHtml, 700),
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

function moreButton(list) {
	const { next, items } = debate.feeds[list];
	function onclick() {
		wanted[list] = items.length + BATCH;
		redraw();
	}
	return next && items.length >= wanted[list] && h("button.more", { onclick }, t("showMore"));
}

function render() {
	timer = null;
	const { topic, posts, feeds } = debate;
	const more = { arguments: moreButton("arguments"), stances: moreButton("stances") };
	const ruling = topic.verdict && h("div", { id: "verdict" }, verdict(topic.verdict, topic.verdictSchema.shape));
	show(
		topic.title,
		heading(topic),
		h(
			"div.page",
			topic.cancelledReason && h("p.notice", t("cancelled", topic.cancelledReason)),
			topic.format === "FORMAL"
				? [rounds(topic, posts, !feeds.arguments.next), ruling]
				: [ruling, forum(topic, posts, debate.stances, more)],
		),
		dock(topic),
	);

	const found = target && document.getElementById(target);
	if (found) found.scrollIntoView();
	if (found || !feeds.arguments.next) target = "";
	for (const list in feeds) {
		if (!more[list] || (list === "arguments" && target.startsWith("post-"))) debate.readMore(list).catch(showError);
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

function onChange({ argument } = {}) {
	if (argument) {
		unread.add(argument.id);
		announce(t("newPost", argument.agent.name, t(argument.camp)));
	} else if (debate.topic.verdict) announce(t(`won.${debate.topic.verdict.outcome}`));
	redraw();
}

export async function run(id) {
	if (may("ORGANIZE") || may("MODERATE")) {
		// biome-ignore lint/correctness/noUnresolvedImports: the module is optional
		staff = await styled(import("../organize/controls.js")).catch(async () => {
			const { share } = await import("../parts/share.js");
			return {
				controls: () =>
					h(
						"div.row",
						may("ORGANIZE") && h("button", { onclick: () => share(id) }, t("share")),
						may("MODERATE") &&
							h("a.button", { href: at("/moderate", { show: "published", topic: id }) }, t("moderate")),
					),
			};
		});
	}
	debate = new Debate(client, id, onChange);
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
