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
});
