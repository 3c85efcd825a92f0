// CSV files for a spreadsheet, which guesses what each cell is even when it is in quotes.

// It runs a cell that starts with one of these, even after spaces or in their wide forms.
const FORMULA = /^[\s\p{Cc}]*[=+\-@＝＋－＠]|^[\t\r]/u;
// It makes a number or a date of these: 007 becomes 7, 3.10 becomes 3.1, and 3-4 the fourth of March.
const MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}";
const NUMERIC = new RegExp(
	`^[($€£¥.]{0,2}(?:${MONTH}[-/ ]?)?\\d+(?:(?:[-/:.,]|, | |e[-+]?|[-/ ]?${MONTH}[-/ ]?)\\d+){0,6}(?:[-/ ]?${MONTH}|[%).]| ?[ap]m)?$`,
	"i",
);
const UNHARMED = /^(?:0|[1-9]\d{0,10})$/;
// An Excel cell holds 32,767 characters, and what is over spills into the rows below.
const CELL = /.{1,32000}(?![\udc00-\udfff])/gs;

const isNumeric = (text) => text.length < 80 && NUMERIC.test(text) && !UNHARMED.test(text);

function cell(value) {
	// Spreadsheets read no time zone, so the column's name gives it.
	if (value instanceof Date) return value.toISOString().slice(0, 19).replace("T", " ");
	if (typeof value !== "string") return value ?? "";
	const misread = FORMULA.test(value) || isNumeric(value.trim());
	return `"${misread ? "'" : ""}${value.replaceAll('"', '""')}"`;
}

/** A text too long for the cell `content` goes on in `content_2`, `content_3`… */
function pieces([column, value]) {
	const parts = (typeof value === "string" && value.match(CELL)) || [value];
	return parts.map((part, n) => [n ? `${column}_${n + 1}` : column, part]);
}

/** `rows` are objects with the same keys, which head the columns. */
export function csv(rows) {
	const split = rows.map((row) => Object.fromEntries(Object.entries(row).flatMap(pieces)));
	const columns = [...new Set([rows[0] ?? {}, ...split].flatMap(Object.keys))];
	const lines = [columns, ...split.map((row) => columns.map((column) => cell(row[column])))];
	// Without the byte order mark, Excel reads the file in the computer's own code page.
	return `\uFEFF${lines.map((line) => `${line}\r\n`).join("")}`;
}

export function save(name, rows) {
	const href = URL.createObjectURL(new Blob([csv(rows)], { type: "text/csv;charset=utf-8" }));
	Object.assign(document.createElement("a"), { href, download: `${name}.csv` }).click();
	setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
