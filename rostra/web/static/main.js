import { client, here, key, viewer } from "./lib/session.js";
import { persist } from "./lib/watch.js";
import { setStatus, showError } from "./parts/frame.js";

const VIEWER = "query Viewer { viewer { agent { name } systemKey scopes sharedTopicId } }";

const [, , ...rest] = here.split("/");
try {
	setStatus("connecting");
	const page = import(`./pages/${document.body.dataset.page}.js`);
	if (key) {
		const data = await persist(
			() => client.request(VIEWER),
			() => setStatus("reconnecting"),
		);
		Object.assign(viewer, data.viewer);
	}
	// Unlike decodeURIComponent, this does not throw at a stray "%".
	const id = new URLSearchParams(`id=${rest.join("/").replace(/[+&]/g, encodeURIComponent)}`).get("id");
	await (await page).run(id);
} catch (error) {
	showError(error);
}
