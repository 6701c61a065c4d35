// Not a module: it runs before the page is painted, and also from file://, where modules do not.
try {
  document.documentElement.style.colorScheme = localStorage.getItem("symprob:theme") ?? "";
} catch {
  // Storage is barred, so the device's own theme holds.
}

addEventListener("DOMContentLoaded", () => {
  const [root, prefersDark] = [document.documentElement, matchMedia("(prefers-color-scheme: dark)")];
  const isDark = () => (root.style.colorScheme ? root.style.colorScheme === "dark" : prefersDark.matches);
  const paint = () => root.classList.toggle("dark", isDark());
  prefersDark.onchange = paint;
  paint();
  document.getElementById("unserved").hidden = location.protocol !== "file:";
  document.getElementById("theme").onclick = () => {
    root.style.colorScheme = isDark() ? "light" : "dark";
    paint();
    localStorage.setItem("symprob:theme", root.style.colorScheme);
  };
});
