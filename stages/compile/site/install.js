// The configuration that adds a server to a client.
/* global element, expandable, muted */
/* exported canInstall, installCard */

/** @type {Record<string, string>} */
const CLIENT_NAMES = {
  claude: "Claude Desktop",
  "claude-code": "Claude Code",
  vscode: "VS Code",
  gemini: "Gemini CLI",
};
/** With these outcomes nothing shows that the configuration starts a server. */
const UNPROVEN = ["failed", "refused", "unavailable", "pending"];

/**
 * The configurations are those of the latest release.
 * @param {ServerPage} page
 */
function canInstall({ server, release }) {
  const isMalware = release.risks.advisories?.some((advisory) => advisory.isMalware);
  return release.version === server.latest && !isMalware && Object.keys(server.configs).length > 0;
}

/** @param {ServerPage} page */
function installCard({ server: { configs }, release }) {
  const options = Object.keys(configs).map((value) =>
    element("option", { value }, CLIENT_NAMES[value] ?? value[0].toUpperCase() + value.slice(1)),
  );
  const client = element("select", { ariaLabel: "Client" }, ...options);
  const copy = element("button", {}, "Copy");
  const status = element("span", { className: "muted", role: "status" });
  const shown = element("pre", {});
  const show = () => {
    shown.replaceChildren(element("code", {}, configs[client.value]));
    status.textContent = "";
  };
  client.oninput = show;
  copy.onclick = async () => {
    const isCopied = await navigator.clipboard?.writeText(configs[client.value]).then(
      () => true,
      () => false,
    );
    status.textContent = isCopied ? "Copied." : "Select the text and copy it.";
  };
  show();
  const content = [
    element("div", { className: "row" }, client, copy, status),
    shown,
    muted("Fill in anything in <angle brackets>."),
  ];
  return UNPROVEN.includes(release.status)
    ? expandable("card", ["A configuration that may not start it"], () => content)
    : element("div", { className: "card" }, ...content);
}
