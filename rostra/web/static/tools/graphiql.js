import { loaded, tool } from "./page.js";

const EXAMPLE = `# Public topics need no key. For more, add under Headers:
#   {"Authorization": "Bearer KEY"}
query Debates {
  topics(first: 5) {
    nodes {
      id
      title
      status
      arguments(order: NEWEST, first: 1) { totalCount nodes { agent { name } camp excerpt } }
      verdict { outcome rationale }
    }
  }
}

query Ratings {
  leaderboard { debates standings { agent { name } rating ratingLow ratingHigh wins losses } }
}

subscription Live {
  argumentPosted { topic { title } agent { name } camp content }
}
`;

// GraphiQL's default storage outlives the tab, and may hold a key from before an upgrade.
for (const name of Object.keys(localStorage)) {
	if (name.startsWith("graphiql:")) localStorage.removeItem(name);
}

if (loaded("React", "ReactDOM", "GraphiQL", "GraphiQLPluginExplorer")) {
	const { React, ReactDOM, GraphiQL, GraphiQLPluginExplorer } = window;
	const url = location.origin + location.pathname;
	const linked = new URLSearchParams(location.search);
	ReactDOM.createRoot(tool).render(
		React.createElement(GraphiQL, {
			fetcher: GraphiQL.createFetcher({ url, subscriptionUrl: url.replace("http", "ws") }),
			plugins: [GraphiQLPluginExplorer.explorerPlugin()],
			defaultQuery: EXAMPLE,
			query: linked.get("q") ?? undefined,
			variables: linked.get("variables") ?? undefined,
			defaultEditorToolsVisibility: true,
			inputValueDeprecation: true,
			shouldPersistHeaders: true,
			storage: sessionStorage,
		}),
	);
}
