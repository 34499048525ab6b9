// What a drift run reports.
import type { Address } from "./address.ts";
import type { Action } from "./change.ts";
import type { MarkedValue, Path } from "./path.ts";

/** An object that is not as pravo last left it, whichever read found that. */
export interface Finding {
  readonly address: Address;
  readonly type: string;
  /** What an apply would do to it, and why. */
  readonly action: Action;
  readonly reasons: readonly string[];
  /** It is gone, a settable attribute has changed, or an apply would act on what has. */
  readonly isDrift: boolean;
  readonly gone: boolean;
  /** As pravo left it and as it was last read. Absent if it is gone, or its earlier values were purged. */
  readonly versions?: readonly [MarkedValue, MarkedValue];
  readonly attributes: readonly ChangedAttribute[];
  /** What an apply would change because it reads one of them. Given where nothing else makes it drift. */
  readonly readers: readonly Address[];
}

export interface ChangedAttribute {
  readonly path: Path;
  /** `computed`: no configuration can set it. `own`: pravo's last apply changed it through another resource. */
  readonly kind: "settable" | "computed" | "own";
}
