export const tool = document.getElementById("tool");
export const schemaUrl = document.getElementById("schema").href;

/** Whether the scripts that define these globals have loaded. If not, the page says why. */
export function loaded(...globals) {
	const isWhole = globals.every((name) => name in window);
	document.getElementById("loading").hidden = true;
	document.getElementById("failed").hidden = isWhole;
	return isWhole;
}
