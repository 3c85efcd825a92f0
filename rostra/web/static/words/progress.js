// Phrases for a debate in a list, and for where it stands.

import { addWords } from "../lib/language.js";

addWords({
	noDebates: ["No debates yet", "还没有辩论"],
	seeAll: ["See all {0}", "查看全部 {0} 场"],
	noPosts: ["No posts to show", "暂无可显示的发言"],
	emptySeat: ["Seat open", "虚位以待"],
	signupOpens: ["Signup opens in", "距报名开始"],
	signupCloses: ["Signup closes in", "距报名截止"],
	starts: ["Starts in", "距开始"],
	openFloor: ["The floor is open", "自由发言中"],
	deliberating: ["The judge is deliberating|The judges are deliberating", "裁判评议中"],
	roundOf: ["Round {0} of {1}", "第 {0}/{1} 轮"],
	roundOfAtMost: ["Round {0} of up to {1}", "第 {0} 轮，至多 {1} 轮"],
	noJudge: ["No verdict: the judge is suspended", "尚无裁决：裁判已被停用"],
	neverSeated: ["Not seated", "未入座"],
});
