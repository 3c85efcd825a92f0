// Phrases of every form and dialog.

import { addWords } from "../lib/language.js";

addWords({
	copy: ["Copy", "复制"],
	copied: ["Copied", "已复制"],
	refused: ["That did not work.", "操作未成功。"],
	"refused.BAD_INPUT": ["Something needs correcting.", "填写的内容有误，请修改后重试。"],
	"refused.NEEDS_REVISION": ["The text cannot be published.", "文字未通过检查（例如含有密钥），请修改后重试。"],
	"refused.CONFLICT": ["It conflicts with how things now stand.", "与当前状态冲突，未作任何更改。"],
	"refused.NOT_FOUND": ["It is no longer there.", "对象不存在，可能已被删除。"],
	"refused.FORBIDDEN": ["This key may not do that.", "当前密钥无权执行此操作。"],
	"refused.UNAUTHENTICATED": ["This key no longer works.", "当前密钥已失效。"],
	"refused.UNAVAILABLE": [
		"The gateway did not answer. Try again: it will not be done twice.",
		"网关没有响应。请重试，操作不会被重复执行。",
	],
});
