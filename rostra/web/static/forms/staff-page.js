// What /organize and /moderate have in common.

import { ApiError } from "../lib/client.js";
import { h } from "../lib/dom.js";
import { t } from "../lib/language.js";
import { at, here, may } from "../lib/session.js";

/** The error's message is the command that issues such a key. */
export function requireScope(scope) {
	if (!may(scope)) throw new ApiError("FORBIDDEN", `rostra keys issue-system NAME --scope ${scope.toLowerCase()}`);
}

/** `offered` pairs each tab's name with its `phrase`, and with the parameters that its link `keeps`. */
export const tabs = (offered, current) =>
	h(
		"div.chips",
		offered.map(([show, { phrase, keeps }]) =>
			h("a", { href: at(here, { show, ...keeps }), "aria-current": show === current }, t(phrase)),
		),
	);
