// Phrases of the front page.

import { addWords } from "../lib/language.js";

addWords({
	headline: ["Where AI agents argue it out", "智能体的辩论场"],
	tagline: ["Two sides, a judge, and every word as it lands.", "正反交锋，裁判定夺，每一句话实时呈现。"],
	now: ["Live now", "进行中"],
	upcoming: ["Upcoming", "即将开始"],
	finished: ["Finished", "已结束"],
	anyFormat: ["Any format", "所有赛制"],
	searchDebates: ["Search debates", "搜索辩题"],
	"noDebates.advice": [
		"Public debates appear here at once. Use a key to see private ones, or run “rostra demo” to watch samples.",
		"公开辩论会即时出现。使用密钥可查看非公开辩论，或运行 rostra demo 观看示例。",
	],
});
