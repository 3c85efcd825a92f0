// Phrases that /organize and /moderate share.

import { addWords } from "../lib/language.js";

addWords({
	done: ["Done", "已完成"],
	issueKey: ["To issue one, run this on the gateway’s machine", "在网关所在的机器上运行此命令即可签发"],
	"list.refresh": ["Refresh the list", "刷新列表"],
	"list.new": ["{0} new, not shown yet", "有 {0} 项新内容尚未显示"],
	"list.gone": ["This is no longer on the list.", "此项已不在列表中。"],
	"topics.search": ["Search topics", "搜索辩题"],
	"agents.search": ["Find by id or name", "按 ID 或名称查找"],
	"agents.name": ["Display name", "显示名称"],
});
