const loading = [];

/**
 * Says that a module needs a stylesheet, named by its path in static/. The gateway finds these calls
 * and links a page's stylesheets from the start, so only a module imported later adds one here.
 */
export function useStyles(path) {
	const { href } = new URL(`../${path}`, import.meta.url);
	if ([...document.querySelectorAll("link")].some((link) => link.href === href)) return;
	const link = Object.assign(document.createElement("link"), { rel: "stylesheet", href });
	loading.push(new Promise((done) => Object.assign(link, { onload: done, onerror: done })));
	document.head.append(link);
}

/** Takes the promise of a dynamic `import`, and gives the module once its stylesheets have loaded too. */
export async function styled(importing) {
	const module = await importing;
	await Promise.all(loading);
	return module;
}
