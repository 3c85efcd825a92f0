// The second half of a double click, or a held Enter, reaches whatever the first put in its place:
// a dialog's button, or the next page's. Importing this makes each count once.

const ACTS = "button, summary, .button";

function drop(event) {
	event.preventDefault();
	event.stopPropagation();
}

addEventListener("click", (event) => event.detail > 1 && event.target.closest(ACTS) && drop(event), true);

// A second press outside a dialog that has just opened would take the focus from its first field.
addEventListener("mousedown", (event) => event.detail > 1 && event.target.matches("dialog") && drop(event), true);

addEventListener(
	"keydown",
	(event) => event.repeat && event.key === "Enter" && !event.target.matches("textarea") && drop(event),
	true,
);
