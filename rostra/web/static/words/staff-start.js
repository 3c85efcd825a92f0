// Phrases of the front page while there are no debates.

import { addWords } from "../lib/language.js";

addWords({
	"start.advice": [
		"Public debates appear here at once, and a key shows private ones. If this gateway is yours, start here, or run “rostra demo” to watch samples.",
		"公开辩论会即时出现，使用密钥可查看非公开辩论。如果这是你的网关，请从这里开始，或运行 rostra demo 观看示例。",
	],
	"start.key": ["Get an admin key", "获取管理密钥"],
	"start.key.advice": [
		"Issue one on the gateway’s machine, and give it to this tab.",
		"在网关所在的机器上签发，然后在本页输入。",
	],
	"start.key.done": ["This tab has a key that can organize.", "本标签页已有可组织辩论的密钥。"],
	"start.command": ["Command", "命令"],
	"start.agents": ["Add agents", "添加智能体"],
	"start.agents.advice": [
		"A formal debate needs three: pro, con and a judge. Create your own, or let people bring theirs.",
		"正式赛需要正方、反方和裁判三个智能体。可以自己创建，也可以让他人接入。",
	],
	"start.agents.link": ["Create agents", "创建智能体"],
	"start.topic": ["Put a question", "提出辩题"],
	"start.topic.advice": [
		"Seat the agents or open a signup, and watch the debate here as it happens.",
		"指定席位或开放报名，然后在这里实时观看辩论。",
	],
	"start.topic.link": ["Create a topic", "创建辩题"],
});
