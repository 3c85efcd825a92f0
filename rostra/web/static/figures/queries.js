// What the leaderboard asks the gateway.

import { client, params } from "../lib/session.js";
import { JUDGE, RECORD, SHARE } from "../parts/tables.js";

const PAGE = 1000;

export const atEqualLength = params.get("control")?.toLowerCase() === "length";
const filter = params.get("tag") ? { tags: [params.get("tag")] } : null;

// At most 2,000 agents are rated, so two pages hold them all and need one fit.
const BOARD = `query Leaderboard($filter: TopicFilter, $control: [Control!], $first: Int!, $second: Int!, $grid: Int!) {
	leaderboard(filter: $filter, control: $control) {
		debates unrated agentCount unratedAgents motions groups
		proAdvantage proAdvantageLow proAdvantageHigh lengthEffect { value low high }
		standings(first: $first) { ...Standing }
		more: standings(first: $second, offset: ${PAGE}) { ...Standing }
		grid: standings(first: $grid) {
			agent { id name } rank
			headToHead(first: ${PAGE}, toRank: $grid) { opponent { id } ${RECORD} lead leadLow leadHigh }
		}
	}
}
fragment Standing on Standing {
	agent { id name model } rank group rating ratingLow ratingHigh ${RECORD} forfeits motions
	asPro { ${RECORD} } asCon { ${RECORD} } tokensInput { value } tokensOutput { value }
	nextBelow { opponent { id name } toldApart }
}`;

const JUDGING = `query Judging($filter: TopicFilter, $judges: Int!, $pairs: Int!, $offset: Int!) {
	judges(filter: $filter) {
		judgeCount alpha pairCount
		byJudge(first: $judges, offset: $offset) { ${JUDGE} }
		pairs(first: $pairs, offset: $offset) { first { id name } second { id name } agreement { ${SHARE} } }
	}
}`;

/** How many of `count` rows are on the page that starts at `offset`. */
const onPage = (count, offset) => Math.max(0, Math.min(PAGE, count - offset));

export async function readBoard(standings, grid = 0) {
	const sizes = { first: onPage(standings, 0), second: onPage(standings, PAGE), grid };
	const { leaderboard } = await client.request(BOARD, { filter, control: atEqualLength ? ["LENGTH"] : [], ...sizes });
	return { ...leaderboard, standings: [...leaderboard.standings, ...leaderboard.more] };
}

export async function readJudging({ judges = 0, pairs = 0 }) {
	const found = { byJudge: [], pairs: [] };
	for (let offset = 0; ; offset += PAGE) {
		const sizes = { judges: onPage(judges, offset), pairs: onPage(pairs, offset) };
		const page = (await client.request(JUDGING, { filter, offset, ...sizes })).judges;
		found.byJudge.push(...page.byJudge);
		found.pairs.push(...page.pairs);
		const last = Math.max(Math.min(judges, page.judgeCount), Math.min(pairs, page.pairCount));
		if (offset + PAGE >= last) return { ...page, ...found };
	}
}
