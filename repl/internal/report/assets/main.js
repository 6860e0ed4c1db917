async function copyCommand(event) {
  const command = event.target.closest(".command");
  if (!command) return;
  try {
    // A paste runs all lines but the last at once, and that one turns the shell back.
    const lines = command.textContent;
    await navigator.clipboard.writeText(lines.includes("\n") ? `${lines}\n` : lines);
    command.classList.add("copied");
    setTimeout(() => command.classList.remove("copied"), 1500);
  } catch {
    // Without leave to use the clipboard, the reader can still copy a selection.
    getSelection().selectAllChildren(command);
  }
}

// The fragment is the explorer's, so a link to a section must not replace it.
function scrollToSection(event) {
  const link = event.target.closest("header a");
  if (!link) return;
  event.preventDefault();
  explorer.showSection(link.hash.slice(1));
}

// The shell may load a snapshot, or name a set, while the page stands beside it.
function followShell(explorer) {
  const pause = 1000;
  let nextLook;
  const look = async () => {
    clearTimeout(nextLook);
    try {
      if (!document.hidden && await source.hasChanged()) source.onStale();
    } catch (error) {
      // heapsh has ended, which the next click tells. The focus starts the looks again.
      if (error instanceof Refusal) return;
      throw error;
    }
    clearTimeout(nextLook);
    nextLook = setTimeout(look, pause);
  };
  source.onStale = () => {
    source.isStale = true;
    explorer.redraw();
  };
  addEventListener("focus", look);
  look();
}

globalThis.explorer = new Explorer({ trailOf, followTrail });
byId("picture").hidden = false;
explorer.redraw({ locate: true });
if (source.isServed) followShell(explorer);
else explorer.linkFindings(document);
offerThemes(byId("theme"));
unfoldForPrinting();
offerReadouts();
document.addEventListener("click", copyCommand);
document.addEventListener("click", scrollToSection);
