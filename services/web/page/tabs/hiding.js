/** Lets the user choose the sites that agents cannot see, which `[tabs] hide` holds. */

import { button, element, fill } from "../shell/dom.js";
import { ask } from "../shell/link.js";
import { complain, notify } from "../shell/notices.js";

const EFFECT = "No agent can list, read, clip or close their tabs. It is told only how many there are.";

/** Builds the button that opens the list of hidden sites. */
export function hiddenSitesButton() {
  return button("Hidden sites…", "Sites that no agent sees.", () =>
    ask("hidden_sites").then(openHiddenSites, complain),
  );
}

/**
 * Builds the button that hides a domain. There is none for one that is hidden already, or is only a scheme.
 * @param {View.TabSection} section
 */
export function hideButton({ key: site, rows }) {
  const canHide = rows.some((row) => /^https?:/.test(row.url) && !row.hidden_site);
  const hide = () => ask("hide_site", { site }).then(() => notify(`Agents no longer see ${site}.`), complain);
  return canHide && button("Hide from agents", `With its subdomains. ${EFFECT}`, hide, { class: "quiet" });
}

/** @param {View.Sites} hidden */
function openHiddenSites(hidden) {
  /** @param {View.Sites} now */
  function draw({ sites }) {
    fill(list, ...sites.map(drawSite));
  }

  /** @param {string} site */
  function drawSite(site) {
    const show = button("Remove", "", () => change(site, false), { "aria-label": `Remove ${site}` });
    return element("li", {}, element("span", { class: "clipped" }, site), show);
  }

  /**
   * @param {string} site
   * @param {boolean} hidden
   */
  async function change(site, hidden) {
    try {
      draw(await ask("hide_site", { site, hidden }));
      problem.textContent = "";
      field.value = hidden ? "" : field.value;
    } catch (error) {
      problem.textContent = /** @type {Error} */ (error).message;
    }
    field.focus();
  }

  /** @param {SubmitEvent} event */
  function add(event) {
    event.preventDefault();
    change(field.value, true);
  }

  const list = element("ul");
  const problem = element("p", { role: "alert" });
  const field = element("input", { placeholder: "bank.example", "aria-label": "Site", required: true });
  /** @type {HTMLDialogElement} */
  const dialog = element(
    "dialog",
    { class: "tabs-dialog", "aria-label": "Hidden sites", onclose: () => dialog.remove() },
    element("h2", {}, "Hidden sites"),
    element("p", { class: "muted" }, `${EFFECT} Subdomains are hidden too.`),
    element("form", { onsubmit: add }, field, element("button", { class: "primary" }, "Hide")),
    problem,
    list,
    element(
      "footer",
      {},
      button("Done", "", () => dialog.close()),
    ),
  );
  draw(hidden);
  document.body.append(dialog);
  dialog.showModal();
}
