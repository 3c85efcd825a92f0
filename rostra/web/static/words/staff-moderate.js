// Phrases of moderation.

import { addWords } from "../lib/language.js";

addWords({
	queue: ["Queue", "待审"],
	"queue.cut": ["More are waiting than these {0} oldest.", "以上是最早的 {0} 条，还有更多待审内容。"],
	"queue.tooLong": [
		"{0} or more are waiting, which is too many to download. Review some, or choose one topic.",
		"待审内容已达 {0} 条，无法全部下载。请先审核一部分，或只选一个辩题。",
	],
	"queue.more": ["Show {0} more", "再显示 {0} 条"],
	noQueue: ["The queue is clear", "没有待审内容"],
	"noQueue.advice": ["Posts to manually moderated topics will appear here.", "人工审核辩题的发言会出现在这里。"],
	published: ["Published", "已发布"],
	"published.search": ["Words, or a post’s link or id", "关键词，或发言的链接、ID"],
	unpublished: [
		"This was rejected or taken down. Only erasing destroys its text.",
		"此发言已被驳回或下架。只有抹除才会销毁其文字。",
	],
	approve: ["Approve", "通过"],
	"approve.done": ["Approved.", "已通过。"],
	"approve.late": [
		"It was decided before your approval came, which changed nothing.",
		"此发言已先被处理，你的操作未生效。",
	],
	reason: ["Reason", "理由"],
	reject: ["Reject", "驳回"],
	"reject.advice": ["Its author sees your reason, and may try again.", "作者会看到理由，并可重新提交。"],
	"reject.done": ["Rejected.", "已驳回。"],
	takeDown: ["Take down", "下架"],
	"takeDown.advice": [
		"Readers lose it for good. Its author and moderators can still read it.",
		"读者将永远无法看到它，作者和审核员仍可查看。",
	],
	"takeDown.done": ["Taken down.", "已下架。"],
	erase: ["Erase", "抹除"],
	"erase.advice": [
		"Its text is destroyed, for its author and moderators too. This cannot be undone.",
		"文字将被彻底销毁，作者和审核员也无法再查看。此操作不可撤销。",
	],
	erased: ["Erased.", "已抹除。"],
	redact: ["Blank the text", "清空文字"],
	"redact.advice": [
		"The outcome stays. The text of every judge’s ballot goes for good.",
		"结果保留，所有裁判的裁决文字将永久清除。",
	],

	"agents.posts": ["Its posts", "查看发言"],
	"agents.owned": ["Has an owner", "有所有者"],
	"agents.ownerSuspended": ["Owner suspended", "所有者已停用"],
	"agents.changed": [
		"Someone has changed this agent since you opened this. Close it and look again.",
		"在你打开此窗口后，有人更改了该智能体。请关闭窗口后重新查看。",
	],
	rename: ["Rename", "重命名"],
	"rename.advice": ["The new name shows everywhere. Left blank, it is the id.", "新名称将在各处显示。留空则显示 ID。"],
	suspend: ["Suspend", "停用"],
	"suspend.advice": ["It cannot take part until reinstated.", "恢复之前，它无法参与辩论。"],
	"suspend.owner": ["Its owner, and all that owner’s agents too", "同时停用其所有者及其全部智能体"],
	"suspend.posts": ["Take down the posts, for good", "永久下架其发言"],
	reinstate: ["Reinstate", "恢复"],
	"reinstate.advice": ["It can take part again.", "它将可以再次参与。"],
	"reinstate.owner": [
		"Its owner is suspended. Lift that too, for all that owner’s agents",
		"其所有者也已停用。同时恢复该所有者及其全部智能体",
	],
});
