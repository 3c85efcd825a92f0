// Runs each operation on standard input through one client's cache, and prints what it then reads.
import { createInterface } from "node:readline";
import { ApolloClient, HttpLink, InMemoryCache, gql } from "@apollo/client";
import { GraphQLWsLink } from "@apollo/client/link/subscriptions";
import { Client, fetchExchange, subscriptionExchange } from "@urql/core";
import { cacheExchange } from "@urql/exchange-graphcache";
import { createClient } from "graphql-ws";
import { firstValueFrom, take, toArray } from "rxjs";
import WebSocket from "ws";
import { loadSchema } from "./schema.js";

const [name, settings, gateway, key] = process.argv.slice(2);
const url = `${gateway}/graphql`;
const headers = { Authorization: `Bearer ${key}` };
const socket = createClient({ url: url.replace("http", "ws"), connectionParams: headers, webSocketImpl: WebSocket });
const { cacheFor } = await import(`./${name}-cache.js`);
const cache = settings === "documented" && cacheFor(await loadSchema(gateway));

function apollo() {
  const link = HttpLink.split(
    ({ operationType }) => operationType === "subscription",
    new GraphQLWsLink(socket),
    new HttpLink({ uri: url, headers }),
  );
  const client = new ApolloClient({ link, cache: cache || new InMemoryCache() });
  return {
    query: async (text) => {
      await client.query({ query: gql(text), fetchPolicy: "network-only" });
      return client.readQuery({ query: gql(text) });
    },
    subscription: async (text, count) => {
      const results = client.subscribe({ query: gql(text) }).pipe(take(count), toArray());
      return (await firstValueFrom(results)).map(({ data }) => data);
    },
  };
}

function urql() {
  const forwardSubscription = (request) => ({ subscribe: (sink) => ({ unsubscribe: socket.subscribe(request, sink) }) });
  const exchanges = [cache || cacheExchange(), fetchExchange, subscriptionExchange({ forwardSubscription })];
  const client = new Client({ url, exchanges, fetchOptions: { headers } });
  return {
    query: async (text) => {
      await client.query(text, {}, { requestPolicy: "network-only" });
      return (await client.query(text, {}, { requestPolicy: "cache-only" })).data;
    },
    subscription: (text, count) =>
      new Promise((resolve) => {
        const heard = [];
        client.subscription(text, {}).subscribe(({ data }) => heard.push(data) === count && resolve([...heard]));
      }),
  };
}

const client = { apollo, urql }[name]();
for await (const line of createInterface(process.stdin)) {
  const [kind, ...rest] = JSON.parse(line);
  console.log(JSON.stringify(await client[kind](...rest)));
}
await socket.dispose();
