import { button, element, section } from "../dom";
import { Engine } from "../engine";
import { buildForm, initialValues } from "../form";
import type { Choice, Groups } from "../form";
import type { Contents, Description, Layer, Place, Values, Vec3 } from "../protocol";
import { EXPLANATION_LEGEND, legend, readings } from "../results";
import type { Hint, Shell } from "../shell";
import { rounded } from "../view/handles";
import type { Handle } from "../view/handles";
import { EMPTY_LAYER } from "../view/layer";
import type { Style } from "../view/viewport";
import { SAMPLES, SAMPLE_QUESTIONS, needed, openable } from "./files";
import type { Files } from "./files";
import { commandBar, report, verdict } from "./report";
import { VIEW_SETTINGS, captureSettings, sceneSettings } from "./settings";

const SIDE: Vec3 = [0.3, 0.5, 1];
const ENDS: Handle[] = [
  ["from", "Start"],
  ["to", "End"],
];
const NO_OBJECT: Choice = [null, "Whatever is likeliest"];
/** A press that moves further than this is an orbit, not a click. */
const CLICK_PIXELS = 4;
const SCENE_HINTS: Hint[] = [
  ["Click", "expect an object"],
  ["Double-click", "aim there"],
  ["Shift-click", "start there"],
];
const CAPTURE_HINTS: Hint[] = [
  ["Click", "expect an object"],
  ["Comma", "previous query"],
  ["Full stop", "next query"],
];

/** One open file with its settings, which are kept while a demo is showing. */
export class Inspector {
  private readonly groups: Groups;
  private readonly values: Values;
  private readonly summary = element("div", { className: "summary" });
  private readonly recording = element("div");
  private readonly answer = element("div");
  private objects = [NO_OBJECT];
  private scenery = EMPTY_LAYER;
  private queryPlace: Place | null = null;
  private refreshForm?: () => void;
  private showCommand?: (command: string) => void;

  private constructor(
    private readonly shell: Shell,
    private readonly engine: Engine,
    private readonly file: Description,
    readonly files: Files,
    private readonly path: string,
  ) {
    const ofScene = sceneSettings(file, () => this.objects);
    this.groups = file.queries ? captureSettings(file.queries, () => this.objects) : ofScene;
    const question = files === SAMPLES ? SAMPLE_QUESTIONS[path] : {};
    this.values = { query: 0, ...initialValues({ ...ofScene, ...this.groups, ...VIEW_SETTINGS }), ...question };
  }

  static async open(shell: Shell, files: Files, path: string): Promise<Inspector> {
    const engine = await Engine.create();
    for (const [name, blob] of needed(files, path)) {
      engine.ask("file", { path: name }, new Uint8Array(await blob.arrayBuffer()));
    }
    return new Inspector(shell, engine, engine.ask("open", { path }), files, path);
  }

  /** Shows the inspector. It calls `open` when the user picks another of the `offered` files. */
  show(offered: Files[], open: (files: Files, path: string) => void): void {
    const { shell, values } = this;
    const isCapture = this.file.queries !== null;
    const [fileMenu, wasInFileMenu] = [this.fileMenu(offered, open), document.activeElement?.ariaLabel === "File"];
    const signal = shell.switchTool([...(isCapture ? CAPTURE_HINTS : SCENE_HINTS), ["Drag", "orbit"]], {
      f: () => this.zoom(this.queryPlace),
      a: () => this.zoom(this.file.place),
      ",": () => this.step(-1),
      ".": () => this.step(1),
    });
    shell.tools.append(
      button("Frame query", "F", () => this.zoom(this.queryPlace)),
      button("Frame all", "A", () => this.zoom(this.file.place)),
    );
    if (isCapture) {
      shell.tools.prepend(
        button("Previous query", ",", () => this.step(-1)),
        button("Next query", ".", () => this.step(1)),
      );
    }
    const purpose = isCapture
      ? "Each query is replayed on the scene as it was recorded."
      : "Drag the query's ends, and read why it hits or misses. Drop a model, scene file or capture to inspect your own.";
    shell.settings.append(
      element("section", {}, element("h1", {}, "Why did it miss?"), element("p", {}, purpose), fileMenu, this.summary),
    );
    // The menu that opened this file has been replaced, and the keyboard should not lose its place.
    if (wasInFileMenu) fileMenu.focus();
    this.refreshForm = buildForm(shell.settings, this.groups, values, () => this.update({}));
    if (isCapture) shell.settings.append(section("As it was asked", this.recording));
    shell.results.append(this.answer);
    buildForm(shell.results, VIEW_SETTINGS, values, ({ key }) => {
      this.prepareView(key === "up");
      // The other settings affect only the view, and nothing that the library sends.
      if (key === "up" || key === "wireframes") this.update({});
    });
    shell.results.append(section("Colours", legend(EXPLANATION_LEGEND)));
    this.showCommand = commandBar(shell.bar);
    shell.handles.attach(this.engine, isCapture ? [] : ENDS, values, () => this.update({}));
    this.listenForClicks(signal);
    this.prepareView(true);
    this.update({}, this.scenery);
  }

  private fileMenu(offered: Files[], open: (files: Files, path: string) => void): HTMLElement {
    const choices = offered.flatMap((files) => openable(files).map((path) => ({ files, path })));
    const shown = choices.findIndex(({ files, path }) => files === this.files && path === this.path);
    const select = element("select", { ariaLabel: "File" }, ...choices.map(({ path }) => element("option", {}, path)));
    select.selectedIndex = shown;
    select.onchange = () => {
      const choice = choices[select.selectedIndex];
      // The menu goes back to this file, which stays on show if the other one fails to open.
      select.selectedIndex = shown;
      if (choice) open(choice.files, choice.path);
    };
    return select;
  }

  private prepareView(isReset: boolean): void {
    const { viewport } = this.shell;
    viewport.prepare(this.file.place, this.values as Values & Style);
    if (!isReset) return;
    // The query's start belongs in the picture too, unless it is so far that the scene would be a speck.
    const { center, radius } = this.file.place;
    const toStart = Math.hypot(...(this.values.from as Vec3).map((part, axis) => part - (center[axis] ?? 0)));
    viewport.look({ center, radius: Math.min(Math.max(radius, toStart), 3 * radius) }, SIDE);
  }

  private zoom(place: Place | null): void {
    // A finding that is a single point has no size of its own.
    if (place) this.shell.viewport.look({ ...place, radius: place.radius * 1.3 || this.file.place.radius / 10 });
  }

  private step(by: number): void {
    const [first, last] = this.file.queries ?? [0, 0];
    this.update({ query: Math.min(Math.max(Number(this.values.query) + by, first), last) });
  }

  private listenForClicks(signal: AbortSignal): void {
    const { viewport } = this.shell;
    let pressed = { x: 0, y: 0 };
    const onClick = (event: MouseEvent): void => {
      if (Math.hypot(event.x - pressed.x, event.y - pressed.y) > CLICK_PIXELS) return;
      const picked = this.engine.ask("pick", {
        ...this.values,
        camera: viewport.state(),
        depth: viewport.cutDepth(),
        pixel: viewport.pixelOf(event),
      });
      const { scale } = viewport.project(picked?.point ?? this.file.place.center);
      const point = picked?.point.map((part) => rounded(part, scale)) as Vec3 | undefined;
      if (point && event.shiftKey) this.update({ from: point });
      // Rounding may leave the point short of the surface, so the ray has to go on past it.
      else if (point && event.detail > 1)
        this.update({ to: point, range: this.values.range === "limit" ? "limit" : "endless" });
      else this.update({ expect: picked?.object ?? null });
    };
    viewport.canvas.addEventListener("pointerdown", (event) => (pressed = event), { signal });
    viewport.canvas.addEventListener("click", onClick, { signal });
  }

  /** Changes some settings, and runs the query again. */
  private update(changes: Values, scenery: Layer | null = null): void {
    const { shell, values } = this;
    Object.assign(values, changes);
    try {
      const frame = this.engine.ask("inspect", values);
      const { contents, place, command } = frame.inspection;
      if (contents) this.describe(contents);
      [this.scenery, this.queryPlace] = [frame.scenery ?? this.scenery, place];
      shell.viewport.show({ ...frame, scenery: frame.scenery ?? scenery });
      const ignore = (name: string): void => this.update({ ignore: [...(values.ignore as string[]), name] });
      this.answer.replaceChildren(
        ...report(frame, { zoom: (it) => this.zoom(it), ignore: this.file.queries ? undefined : ignore }),
      );
      this.recording.replaceChildren(readings(frame.readings));
      this.showCommand?.(command);
    } catch (error) {
      shell.viewport.show({ scenery, live: EMPTY_LAYER, signs: [], readings: [], findings: [] });
      this.answer.replaceChildren(
        verdict("mixed", "No answer", error instanceof Error ? error.message : String(error)),
      );
      this.showCommand?.("");
    }
    this.refreshForm?.();
  }

  private describe({ objects, triangles, names, warnings }: Contents): void {
    const count = (number: number, noun: string): string =>
      `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
    this.objects = [NO_OBJECT, ...names.map((name): Choice => [name, name])];
    this.summary.replaceChildren(
      element("p", {}, `${count(objects, "object")}, ${count(triangles, "triangle")}`),
      ...warnings.map((warning) => element("p", { className: "warning" }, warning)),
    );
  }
}
