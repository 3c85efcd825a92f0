import { SubscriptionClient } from "subscriptions-transport-ws";

const query = `subscription ($topicId: ID, $after: String) {
  events(topicId: $topicId, after: $after) { __typename cursor }
}`;

export function follow({ url, key, topicId, after }, onEvent) {
  const options = { reconnect: true, connectionParams: { Authorization: `Bearer ${key}` } };
  const client = new SubscriptionClient(url.replace(/^http/, "ws"), options, WebSocket);
  const variables = { topicId, after };
  return new Promise((complete, error) => {
    const next = ({ data }) => {
      variables.after = data.events.cursor;
      onEvent(data.events);
    };
    client.request({ query, variables }).subscribe({ next, error, complete });
  });
}
