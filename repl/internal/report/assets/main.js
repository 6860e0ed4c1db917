function offerThemes() {
  const toggle = byId("theme");
  let dark = matchMedia("(prefers-color-scheme: dark)").matches;
  const label = () => (toggle.textContent = dark ? "Light theme" : "Dark theme");
  toggle.addEventListener("click", () => {
    dark = !dark;
    document.documentElement.dataset.theme = dark ? "dark" : "light";
    label();
  });
  toggle.hidden = false;
  label();
}

async function copyCommand(event) {
  const command = event.target.closest(".command");
  if (!command) return;
  try {
    await navigator.clipboard.writeText(command.textContent);
    command.classList.add("copied");
    setTimeout(() => command.classList.remove("copied"), 1500);
  } catch {
    // Without leave to use the clipboard, the reader can still copy a selection.
    getSelection().selectAllChildren(command);
  }
}

byId("picture").hidden = byId("tables").hidden = false;
const explorer = new Explorer();
new Icicle((row) => explorer.reveal(row));
offerThemes();
document.addEventListener("click", copyCommand);
