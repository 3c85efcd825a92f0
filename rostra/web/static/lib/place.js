// What Back and a reload bring a reader back to. It is kept with the tab's history entry.

export const recall = (name) => history.state?.[name];
export const remember = (name, value) => history.replaceState({ ...history.state, [name]: value }, "");
