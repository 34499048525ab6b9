import type { ComponentChildren, VNode } from "preact";
import { useLayoutEffect } from "preact/hooks";
import { SAVED, type Timeline } from "../wire.ts";
import { useKeys } from "./keys.ts";
import { Facts } from "./parts.tsx";
import type { Go, View } from "./view.ts";

interface TopBarProps {
  readonly timeline: Timeline;
  readonly view: View;
  readonly go: Go;
  readonly children: ComponentChildren;
}

const KEYS = [
  ["← →", "Move along the timeline"],
  ["Home End", "The first transaction, the present"],
  ["c", "Compare two points; Shift and a click does too"],
  ["Shift ← →", "Move the point to compare with"],
  ["/", "Search; is:drifted finds by mark"],
  ["j k", "The next and the previous card"],
  ["Enter", "Select a resource, open or shut a group"],
  ["Esc", "Clear the search, the selection, the comparison"],
  ["+ - f", "Zoom in, zoom out, fit"],
  ["t", "Light or dark"],
] as const;

export function TopBar({ timeline: { title, savedPlan }, view, go, children }: TopBarProps): VNode {
  useLayoutEffect(() => {
    document.title = `${title} · pravo`;
    document.documentElement.dataset.theme = view.theme ?? "";
  }, [title, view.theme]);
  const switchTheme = (): void => {
    const isDark = view.theme ? view.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
    go({ theme: isDark ? "light" : "dark" }, "replace");
  };
  useKeys({ t: switchTheme, "?": () => document.getElementById("keys")?.showPopover() });

  const current = view.tab ?? (view.plan === SAVED ? "plan" : "graph");
  const tab = (name: string, label: string, change: Partial<View>): VNode => (
    <button
      aria-pressed={current === name}
      onClick={() => go({ tab: undefined, plan: undefined, ...change })}
    >
      {label}
    </button>
  );
  return (
    <header class="top">
      <h1>
        <img src="icon.svg" alt="" />
        pravo <span>{title}</span>
      </h1>
      <nav class="tabs">
        {tab("graph", "Graph", {})}
        {savedPlan !== undefined &&
          tab("plan", "Saved plan", { plan: SAVED, at: undefined, from: undefined })}
        {tab("states", "States", { tab: "states" })}
        {tab("workflow", "Workflow", { tab: "workflow" })}
      </nav>
      {children}
      <div class="buttons">
        <button aria-label="Light or dark" title="Light or dark" onClick={switchTheme}>
          ◐
        </button>
        <button aria-label="Keys" title="Keys" popovertarget="keys">
          ?
        </button>
      </div>
      <div id="keys" popover="auto">
        <h2>Keys</h2>
        <Facts facts={KEYS} />
      </div>
    </header>
  );
}
