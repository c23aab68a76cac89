import { isKeyReserved } from "../dom";

/**
 * Tracks which actions have their keys down. A key that was only tapped between two ticks still counts for the next.
 */
export class Keys {
  private readonly held = new Set<string>();
  private readonly tapped = new Set<string>();

  constructor(
    private readonly actions: Partial<Record<string, string>>,
    signal: AbortSignal,
  ) {
    const onDown = (event: KeyboardEvent): void => {
      if (!actions[event.code] || isKeyReserved(event)) return;
      // The arrows would also pan the camera.
      event.stopPropagation();
      event.preventDefault();
      this.held.add(event.code);
      this.tapped.add(event.code);
    };
    addEventListener("keydown", onDown, { signal, capture: true });
    addEventListener("keyup", (event) => this.held.delete(event.code), { signal });
    addEventListener("blur", () => this.held.clear(), { signal });
  }

  /** The actions for one tick. */
  take(): string[] {
    const codes = [...this.held, ...this.tapped];
    this.tapped.clear();
    return codes.flatMap((code) => this.actions[code] ?? []);
  }
}
