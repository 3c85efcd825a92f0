// Asks twice through Apollo's persisted-query link, and prints the requests and the answers.
import { createHash } from "node:crypto";
import { ApolloClient, HttpLink, InMemoryCache, gql } from "@apollo/client";
import { PersistedQueryLink } from "@apollo/client/link/persisted-queries";

const requests = [];
const link = new PersistedQueryLink({
  sha256: (text) => createHash("sha256").update(text).digest("hex"),
  useGETForHashedQueries: true,
}).concat(
  new HttpLink({
    uri: process.argv[2],
    fetch: (url, options) => (requests.push(options.method), fetch(url, options)),
  }),
);
const client = new ApolloClient({ link, cache: new InMemoryCache() });
const query = gql`query Persisted { topics { nodes { id } } }`;
const ask = async () => (await client.query({ query, fetchPolicy: "no-cache" })).data.topics.nodes;
console.log(JSON.stringify({ answers: [await ask(), await ask()], requests }));
