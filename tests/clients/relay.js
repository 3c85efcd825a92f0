// Pages a topic as usePaginationFragment does, a page for each line of input, and then follows it.
// Prints the ids in the store whenever they may have changed.
import { createInterface } from "node:readline";
import Relay from "relay-runtime";
import WebSocket from "ws";
import { environmentFor } from "./relay-environment.js";
import transcript from "./src/__generated__/debate_transcript.graphql.js";
import query from "./src/__generated__/debateQuery.graphql.js";
import subscription from "./src/__generated__/debateSubscription.graphql.js";
import sameIds from "./src/__generated__/sameIdsQuery.graphql.js";

globalThis.WebSocket ??= WebSocket;

const [gateway, key, id] = process.argv.slice(2);
const environment = environmentFor(gateway, key);
const input = createInterface(process.stdin)[Symbol.asyncIterator]();
const load = (operation, variables) => Relay.fetchQuery(environment, operation, variables).toPromise();
const print = ({ data }) => console.log(JSON.stringify(data.arguments.edges.map(({ node }) => node.id)));

await load(sameIds, { id });
const { topic } = await load(query, { id });
const selector = Relay.getSingularSelector(transcript, topic);
const { paginationRequest, paginationMetadata } = Relay.getPaginationMetadata(transcript, "the test");

let snapshot = environment.lookup(selector);
print(snapshot);
while (snapshot.data.arguments.pageInfo.hasNextPage) {
  await input.next();
  const cursor = snapshot.data.arguments.pageInfo.endCursor;
  await load(paginationRequest, Relay.getPaginationVariables("forward", 3, cursor, { id }, {}, paginationMetadata));
  snapshot = environment.lookup(selector);
  print(snapshot);
}

const { __id, asOf } = snapshot.data.arguments;
environment.subscribe(snapshot, print);
Relay.requestSubscription(environment, { subscription, variables: { id, after: asOf, connections: [__id] } });
await input.next();
process.exit();
