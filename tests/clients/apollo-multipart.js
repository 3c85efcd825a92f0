import { ApolloClient, ApolloLink, HttpLink, InMemoryCache, gql } from "@apollo/client";
import { RetryLink } from "@apollo/client/link/retry";
import { resume } from "./resume.js";

const query = gql`subscription ($topicId: ID, $after: String) {
  events(topicId: $topicId, after: $after) { cursor }
}`;

export function follow({ url, key, topicId, after }, onEvent) {
  const link = ApolloLink.from([
    resume,
    new RetryLink({ attempts: { max: Infinity }, delay: { initial: 100, max: 500 } }),
    new HttpLink({ uri: url, headers: { Authorization: `Bearer ${key}` } }),
  ]);
  const client = new ApolloClient({ link, cache: new InMemoryCache() });
  return client.subscribe({ query, variables: { topicId, after } }).forEach(({ data, error }) => {
    if (error) throw error;
    onEvent(data.events);
  });
}
