import { useEffect, useState } from "preact/hooks";
import { formatPath, parsePath } from "../../model/path.ts";
import { inert } from "../../render/text.ts";
import type { Moment } from "../wire.ts";

/** All that the user has chosen. It lives in the address's fragment, so a link brings it back. */
export interface View extends Moment {
  readonly tab?: string;
  readonly select?: string;
  readonly search?: string;
  readonly theme?: string;
  /** Present if the timeline shows the runs that changed nothing. */
  readonly quiet?: string;
  /** Groups, where the user differs from the page's own choice. */
  readonly open: readonly string[];
  readonly shut: readonly string[];
}

/** A change that is one of a stream, as in dragging or typing, leaves no step for the Back button. */
export type Go = (change: Partial<View>, how?: "replace") => void;

const SINGLE = ["tab", "at", "from", "plan", "select", "search", "quiet", "theme"] as const;

function readView(): View {
  const fields = new URLSearchParams(location.hash.slice(1));
  const given = SINGLE.flatMap((name) => (fields.get(name) ? [[name, fields.get(name)] as const] : []));
  const path = parsePath(fields.get("select") ?? "");
  return {
    ...Object.fromEntries(given),
    select: path && inert(formatPath(path)),
    open: fields.getAll("open"),
    shut: fields.getAll("shut"),
  };
}

function fragmentOf(view: View): string {
  const fields = new URLSearchParams();
  for (const name of [...SINGLE, "open", "shut"] as const)
    for (const value of [view[name] ?? []].flat()) if (value) fields.append(name, value);
  return `#${fields.toString()}`;
}

export function useView(): [View, Go] {
  const [view, setView] = useState(readView);
  useEffect(() => {
    const follow = (): void => setView(readView());
    addEventListener("hashchange", follow);
    return () => removeEventListener("hashchange", follow);
  }, []);
  const go: Go = (change, how) => {
    const current = readView();
    const fragment = fragmentOf({ ...current, ...change });
    if (fragment === fragmentOf(current)) return;
    history[how === "replace" ? "replaceState" : "pushState"](null, "", fragment);
    setView(readView());
  };
  return [view, go];
}

/** The change of view that shows one transaction. */
export function showing(run: string | undefined): Partial<View> {
  return { at: run, from: undefined, plan: undefined };
}
