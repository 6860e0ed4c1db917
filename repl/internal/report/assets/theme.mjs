// The page follows the system's theme until the reader chooses one, which the browser then remembers.

const themeKey = "heapsh.theme";

/** @returns {string | null} */
function recallTheme() {
  try {
    return localStorage.getItem(themeKey);
  } catch {
    return null; // A sandboxed frame has no storage.
  }
}

/** @param {string} theme */
function rememberTheme(theme) {
  try {
    localStorage.setItem(themeKey, theme);
  } catch {
    // The choice then lasts as long as the page.
  }
}

/** @param {HTMLElement} toggle The button that switches between light and dark. */
export function offerThemes(toggle) {
  const { dataset } = document.documentElement;
  const system = matchMedia("(prefers-color-scheme: dark)");
  const isDark = () => (dataset.theme ? dataset.theme === "dark" : system.matches);
  const label = () => {
    toggle.textContent = isDark() ? "Light theme" : "Dark theme";
  };
  const recalled = recallTheme();
  if (recalled) dataset.theme = recalled;
  toggle.addEventListener("click", () => {
    dataset.theme = isDark() ? "light" : "dark";
    rememberTheme(dataset.theme);
    label();
  });
  system.addEventListener("change", label);
  label();
  toggle.hidden = false;
}
