import { ApiError } from "../lib/client.js";

export function run() {
	throw new ApiError("NO_PAGE");
}
