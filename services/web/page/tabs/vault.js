/** Lets the user choose where notes go: one of Obsidian's vaults, or any folder. `[tabs] vault` remembers it. */

import { button, element } from "../shell/dom.js";
import { legible } from "../shell/format.js";
import { icon } from "../shell/icons.js";
import { ask } from "../shell/link.js";
import { complain } from "../shell/notices.js";
import { nameOf } from "../shell/paths.js";

/** Builds the button that changes the vault. */
export function vaultButton() {
  return button("Vault…", "Where clipped pages are saved.", () => ask("vaults").then(offerVaults, complain));
}

/** Resolves to whether there is a vault, after asking the user for one if there was none. */
export async function ensureVault() {
  const choice = await ask("vaults");
  return choice.chosen !== null || offerVaults(choice);
}

/**
 * Opens the dialog, and resolves to whether the user chose a vault.
 * @param {View.VaultChoice} choice
 * @returns {Promise<boolean>}
 */
function offerVaults({ chosen, known }) {
  /** @param {string} vault */
  async function choose(vault) {
    try {
      await ask("choose_vault", { vault });
      dialog.close("chosen");
    } catch (error) {
      problem.textContent = /** @type {Error} */ (error).message;
    }
  }

  /** @param {string} folder */
  function drawVault(folder) {
    const label = [
      icon(folder === chosen ? "safe" : "folder"),
      element("strong", {}, legible(nameOf(folder))),
      element("span", { class: "clipped muted" }, legible(folder)),
    ];
    return element(
      "li",
      {},
      button(label, "", () => choose(folder)),
    );
  }

  /** @param {SubmitEvent} event */
  function submit(event) {
    event.preventDefault();
    choose(field.value);
  }

  const problem = element("p", { role: "alert" });
  const value = chosen && !known.includes(chosen) ? chosen : "";
  const field = element("input", { placeholder: "~/Notes", "aria-label": "Folder", required: true, value });
  const options = known.length > 0 ? "Choose one of Obsidian's vaults, or any folder." : "Choose any folder.";
  /** @type {HTMLDialogElement} */
  const dialog = element(
    "dialog",
    { class: "tabs-dialog", "aria-label": "Vault" },
    element("h2", {}, "Where should notes go?"),
    element("p", { class: "muted" }, `${options} Each page becomes a Markdown file there.`),
    element("ul", { class: "vaults" }, ...known.map(drawVault)),
    element("form", { onsubmit: submit }, field, element("button", { class: "primary" }, "Use this folder")),
    problem,
    element(
      "footer",
      {},
      button("Cancel", "", () => dialog.close()),
    ),
  );
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => {
      dialog.remove();
      resolve(dialog.returnValue === "chosen");
    };
  });
}
