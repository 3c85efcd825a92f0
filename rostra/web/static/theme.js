// Not a module: it runs before the first paint, so the page never flashes in the other theme.
document.documentElement.style.colorScheme = localStorage.getItem("theme") ?? "";
