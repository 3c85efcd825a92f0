/** Copies the text beside a button, and marks the button for a moment. */
export async function copy({ currentTarget: button }) {
	const text = button.previousElementSibling;
	if (text.select) text.select();
	else getSelection().selectAllChildren(text);
	// The clipboard API exists only on https and localhost, and a browser may refuse it.
	const copied = await navigator.clipboard?.writeText(text.value ?? text.textContent).then(
		() => true,
		() => false,
	);
	if (!copied && !document.execCommand("copy")) return;
	button.dataset.copied = "";
	setTimeout(() => delete button.dataset.copied, 3000);
}
