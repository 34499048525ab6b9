// The list of changes, in the panel of a whole span and in that of a group.
import type { VNode } from "preact";
import type { Cause, Differences, Subject } from "../wire.ts";
import { Badge, spellCount } from "./marks.tsx";
import { Lines, Section } from "./parts.tsx";
import { showing, type Go } from "./view.ts";

interface ChangesProps {
  readonly list: Differences;
  readonly subject: Subject | undefined;
  readonly go: Go;
}

export function Changes({ list: { differences, omitted }, subject, go }: ChangesProps): VNode {
  return (
    <Section title="Changes">
      {differences.length === 0 && <p class="faint">No resource differs.</p>}
      {differences.map(({ address, mark, cause, lines }) => (
        <article key={address} class="difference">
          <button onClick={() => go({ select: address, tab: undefined })}>
            <span class="name">{address}</span>
            <Badge mark={mark} subject={subject} />
          </button>
          <Why cause={cause} go={go} />
          <Lines lines={lines} />
        </article>
      ))}
      {omitted > 0 && (
        <p class="faint">And {spellCount(omitted)} more. Search, or select one in the graph.</p>
      )}
    </Section>
  );
}

export function Why({ cause: { origin, reasons }, go }: { readonly cause: Cause; readonly go: Go }): VNode {
  return (
    <div class="why">
      {origin && origin.kind !== "other" && (
        <p class="origin" data-origin={origin.kind}>
          {origin.text}
        </p>
      )}
      {origin?.needsRedo && (
        <p>
          A run with no prompt holds it back, unless <code>--redo</code> names it.
        </p>
      )}
      {origin?.undone && (
        <button class="link" onClick={() => go(showing(origin.undone))}>
          Show what it undoes
        </button>
      )}
      {reasons.map((reason) => (
        <p>{reason}</p>
      ))}
    </div>
  );
}
