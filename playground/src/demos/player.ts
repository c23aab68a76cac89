import { button, element, section } from "../dom";
import type { Engine } from "../engine";
import { buildForm, initialValues } from "../form";
import type { Values } from "../protocol";
import { findings, legend, readings } from "../results";
import { clearError, showError } from "../shell";
import type { Shell } from "../shell";
import type { Demo } from "./catalogue";
import { Keys } from "./keys";

const TICKS_PER_SECOND = 60;
/** The most time that one frame simulates, so that a demo does not race to catch up after its tab was hidden. */
const LONGEST_FRAME_SECONDS = 0.1;
const SLOW_MOTION = 0.25;

/** Runs a demo with a fixed time step, until another tool takes over the page. */
export class Player {
  private readonly values: Values;
  private readonly keys: Keys;
  private readonly report = element("div", { className: "running" });
  private readonly playButton = button("", "P", () => this.setPlaying(!this.isPlaying), "primary");
  private readonly slow = element("input", { type: "checkbox" });
  private isPlaying = false;
  private hasFailed = false;
  private frameRequest = 0;

  constructor(
    private readonly shell: Shell,
    private readonly engine: Engine,
    private readonly demo: Demo,
  ) {
    const signal = shell.switchTool([...(demo.hints ?? []), ["Drag", "orbit"], ["P", "pause"], ["R", "restart"]], {
      p: () => this.setPlaying(!this.isPlaying),
      r: () => this.run("start", 0),
      f: () => this.resetView(),
      ".": () => this.step(1),
    });
    this.values = initialValues(demo.settings);
    this.keys = new Keys(demo.keys ?? {}, signal);
    signal.onabort = () => cancelAnimationFrame(this.frameRequest);
    shell.viewport.prepare(demo.place);
    this.resetView();
    this.layOut(signal);
    this.run("start", 0);
    this.setPlaying(!matchMedia("(prefers-reduced-motion: reduce)").matches);
    shell.viewport.addEventListener("move", () => this.changed(false), { signal });
  }

  private layOut(signal: AbortSignal): void {
    const { shell, demo, values } = this;
    shell.settings.append(element("section", {}, element("h1", {}, demo.title), element("p", {}, demo.story)));
    const refresh = buildForm(shell.settings, demo.settings, values, ({ restarts }) => this.changed(restarts));
    shell.handles.attach(this.engine, demo.handles ?? [], values, (key) => {
      refresh();
      this.changed(
        Object.values(demo.settings)
          .flat()
          .find((setting) => setting.key === key)?.restarts,
      );
    });
    shell.results.append(this.report, section("Colours", legend(demo.legend)));
    shell.tools.append(button("Reset view", "F", () => this.resetView()));
    // After a click, Space should jump and not press the button again.
    shell.bar.addEventListener("pointerup", () => shell.viewport.canvas.focus({ preventScroll: true }), { signal });
    this.slow.checked = demo.isSlow ?? false;
    shell.bar.append(
      this.playButton,
      button("Step 1 frame", ".", () => this.step(1)),
      button("Step 1 s", "Sixty frames", () => this.step(TICKS_PER_SECOND)),
      button("Restart", "R", () => this.run("start", 0)),
      element("label", { className: "field" }, element("span", {}, "Slow motion"), this.slow),
    );
  }

  private resetView(): void {
    this.shell.viewport.look(this.demo.place, this.demo.side);
  }

  private changed(restarts = false): void {
    if (restarts) this.run("start", 0);
    else if (!this.isPlaying) this.run("advance", 0);
  }

  private step(ticks: number): void {
    this.setPlaying(false);
    this.run("advance", ticks);
  }

  private setPlaying(isPlaying: boolean): void {
    this.isPlaying = isPlaying;
    this.playButton.textContent = isPlaying ? "Pause" : "Play";
    cancelAnimationFrame(this.frameRequest);
    let [last, owed]: [number | undefined, number] = [undefined, 0];
    const onFrame = (now: number): void => {
      this.frameRequest = requestAnimationFrame(onFrame);
      const seconds = Math.min((now - (last ?? now)) / 1000, LONGEST_FRAME_SECONDS);
      owed += seconds * TICKS_PER_SECOND * (this.slow.checked ? SLOW_MOTION : 1);
      last = now;
      // Rounding to the nearest tick keeps a 60 Hz screen at one a frame, whatever its jitter.
      const ticks = Math.max(0, Math.round(owed));
      owed -= ticks;
      if (ticks === 0) return;
      this.run("advance", ticks);
      this.shell.viewport.draw();
    };
    if (isPlaying) this.frameRequest = requestAnimationFrame(onFrame);
  }

  private run(op: "start" | "advance", ticks: number): void {
    const { viewport } = this.shell;
    const state = { demo: this.demo.id, ticks, paused: !this.isPlaying, camera: viewport.state() };
    try {
      const frame = this.engine.ask(op, { ...this.values, ...state, keys: ticks > 0 ? this.keys.take() : [] });
      if (this.hasFailed) clearError();
      this.hasFailed = false;
      viewport.show(frame);
      const why = frame.findings.length > 0 ? [section("Why", findings(frame.findings))] : [];
      this.report.replaceChildren(section("Now", readings(frame.readings)), ...why);
    } catch (error) {
      this.setPlaying(false);
      this.hasFailed = true;
      showError(error);
    }
  }
}
