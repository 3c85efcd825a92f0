import { h } from "../lib/dom.js";
import { date, t } from "../lib/language.js";
import { recall, remember } from "../lib/place.js";
import { agentLink, agentName, monogram, postLink, prose, sided } from "./bits.js";
import "../words/posts.js";
import { useStyles } from "../lib/styles.js";

useStyles("styles/posts.css");

export const POST = `fragment Post on Argument {
	id camp kind html postedAt tokensInput tokensOutput agent { id name } round { number }
	sources { label url } replyTo { id agent { id name } }
}`;

export const STANCE = `fragment Position on Stance {
	id version position previousPosition reasonHtml remainingDoubt declaredAt agent { id name }
	persuasiveArguments { id agent { id name } }
}`;

/** Long text starts folded, so that the shape of a debate can be seen at a glance. `id` is what it belongs to. */
export function folded(html, id, limit = 1500) {
	function onclick({ currentTarget: fold }) {
		if ("unfolded" in fold.dataset) return;
		fold.firstChild.focus({ preventScroll: true }); // The button that had the focus is about to go.
		fold.dataset.unfolded = "";
		remember(`unfolded ${id}`, "");
	}
	// A formula's markup is many times longer than what it shows.
	if (html.length <= limit || html.replace(/<\/?m[a-z]+[^>]*>/g, "").length <= limit) return prose(html);
	return h(
		"div.fold",
		{ onclick, "data-unfolded": recall(`unfolded ${id}`) },
		h("div.prose", { html, tabindex: -1 }),
		h("button", t("readOn")),
	);
}

export const tokens = ({ tokensInput, tokensOutput }) =>
	tokensInput + tokensOutput > 0 && t("tokens", tokensInput, tokensOutput);

const byline = (agent, ...rest) => h("header.byline", monogram(agent.name || agent.id), agentLink(agent), rest);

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
			replyTo && h("span.muted", postLink({ ...replyTo, topic }, "↳ ", t("replyTo"), " ", agentName(replyTo.agent))),
			h("span.muted.when", postLink(argument, date(argument.postedAt))),
		),
		folded(argument.html, id),
		sourceList(argument),
		tokens(argument) && h("p.muted.usage", tokens(argument)),
	);
}

export const move = ({ previousPosition: from, position: to }) =>
	h(
		"span.move",
		from === to ? t("held") : [h("span.eyebrow", sided(from), t(from)), "→"],
		h("span.eyebrow", sided(to), t(to)),
	);

export const stanceText = ({ id, reasonHtml, remainingDoubt }) => [
	reasonHtml && folded(reasonHtml, id),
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
				item.persuasiveArguments.map((by) => postLink({ ...by, topic: item.topic }, agentName(by.agent))),
			),
	);
