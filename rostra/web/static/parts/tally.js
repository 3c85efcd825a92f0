// Pictures of where an open topic's agents stand.

import { h } from "../lib/dom.js";
import { number, t } from "../lib/language.js";
import { sided } from "./bits.js";

const POSITIONS = ["PRO", "UNDECIDED", "CON"];
const sum = (numbers) => numbers.reduce((a, b) => a + b, 0);

/** The tally as a chamber: a seat for each agent, or seats in proportion once there are too many. */
export function chamber({ pro, con, undecided }) {
	const total = pro + con + undecided;
	const count = Math.min(total, 150) || 15;
	const rows = Math.ceil(Math.sqrt(count / 6));
	const radii = Array.from({ length: rows }, (_, row) => 92 - (row * 50) / Math.max(rows - 0.5, 2.1));
	const seats = radii.flatMap((radius, row) => {
		const upTo = (end) => Math.round((count * sum(radii.slice(0, end))) / sum(radii));
		const length = upTo(row + 1) - upTo(row);
		return Array.from({ length }, (_, n) => ({ radius, angle: (Math.PI * (n + 0.5)) / length }));
	});
	const size = Math.min(9.5, 22 / rows, (1.4 * sum(radii)) / count);
	const sideAt = (place) => (place < pro ? "PRO" : place < pro + undecided ? "UNDECIDED" : "CON");

	return h(
		"svg.chamber",
		{ viewBox: "-104 -104 208 108", role: "img", "aria-label": t("tally", pro, con, undecided) },
		seats
			.sort((a, b) => a.angle - b.angle)
			.map(({ radius, angle }, n) =>
				h(
					"circle",
					sided(total > 0 && sideAt(((n + 0.5) * total) / count), {
						cx: -radius * Math.cos(angle),
						cy: -radius * Math.sin(angle),
						r: size,
					}),
				),
			),
		h("text.total", { y: -14 }, number(total)),
		h("text", { y: -2 }, t("onTheFloor")),
	);
}

/** Ribbons from each opening side to each latest position, as wide as the agents who went that way. */
export function flow(shifts) {
	const unit = 130 / sum(shifts.map(({ agents }) => agents));
	const order = ({ from, to }) => 3 * POSITIONS.indexOf(from) + POSITIONS.indexOf(to);
	const ribbons = shifts.map((shift) => ({ ...shift, y: {} })).sort((a, b) => order(a) - order(b));

	function column(end, x) {
		let y = 42;
		return POSITIONS.map((side) => {
			const here = ribbons.filter((ribbon) => ribbon[end] === side);
			if (!here.length) return null;
			const top = y;
			for (const ribbon of here) {
				ribbon.y[end] = y;
				y += ribbon.agents * unit;
			}
			const bar = h("rect", { x: x && x - 6, y: top, width: 6, height: y - top });
			y += 24;
			const label = `${t(side)} ${number(sum(here.map(({ agents }) => agents)))}`;
			return h("g", sided(side), bar, h("text", { x, y: top - 5 }, label));
		});
	}

	const heading = (x, phrase) => h("text", { x, y: 12 }, t(phrase));
	const label = ribbons.map(({ from, to, agents }) => `${t(from)} → ${t(to)}: ${agents}`).join(", ");
	return h(
		"svg.flow",
		{ viewBox: "0 0 300 222", role: "img", "aria-label": label },
		h("g", heading(0, "opened"), column("from", 0)),
		h("g", { "text-anchor": "end" }, heading(300, "latest"), column("to", 300)),
		ribbons.map(({ from, to, agents, y }) => {
			const width = agents * unit;
			const d = `M6 ${y.from}C150 ${y.from} 150 ${y.to} 294 ${y.to}v${width}
				C150 ${y.to + width} 150 ${y.from + width} 6 ${y.from + width}z`;
			return h("path", sided(to, { d, opacity: from === to ? 0.18 : 0.65 }));
		}),
	);
}
