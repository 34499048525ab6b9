import type { VNode } from "preact";
import { useMemo } from "preact/hooks";
import { counted } from "../../model/text.ts";
import type { Machine } from "../wire.ts";
import { useAnswer } from "./ask.ts";
import { Arrows, Canvas, placed } from "./canvas.tsx";
import { curve, type Size } from "./geometry.ts";
import { Problem } from "./parts.tsx";
import { ranked } from "./ranked.ts";
import { showing, type Go } from "./view.ts";

interface MachineProps {
  readonly name: "states" | "workflow";
  readonly version: string;
  /** The transaction that the timeline stands at. */
  readonly run: string | undefined;
  readonly go: Go;
}

const STATE: Size = { width: 190, height: 46 };

const CAPTIONS = {
  states: "Each distinct content of the estate, and the transactions between. A return closes a cycle.",
  workflow: "Where the root stands, and the commands that move it on.",
};

export function MachineTab({ name, version, run, go }: MachineProps): VNode {
  const { answer, failure } = useAnswer(name, { version });
  if (failure) return <Problem failure={failure} />;
  if (!answer) return <p class="empty">Reading the log…</p>;
  return (
    <>
      <Diagram machine={answer} name={name} run={run} go={go} />
      <p class="legend caption">
        {CAPTIONS[name]}
        {answer.omitted > 0 &&
          ` "pravo state machine" also prints the ${counted(answer.omitted, "earlier one")}.`}
      </p>
    </>
  );
}

function labelSize(label: string): Size {
  return { width: Math.min(220, 24 + 6.5 * label.length), height: 22 };
}

function Diagram({
  machine,
  name,
  run,
  go,
}: { readonly machine: Machine } & Pick<MachineProps, "name" | "run" | "go">): VNode {
  const { states, arrows } = machine;
  const { rects, routes, ...size } = useMemo(() => {
    const position = (state: string): number => states.findIndex(({ id }) => id === state);
    const links = arrows.map(({ from, to, label }) => ({
      from: position(from),
      to: position(to),
      label: labelSize(label),
    }));
    return ranked(
      states.map(() => STATE),
      links,
      "y",
      name === "states" ? 40 : 76,
    );
  }, [machine, name]);
  const reached = arrows.find((arrow) => run !== undefined && arrow.run === run)?.to;
  const focus =
    rects[states.findIndex(({ id, current }) => (reached === undefined ? current : id === reached))];
  return (
    <Canvas size={size} focus={focus} isCloseUp={name === "states"}>
      <Arrows>
        {routes.map(({ points }, index) => (
          <path class={run && arrows[index]?.run === run ? "arrow lit" : "arrow"} d={curve(points, "y")} />
        ))}
      </Arrows>
      {states.map(({ id, note, current }, index) => (
        <div
          key={id}
          class="card state"
          aria-current={id === reached}
          style={rects[index] && placed(rects[index])}
        >
          <span class="name">{id}</span>
          {note && <span class="note">{note}</span>}
          {current && <span class="now">now</span>}
        </div>
      ))}
      {arrows.map((arrow, index) => {
        const { width, height } = labelSize(arrow.label);
        const { x, y } = routes[index]?.label ?? { x: 0, y: 0 };
        return (
          <button
            class="transition"
            title={arrow.label}
            disabled={arrow.run === undefined}
            aria-current={run !== undefined && arrow.run === run}
            style={placed({ x: x - width / 2, y: y - height / 2, width, height })}
            onClick={() => go(showing(arrow.run))}
          >
            {arrow.label}
          </button>
        );
      })}
    </Canvas>
  );
}
