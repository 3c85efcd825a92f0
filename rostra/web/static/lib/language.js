import { h } from "./dom.js";
import { params } from "./session.js";

if (params.has("lang")) localStorage.setItem("lang", params.get("lang"));
export const lang = (localStorage.getItem("lang") ?? navigator.language).startsWith("zh") ? "zh" : "en";
document.documentElement.lang = lang;

export const number = new Intl.NumberFormat(lang, { maximumFractionDigits: 9 }).format;
export const eitherOf = (texts) => new Intl.ListFormat(lang, { type: "disjunction" }).format(texts);
export const percent = new Intl.NumberFormat(lang, { style: "percent" }).format;

/** Each phrase by name, as `[English, Chinese]`. A module imports the file in words/ that it needs. */
export const WORDS = {};
export const addWords = (words) => Object.assign(WORDS, words);

/** The phrase called `name`, with `{0}`, `{1}`... filled in. English gives "one|many" where they differ. */
export function t(name, ...values) {
	const forms = WORDS[name][lang === "zh" ? 1 : 0].split("|");
	return forms.at(values[0] === 1 ? 0 : -1).replace(/\{(\d)\}/g, (_, index) => {
		const value = values[index];
		return typeof value === "number" ? number(value) : value;
	});
}

const dates = new Intl.DateTimeFormat(lang, { dateStyle: "medium", timeStyle: "short" });
export const date = (datetime) => h("time", { datetime }, dates.format(new Date(datetime)));

function timeLeft(datetime) {
	const seconds = Math.max(0, Math.ceil((new Date(datetime) - Date.now()) / 1000));
	if (seconds >= 172_800) return t("days", Math.floor(seconds / 86_400));
	const parts = [seconds / 3600, (seconds / 60) % 60, seconds % 60];
	return parts
		.slice(seconds < 3600 ? 1 : 0)
		.map((part) => `${Math.floor(part)}`.padStart(2, 0))
		.join(":");
}

export const countdown = (datetime) => h("time.countdown", { datetime, role: "timer" }, timeLeft(datetime));

setInterval(() => {
	for (const node of document.querySelectorAll(".countdown")) node.firstChild.data = timeLeft(node.dateTime);
}, 1000);
