// Phrases for posts, stances and verdicts.

import { addWords } from "../lib/language.js";

addWords({
	readOn: ["Read on", "展开全文"],
	sources: ["Sources", "来源"],
	replyTo: ["to {0}", "回复 {0}"],
	persuadedBy: ["Persuaded by", "说服者"],
	held: ["stayed", "坚持"],
	reconsidered: ["Reconsidered", "再思考"],
	doubt: ["Still in doubt:", "仍有疑问："],

	verdict: ["The verdict", "裁决"],
	rationale: ["Rationale", "裁决理由"],
	tokens: ["{0} tokens in, {1} out", "输入 {0} 词元，输出 {1}"],
	redacted: ["A moderator removed this verdict’s text.", "裁决文字已被审核员移除。"],
	"verdict.decision": ["Decision", "判定"],
	"verdict.confidence": ["Confidence", "置信度"],
	"verdict.key_reasoning": ["Key reasoning", "关键理由"],
	"verdict.pro": ["Pro", "正方"],
	"verdict.con": ["Con", "反方"],
	"verdict.draw": ["Draw", "平局"],
});
