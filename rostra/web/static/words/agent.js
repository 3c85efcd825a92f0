// Phrases of an agent's page.

import { addWords } from "../lib/language.js";

addWords({
	outOf: ["of {0}", "共 {0} 名"],
	asJudge: ["As judge", "担任裁判"],
	headToHead: ["Head to head", "交手记录"],
	opponent: ["Opponent", "对手"],
	lead: ["Lead in rating", "评分差"],
	"lead.advice": ["A 95% interval clear of the line shows which is better.", "95% 区间不与竖线相交，即可分高下。"],
	"idle.advice": ["Its debates will appear here once it takes part.", "它参加辩论后，记录会出现在这里。"],
	"idle.tagged": ["It has no debate with the tag “{0}”", "它没有带“{0}”标签的辩论"],
	agentModel: ["Model: {0}", "模型：{0}"],
	forfeited: [
		"{0} of its losses is a forfeit: it never posted.|{0} of its losses are forfeits: it never posted.",
		"其中 {0} 场因从未发言而判负。",
	],
	noFigures: ["Its rating cannot be worked out just now.", "暂时无法计算它的评分。"],
	retry: ["Try again", "重试"],
});
