import type { Document } from "../model/json.ts";
import { counted } from "../model/text.ts";
import type { StateMachine } from "../state/history.ts";
import { dotString } from "./graph.ts";
import { columns, inert, toned, type Line } from "./text.ts";

/** States and the labelled arrows between them. */
export interface Diagram {
  readonly states: readonly { readonly id: string; readonly note: string; readonly current: boolean }[];
  readonly arrows: readonly { readonly from: string; readonly to: string; readonly label: string }[];
}

export function historyDiagram({ states, transitions }: StateMachine): Diagram {
  return {
    states: states.map(({ fingerprint, resources, visits, current }) => ({
      id: fingerprint,
      note: `${counted(resources, "resource")}, ${counted(visits, "visit")}`,
      current,
    })),
    arrows: transitions.map(({ from, to, kind, txn, inputs }) => ({
      from,
      to,
      label: `${kind} ${txn}${inputs.length > 0 ? ` (${inputs.join(", ")})` : ""}`,
    })),
  };
}

export function machineDocument({ states, transitions }: StateMachine): Document {
  return {
    states: states.map(({ fingerprint, resources, visits, current }) => ({
      fingerprint,
      resources,
      visits,
      current,
    })),
    transitions: transitions.map(({ from, to, txn, kind, inputs, addresses }) => ({
      from,
      to,
      txn,
      kind,
      inputs,
      addrs: addresses,
    })),
  };
}

export function diagramLines({ states, arrows }: Diagram): Line[] {
  const indented = (rows: string[][]): string[] => columns(rows).map((line) => `  ${line}`);
  return [
    [toned("strong", `${counted(states.length, "state")}:`)],
    ...indented(
      states.map(({ id, note, current }) => [id, note, current ? "(current)" : ""].filter(Boolean)),
    ),
    "",
    [toned("strong", counted(arrows.length, "transition") + (arrows.length > 0 ? ":" : "."))],
    ...indented(arrows.map(({ from, to, label }) => [`${from} -> ${to}`, label])),
  ];
}

export function diagramDot({ states, arrows }: Diagram): string[] {
  return [
    "digraph pravo {",
    ...states.map(
      ({ id, note, current }) =>
        `  ${dotString(id)} [label=${dotString(`${id}\n${note}`.trim())}${current ? ", peripheries=2" : ""}];`,
    ),
    ...arrows.map(
      ({ from, to, label }) => `  ${dotString(from)} -> ${dotString(to)} [label=${dotString(label)}];`,
    ),
    "}",
  ];
}

export function diagramMermaid({ states, arrows }: Diagram): string[] {
  const names = new Map(states.map(({ id }, index) => [id, `s${index}`]));
  return [
    "stateDiagram-v2",
    ...states.map(
      ({ id, current }) => `  state "${mermaidText(id)}${current ? " (current)" : ""}" as ${names.get(id)}`,
    ),
    "  [*] --> s0",
    ...arrows.map(
      ({ from, to, label }) => `  ${names.get(from)} --> ${names.get(to)}: ${mermaidText(label)}`,
    ),
  ];
}

/** All that Mermaid or HTML could read as syntax becomes an entity. */
function mermaidText(text: string): string {
  return inert(text).replace(/[^\p{L}\p{N} .,()=/_-]/gu, (character) => `#${character.codePointAt(0)};`);
}
