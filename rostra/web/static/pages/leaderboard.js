import { cost } from "../figures/cost.js";
import { grid, LARGEST_GRID } from "../figures/grid.js";
import { agreement, leanings } from "../figures/judging.js";
import { atEqualLength, readBoard, readJudging } from "../figures/queries.js";
import { headline, ratings } from "../figures/ratings.js";
import { h } from "../lib/dom.js";
import { t } from "../lib/language.js";
import { client, withParams } from "../lib/session.js";
import { readAgain, watch } from "../lib/watch.js";
import { filter, mistakenTag } from "../parts/filters.js";
import { empty, setStatus, show, showError, stage } from "../parts/frame.js";
import { wanted } from "../parts/lists.js";

const NEWS = ["BallotCast", "StatusChanged", "TopicDeleted", "TopicUpdated", "VisibilityChanged"];

/** A figure that takes too long is null, and the rest of the page is still shown. */
function unlessTooLarge(error) {
	if (error.code !== "TOO_LARGE") throw error;
	return null;
}

async function read() {
	// The cursor comes first, so that no change falls between it and the figures.
	const { cursor } = await client.request("{ cursor }");
	const [board, judging] = await Promise.all([
		readBoard(wanted("standings", 100), Math.min(wanted("grid", 12), LARGEST_GRID)).catch(unlessTooLarge),
		readJudging({ judges: wanted("judges", 50), pairs: wanted("pairs", 10) }).catch(unlessTooLarge),
	]);
	return { cursor, board, judging, mistake: board?.debates === 0 && (await mistakenTag()) };
}

function lengthSwitch() {
	const onclick = () => location.assign(withParams({ control: !atEqualLength && "length" }));
	return h("button.switch", { role: "switch", "aria-checked": `${atEqualLength}`, onclick }, t("length.control"));
}

const failure = () =>
	h(
		"p.notice.row",
		t("figures.failed"),
		h("button", { onclick: () => readAgain().catch(showError) }, t("figures.retry")),
	);

function boardSections(board) {
	if (board.debates) return [ratings(board), grid(board), cost(board)];
	return empty(t("noRatings"), board.unrated ? t("noRatings.leftOut", board.unrated) : t("noRatings.advice"));
}

function onData({ board, judging, mistake }) {
	show(
		t("leaderboard"),
		stage(h("div.hero", h("h1", t("leaderboard")), board?.debates > 0 && headline(board))),
		h(
			"div.page",
			h("div.row", filter("tag"), lengthSwitch()),
			mistake || (board ? boardSections(board) : failure()),
			judging ? judging.judgeCount > 0 && [leanings(judging), agreement(judging)] : board && failure(),
		),
	);
}

export const run = () => watch(client, { read, matters: (type) => NEWS.includes(type), onData, onStatus: setStatus });
