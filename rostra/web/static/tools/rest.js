import { loaded, schemaUrl, tool } from "./page.js";

if (loaded("SwaggerUIBundle")) {
	window.SwaggerUIBundle({ domNode: tool, url: schemaUrl, deepLinking: true, validatorUrl: null });
}
