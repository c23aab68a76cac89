/** Shows the result of a query in the inspector. */

import { button, element, section } from "../dom";
import type { Inspection, Place, Replies } from "../protocol";
import { findings } from "../results";
import { showError } from "../shell";

export interface Actions {
  zoom: (place: Place) => void;
  /** Absent for a recorded query, which cannot be changed. */
  ignore?: (name: string) => void;
}

export function verdict(tone: "good" | "mixed" | "bad", word: string, detail: string): HTMLElement {
  return element("div", { className: `verdict ${tone}` }, element("b", {}, word), element("span", {}, detail));
}

export function report(frame: Replies["inspect"], actions: Actions): HTMLElement[] {
  const { hit, isAsExpected, hitCount } = frame.inspection;
  return [
    hit === null
      ? verdict("bad", "Miss", "nothing is hit")
      : verdict(isAsExpected ? "good" : "mixed", isAsExpected ? "Hit" : "Other hit", hit),
    section(
      "Why",
      frame.findings.length > 0 ? findings(frame.findings, actions.zoom) : element("p", {}, "The scene is empty."),
    ),
    ...(hitCount > 0 ? [section(`All hits (${hitCount})`, ...hitTable(frame.inspection, actions))] : []),
  ];
}

function hitTable({ hits, hitCount }: Inspection, { ignore }: Actions): HTMLElement[] {
  const rows = hits.map(({ object, distance, kind }) => {
    const tools = ignore ? button("Ignore", "Pass through this object", () => ignore(object), "quiet") : "";
    const cells = [distance.toPrecision(4), object, kind, tools];
    return element("tr", {}, ...cells.map((cell) => element("td", {}, cell)));
  });
  const rest = hitCount > hits.length ? [element("p", {}, `and ${hitCount - hits.length} more`)] : [];
  return [element("table", { className: "hits" }, ...rows), ...rest];
}

/** Fills `bar` with a command and a button to copy it. Returns what sets the command. */
export function commandBar(bar: HTMLElement): (command: string) => void {
  const code = element("code", { id: "command" });
  const copy = button("Copy command", "The same query on the command line", () => {
    // There is no clipboard at all on a page that is served insecurely.
    const write = async (): Promise<void> => navigator.clipboard.writeText(code.textContent);
    write().then(
      () => (copy.textContent = "Copied"),
      () => {
        getSelection()?.selectAllChildren(code);
        showError("The browser keeps the clipboard from this page. The command is selected, so copy it by hand.");
      },
    );
  });
  bar.append(code, copy);
  return (command) => {
    // A line breaks between options, and not within one.
    code.replaceChildren(...command.split(/(?<= )(?=--)/).map((option) => element("span", {}, option)));
    copy.textContent = "Copy command";
    copy.disabled = command === "";
  };
}
