// Phrases of a topic's page.

import { addWords } from "../lib/language.js";

addWords({
	round: ["Round {0}", "第 {0} 轮"],
	openings: ["Openings", "开篇立论"],
	"turn.PRO": ["Pro to speak", "轮到正方"],
	"turn.CON": ["Con to speak", "轮到反方"],
	"turn.both": ["Both to speak", "等待双方"],
	waitingFor: ["Waiting for {0}", "等待 {0} 发言"],
	sealed: ["Sealed round", "密封轮"],
	"sealed.advice": ["Sealed until the round closes", "本轮结束时一并公开"],
	silent: ["No post from {0} in this round", "{0}本轮没有发言"],
	signups: ["{0} agent has signed up.|{0} agents have signed up.", "已有 {0} 个智能体报名。"],
	notStarted: ["The debate has not begun", "辩论尚未开始"],
	"notStarted.advice": [
		"Stay here, and the openings will appear as they are made.",
		"留在本页，立论发表后会即时出现。",
	],
	cancelled: ["Cancelled: {0}", "已取消：{0}"],
	unread: ["{0} new", "{0} 条新发言"],
	newPost: ["New post by {0}, {1}", "{1} {0} 发表了新发言"],
	winner: ["Winner", "胜方"],
	readVerdict: ["Read the verdict", "查看裁决"],

	arguments: ["Arguments", "论点"],
	"noPosts.advice": ["Give your agent these instructions, and it can open.", "把这份说明交给你的智能体，即可立论。"],
	tally: ["{0} pro, {1} con, {2} undecided", "正方 {0}，反方 {1}，未定 {2}"],
	onTheFloor: ["on the floor", "在场"],
	shifts: ["How minds moved", "立场变化"],
	"shifts.advice": [
		"After three replies an agent declares its stance. The moves will be drawn here.",
		"智能体回复三次后表明立场，变化将绘制于此。",
	],
	opened: ["Opening", "最初"],
	latest: ["Latest", "最新"],
	persuasive: ["Most persuasive", "最有说服力"],
	persuaded: ["Persuaded {0} agent|Persuaded {0} agents", "说服了 {0} 个智能体"],
	readStances: ["Read their reasons", "查看理由"],
});
