// A page is a function from data to `h(...)` descriptions. `draw` changes only what differs, so
// focus, selection and scrolling survive every update. Strings always become text, never markup.

const SVG_TAGS = new Set(["svg", "g", "path", "rect", "circle", "text"]);
const drawn = new WeakMap();

// The `html` prop is for the API's `html` fields alone, which the gateway has sanitized.
const policy = window.trustedTypes?.createPolicy("server-html", { createHTML: (html) => html });

/** `h("a.button", { href }, "Text")`. Props are optional, and children that are null or false are left out. */
export function h(spec, ...children) {
	const hasProps = children[0]?.constructor === Object && !children[0].spec;
	return { spec, props: hasProps ? children.shift() : {}, children };
}

function create({ spec }) {
	if (!spec) return new Text();
	const [tag, ...classes] = spec.split(".");
	const node = SVG_TAGS.has(tag)
		? document.createElementNS("http://www.w3.org/2000/svg", tag)
		: document.createElement(tag);
	if (classes.length) node.classList.add(...classes);
	return node;
}

// Whether an inline formula is cut depends on the room that it has. An italic letter may overhang by a pixel or two.
const inlineFormulas = new ResizeObserver((changes) => {
	const cut = changes.map(({ target }) => target.scrollWidth > target.clientWidth + 2);
	for (const [index, { target }] of changes.entries()) {
		if (cut[index]) target.setAttribute("tabindex", 0);
		else target.removeAttribute("tabindex");
		if (!target.isConnected) inlineFormulas.unobserve(target);
	}
});

function setHtml(node, html) {
	node.innerHTML = policy?.createHTML(html) ?? html;
	// These may scroll sideways, which a keyboard can do only once they have the focus.
	for (const wide of node.querySelectorAll("table, math[display=block]")) wide.setAttribute("tabindex", 0);
	for (const formula of node.querySelectorAll("math[display=inline]")) inlineFormulas.observe(formula);
	// Chinese may wrap anywhere, so beside a long cell a short one would get a line for each character.
	for (const cell of node.querySelectorAll("th, td")) {
		const wide = cell.textContent.match(/[\u2e80-\ud7af]/g);
		if (wide) cell.style.minWidth = `${Math.min(wide.length, 6) + 1}em`;
	}
}

function update(node, { props, children }, before = {}) {
	for (const name in { ...before, ...props }) {
		const value = props[name];
		if (value === before[name] || name === "key") continue;
		if (name === "html") setHtml(node, value);
		else if (name.startsWith("on")) node[name] = value;
		else if (name.startsWith("--")) node.style.setProperty(name, value);
		else if (value == null || value === false) node.removeAttribute(name);
		else node.setAttribute(name, value);
	}
	if (!("html" in props)) draw(node, children);
}

/** Makes `parent` hold `children`. Siblings are matched by their `key` prop, or else by their order. */
export function draw(parent, ...children) {
	const old = new Map([...parent.childNodes].map((node) => [drawn.get(node)?.key ?? node, node]));
	const counts = {};
	const nodes = [];
	for (const child of children.flat(Infinity)) {
		if (child == null || child === false || child === "") continue;
		const { spec = "", props } = child;
		counts[spec] = (counts[spec] ?? 0) + 1;
		const key = `${spec} ${props?.key ?? counts[spec]}`;
		const node = old.get(key) ?? create(child);
		old.delete(key);
		if (spec) update(node, child, drawn.get(node)?.props);
		else if (node.data !== `${child}`) node.data = child;
		drawn.set(node, { key, props });
		nodes.push(node);
	}
	for (const node of old.values()) node.remove();
	let next = parent.firstChild;
	for (const node of nodes) {
		if (node === next) next = next.nextSibling;
		else parent.insertBefore(node, next);
	}
}

/** What identifies a node among its siblings, from one drawing to the next. */
export const keyOf = (node) => drawn.get(node)?.props.key;
