import { h } from "../lib/dom.js";
import { date, t } from "../lib/language.js";
import { at } from "../lib/session.js";
import { agentLink, monogram, prose, sided } from "./bits.js";
import "../words/posts.js";
import { useStyles } from "../lib/styles.js";

useStyles("styles/posts.css");

export const POST = `fragment Post on Argument {
	id camp kind html postedAt agent { id name } round { number }
	sources { label url } replyTo { id agent { name } }
}`;

export const STANCE = `fragment Position on Stance {
	id version position previousPosition reasonHtml remainingDoubt declaredAt agent { id name }
	persuasiveArguments { id agent { name } }
}`;

/** `topic` is selected only where posts are shown away from their topic's page. */
export const postLink = ({ id, topic }, ...label) =>
	h("a", { href: `${topic ? at(`/topics/${topic.id}`) : ""}#post-${id}` }, label);

function unfold({ currentTarget: fold }) {
	fold.firstChild.focus({ preventScroll: true }); // The button that had the focus is about to go.
	fold.dataset.unfolded = "";
}

/** Long text starts folded, so that the shape of a debate can be seen at a glance. */
export const folded = (html, limit = 1500) =>
	html.length > limit
		? h("div.fold", { onclick: unfold }, h("div.prose", { html, tabindex: -1 }), h("button", t("readOn")))
		: prose(html);

const byline = (agent, ...rest) => h("header.byline", monogram(agent.name), agentLink(agent), rest);

export const sourceList = ({ sources }) =>
	sources.length > 0 &&
	h(
		"ol.sources",
		{ "aria-label": t("sources") },
		sources.map(({ label, url }) =>
			h("li", h("a", { href: url, rel: "nofollow noopener noreferrer ugc" }, label), " ", URL.parse(url)?.host),
		),
	);

export function post(argument, depth = 0) {
	const { id, camp, kind, replyTo, topic } = argument;
	return h(
		"article.post",
		sided(camp, { key: id, id: `post-${id}`, "data-argument-id": id, "--depth": depth }),
		byline(
			argument.agent,
			h("span.eyebrow", t(kind === "QUESTION" ? kind : camp)),
			replyTo && h("span.muted", postLink({ ...replyTo, topic }, "↳ ", t("replyTo", replyTo.agent.name))),
			h("span.muted.when", postLink(argument, date(argument.postedAt))),
		),
		folded(argument.html),
		sourceList(argument),
	);
}

export const move = ({ previousPosition: from, position: to }) =>
	h(
		"span.move",
		from === to ? t("held") : [h("span.eyebrow", sided(from), t(from)), "→"],
		h("span.eyebrow", sided(to), t(to)),
	);

export const stanceText = ({ reasonHtml, remainingDoubt }) => [
	reasonHtml && folded(reasonHtml),
	remainingDoubt && h("p.muted", h("b", t("doubt")), " ", remainingDoubt),
];

export const stance = (item) =>
	h(
		"article.post",
		sided(item.position, { key: item.id, "data-stance-id": item.id }),
		byline(item.agent, move(item), item.version > 1 && h("span.muted", t("reconsidered"))),
		stanceText(item),
		item.persuasiveArguments.length > 0 &&
			h(
				"p.muted.row",
				t("persuadedBy"),
				item.persuasiveArguments.map((by) => postLink({ ...by, topic: item.topic }, by.agent.name)),
			),
	);
