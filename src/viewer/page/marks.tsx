import type { VNode } from "preact";
import type { Mark, Subject, Tally } from "../wire.ts";

interface Look {
  /** Says the same as the colour, for those who cannot tell colours apart. */
  readonly glyph: string;
  readonly run: string;
  readonly range?: string;
  readonly plan?: string;
}

const LOOKS: Readonly<Record<Mark, Look>> = {
  created: { glyph: "+", run: "created", range: "added", plan: "to create" },
  imported: { glyph: "↓", run: "imported", plan: "to import" },
  changed: { glyph: "~", run: "changed", plan: "to change" },
  replaced: { glyph: "±", run: "replaced", plan: "to replace" },
  moved: { glyph: "→", run: "moved", plan: "to move" },
  read: { glyph: "≤", run: "read", plan: "to read" },
  drifted: { glyph: "≠", run: "drifted" },
  gone: { glyph: "∅", run: "gone" },
  destroyed: { glyph: "−", run: "destroyed", range: "removed", plan: "to destroy" },
  forgotten: { glyph: "/", run: "forgotten" },
  failed: { glyph: "!", run: "failed" },
  doubtful: { glyph: "?", run: "in doubt" },
  working: { glyph: "»", run: "in progress" },
  waiting: { glyph: "…", run: "waiting" },
};

export function wordFor(mark: Mark, subject: Subject = "run"): string {
  return LOOKS[mark][subject] ?? LOOKS[mark].run;
}

/** In a fixed order. */
export function countsOf(tally: Tally): [Mark, number][] {
  return (Object.keys(LOOKS) as Mark[]).flatMap((mark) => (tally[mark] ? [[mark, tally[mark]]] : []));
}

export function spellCount(count: number): string {
  return count.toLocaleString("en");
}

export function spellTally(tally: Tally, subject?: Subject): string {
  return countsOf(tally)
    .map(([mark, count]) => `${spellCount(count)} ${wordFor(mark, subject)}`)
    .join(", ");
}

export function Glyph({ mark }: { readonly mark: Mark }): VNode {
  return (
    <span class="glyph" data-mark={mark} aria-hidden="true">
      {LOOKS[mark].glyph}
    </span>
  );
}

export function Badge({ mark, subject }: { readonly mark: Mark; readonly subject?: Subject }): VNode {
  return (
    <span class="badge" data-mark={mark}>
      <Glyph mark={mark} />
      {wordFor(mark, subject)}
    </span>
  );
}

export function Counts({ tally }: { readonly tally: Tally }): VNode {
  return (
    <span class="counts">
      {countsOf(tally).map(([mark, count]) => (
        <span key={mark} data-mark={mark}>
          {LOOKS[mark].glyph}
          {spellCount(count)}
        </span>
      ))}
    </span>
  );
}
