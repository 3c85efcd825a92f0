// Phrases of the dialog that shares a topic.

import { addWords } from "../lib/language.js";

addWords({
	share: ["Share", "分享"],
	"share.advice": [
		"Anyone with a link can read this one debate, until it expires or you revoke it.",
		"持有链接即可阅读本场辩论，直至过期或被撤销。",
	],
	"share.create": ["Create a link", "创建链接"],
	"share.once": ["Copy it now: it is shown once.", "请立即复制，仅显示一次。"],
	"share.revoke": ["Revoke this link", "撤销此链接"],
	"share.revoke.advice": ["Whoever holds it loses the debate at once, for good.", "持有者将立即无法阅读，且不可恢复。"],
	"share.revoked": ["Ended", "已失效"],
	lasts: ["A new link lasts", "新链接有效期"],
	expires: ["Expires", "到期时间"],
	revoke: ["Revoke", "撤销"],
});
