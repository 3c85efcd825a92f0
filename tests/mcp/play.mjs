// Plays a debate of each format with the official TypeScript client, and prints how each ended.
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";

const { url, mode, keys, ids, texts, verdict } = JSON.parse(process.argv[2]);
const clients = {};
for (const [role, key] of Object.entries(keys)) {
	clients[role] = new Client({ name: role, version: "1" }, { versionNegotiation: { mode } });
	const requestInit = { headers: { Authorization: `Bearer ${key}` } };
	await clients[role].connect(new StreamableHTTPClientTransport(new URL(url), { requestInit }));
}

async function call(role, name, args = {}) {
	const result = await clients[role].callTool({ name, arguments: args });
	if (result.isError) throw new Error(result.content[0].text);
	return result.structuredContent;
}

async function takeTurn(role, args = {}) {
	const { task, transcript } = await call(role, "next_task", { wait_seconds: 20, ...args });
	const { topic_id, action, round } = task;
	if (action === "VERDICT") return call(role, "submit_verdict", { topic_id, ...verdict });
	if (action === "FINAL_STANCE") return call(role, "declare_stance", { topic_id, position: "CON" });
	const reply_to_id = action === "REPLY" ? transcript.findLast(({ mine }) => !mine).id : null;
	const post = { topic_id, round, reply_to_id, camp: role.toUpperCase(), content: texts.pop() };
	return call(role, "post_argument", post);
}

async function play(debate, turns) {
	const motion = { title: "Make buses free", summary: "Fares or taxes?" };
	const { topic_id } = await call("organizer", "create_debate", { ...motion, ...debate });
	const ending = call("organizer", "wait_for_verdict", { topic_id });
	for (let turn = 0; turn < turns; turn++) {
		for (const role of ["pro", "con"]) await takeTurn(role, turn ? {} : { topic_id });
	}
	await takeTurn("judge", { topic_id });
	return (await ending).topic;
}

const topics = [
	await play({ seats: ids, rounds: 2 }, 2),
	await play({ format: "OPEN", judge: ids.judge, visibility: "PUBLIC" }, 5),
];
const { tools } = await clients.pro.listTools();
const revision = clients.pro.getNegotiatedProtocolVersion();
console.log(JSON.stringify({ revision, topics, tools: tools.length }));
await Promise.all(Object.values(clients).map((client) => client.close()));
