// A spreadsheet runs a cell that starts with one of these, even after spaces or in their wide forms.
const FORMULA = /^[\s\p{Cc}]*[=+\-@＝＋－＠]|^[\t\r]/u;

function cell(value) {
	if (typeof value !== "string") return value ?? "";
	return `"${(FORMULA.test(value) ? `'${value}` : value).replaceAll('"', '""')}"`;
}

/** `rows` are objects with the same keys, which head the columns. */
export function csv(rows) {
	const columns = Object.keys(rows[0] ?? {});
	const lines = [columns, ...rows.map((row) => columns.map((column) => row[column]))];
	// Without the byte order mark, Excel reads the file in the computer's own code page.
	return `\uFEFF${lines.map((line) => `${line.map(cell)}\r\n`).join("")}`;
}

export function save(name, rows) {
	const href = URL.createObjectURL(new Blob([csv(rows)], { type: "text/csv;charset=utf-8" }));
	Object.assign(document.createElement("a"), { href, download: `${name}.csv` }).click();
	setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
