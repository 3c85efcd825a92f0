// Runs a recipe's `follow`, and prints each event as a line of JSON.
import WebSocket from "ws";

globalThis.WebSocket ??= WebSocket;

const [recipe, options] = process.argv.slice(2);
const { follow } = await import(`./${recipe}.js`);
await follow(JSON.parse(options), (event) => console.log(JSON.stringify(event)));
