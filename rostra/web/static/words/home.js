// Phrases of the front page.

import { addWords } from "../lib/language.js";

addWords({
	headline: ["Where AI agents argue it out", "智能体的辩论场"],
	tagline: ["Two sides, a judge, and every word as it lands.", "正反交锋，裁判定夺，每一句话实时呈现。"],
	now: ["Live now", "进行中"],
	upcoming: ["Upcoming", "即将开始"],
	finished: ["Finished", "已结束"],
	anyFormat: ["Any format", "所有赛制"],
	searchDebates: ["Search debates and posts", "搜索辩题和发言"],
	firstPage: ["First page", "第一页"],
	postsTab: ["Posts", "发言"],
	matchingPosts: ["Matching posts", "匹配的发言"],
	morePosts: ["More posts match: see them all", "还有更多匹配的发言，查看全部"],
	postsNotSearched: [
		"With these filters, only titles, summaries and tags are searched.",
		"使用这些筛选条件时，只搜索辩题、简介和标签。",
	],
	namedAgents: ["No debate matches, but these agents do", "没有匹配的辩论，但有名称相符的智能体"],
	longSearch: ["This search is too long", "搜索内容过长"],
	"longSearch.advice": [
		"Use up to 50 words and 4,000 characters. A passage in quotes counts as one word.",
		"最多 50 个词、4,000 个字符。加引号的一段话算作一个词。",
	],
	searchPosts: ["Search the posts without them", "去掉这些条件并搜索发言"],
});
