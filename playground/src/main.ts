/** Starts the page, and shows either the inspector or the demo that the URL's fragment names. */

import { DEMOS } from "./demos/catalogue";
import { Player } from "./demos/player";
import { element, find } from "./dom";
import { Engine } from "./engine";
import { SAMPLES, dropped, openable, picked } from "./inspector/files";
import type { Files } from "./inspector/files";
import { Inspector } from "./inspector/inspector";
import { Shell, clearError, showBusy, showError } from "./shell";
import { SIGN_FONT } from "./view/signs";

const INSPECTOR = "inspector";

class App {
  private readonly shell = new Shell();
  private readonly tabs = [{ id: INSPECTOR, tab: "Inspector" }, ...DEMOS].map(({ id, tab }) =>
    element("a", { href: `#${id}` }, tab),
  );
  private inspector: Inspector | undefined;
  /** The user's latest files stay in the menu while a sample is open. */
  private offered = [SAMPLES];
  /** Counts the requests to show something, so that a slow load cannot replace the result of a later request. */
  private request = 0;

  start(): void {
    find("#tabs", HTMLElement).append(...this.tabs);
    addEventListener("hashchange", () => this.route());
    this.acceptFiles();
    this.route();
  }

  private route(): void {
    const demo = DEMOS.find(({ id }) => location.hash === `#${id}`);
    if (demo) this.present(demo.id, "Starting…", Engine.create(), (engine) => new Player(this.shell, engine, demo));
    else if (this.inspector) this.inspect("", Promise.resolve(this.inspector));
    else this.open(SAMPLES);
  }

  private open(files: Files, path = openable(files)[0]): void {
    if (path === undefined) showError("There is no file in what was dropped.");
    else this.inspect(`Opening ${path}…`, Inspector.open(this.shell, files, path));
  }

  private inspect(busy: string, loading: Promise<Inspector>): void {
    this.present(INSPECTOR, busy, loading, (inspector) => {
      this.inspector = inspector;
      if (inspector.files !== SAMPLES) this.offered = [inspector.files, SAMPLES];
      inspector.show(this.offered, (files, path) => this.open(files, path));
    });
  }

  /** Shows a tool once it has loaded. The page stays as it is until then, and also if loading fails. */
  private present<Tool>(id: string, busy: string, loading: Promise<Tool>, show: (tool: Tool) => void): void {
    const request = ++this.request;
    clearError();
    showBusy(busy);
    const finish = (tool: Tool): void => {
      if (request !== this.request) return;
      history.replaceState(null, "", `#${id}`);
      for (const tab of this.tabs) tab.ariaCurrent = tab.hash === location.hash ? "page" : null;
      show(tool);
    };
    loading
      .then(finish)
      .catch(showError)
      .finally(() => {
        if (request === this.request) showBusy("");
      });
  }

  private acceptFiles(): void {
    const [input, veil] = [find("#files", HTMLInputElement), find("#drop", HTMLElement)];
    find("#open", HTMLButtonElement).onclick = () => input.click();
    input.onchange = () => {
      if (input.files?.length) this.open(picked(input.files));
      // Otherwise a file that has been edited could not be chosen again.
      input.value = "";
    };
    addEventListener("dragenter", (event) => (veil.hidden = !event.dataTransfer?.types.includes("Files")));
    veil.ondragleave = () => (veil.hidden = true);
    addEventListener("dragover", (event) => event.preventDefault());
    addEventListener("drop", (event) => {
      event.preventDefault();
      veil.hidden = true;
      if (event.dataTransfer?.types.includes("Files"))
        dropped(event.dataTransfer).then((files) => this.open(files), showError);
    });
  }
}

async function start(): Promise<void> {
  const [engine] = await Promise.all([Engine.create(), document.fonts.load(SIGN_FONT)]);
  find("#about", HTMLElement).textContent = `Runs on this device, with ${engine.ask("about").simd}`;
  new App().start();
}

addEventListener("error", (event) => showError(event.error ?? event.message));
addEventListener("unhandledrejection", (event) => showError(event.reason));
start().catch((error: unknown) => {
  showBusy("");
  showError(`The playground needs WebGL 2 and WebAssembly with SIMD, and could not start. ${String(error)}`);
});
