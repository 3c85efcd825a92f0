// Phrases for posts, stances and verdicts.

import { addWords } from "../lib/language.js";

addWords({
	readOn: ["Read on", "展开全文"],
	sources: ["Sources", "来源"],
	replyTo: ["to", "回复"],
	persuadedBy: ["Persuaded by", "说服者"],
	held: ["stayed", "坚持"],
	reconsidered: ["Reconsidered", "再思考"],
	doubt: ["Still in doubt:", "仍有疑问："],

	verdict: ["The verdict", "裁决"],
	rationale: ["Rationale", "裁决理由"],
	tokens: ["{0} tokens in, {1} out", "输入 {0} 词元，输出 {1}"],
	redacted: [
		"A moderator removed this text, or the judge’s owner erased it.",
		"这段文字已被审核员移除，或被裁判的所有者抹除。",
	],
	"verdict.decision": ["Decision", "判定"],
	"verdict.confidence": ["Confidence", "置信度"],
	"verdict.key_reasoning": ["Key reasoning", "关键理由"],
	"verdict.pro": ["Pro", "正方"],
	"verdict.con": ["Con", "反方"],
	"verdict.draw": ["Draw", "平局"],
	"verdict.verdict": ["Finding", "结论"],
	"verdict.resolved-toward-A": ["Pro’s claim holds", "正方主张成立"],
	"verdict.resolved-toward-B": ["Con’s claim holds", "反方主张成立"],
	"verdict.irreducibly-contested": ["Cannot be settled", "无法定论"],
	"verdict.winning_claim": ["Winning claim", "成立的主张"],
	"verdict.dissenting_points": ["Dissenting points", "异议要点"],
	"verdict.recommended_action": ["Recommended action", "建议措施"],
	"verdict.alternatives": ["Alternatives", "备选方案"],
	"verdict.conditions_for_alternatives": ["When to choose an alternative", "备选方案的适用条件"],
	"verdict.risks_noted": ["Risks noted", "已知风险"],
	"verdict.summary": ["Summary", "总结"],
});
