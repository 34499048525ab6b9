import { render, type VNode } from "preact";
import { useMemo, useState } from "preact/hooks";
import type { Detail, Failure, Scene, Timeline } from "../wire.ts";
import { useAnswer, useTimeline, type Asked } from "./ask.ts";
import { DetailPanel } from "./detail.tsx";
import { Graph } from "./graph.tsx";
import { useKeys } from "./keys.ts";
import { MachineTab } from "./machine.tsx";
import { countsOf, Glyph, spellCount, wordFor } from "./marks.tsx";
import { Problem } from "./parts.tsx";
import { matching, Search } from "./search.tsx";
import { SummaryPanel } from "./summary.tsx";
import { TimelineBar, trackOf } from "./timeline.tsx";
import { TopBar } from "./top-bar.tsx";
import { treeOf, type Tree } from "./tree.ts";
import { useView, type Go, type View } from "./view.ts";

function Page(): VNode {
  const [limit, setLimit] = useState<number>();
  const { answer, failure } = useTimeline(limit);
  if (!answer) return failure ? <Problem failure={failure} /> : <p class="empty">Reading the log…</p>;
  const onEarlier = (): void => setLimit(2 * answer.runs.length);
  return <Estate timeline={answer} failure={failure} onEarlier={onEarlier} />;
}

interface EstateProps {
  readonly timeline: Timeline;
  readonly failure: Failure | undefined;
  readonly onEarlier: () => void;
}

function Estate({ timeline, failure, onEarlier }: EstateProps): VNode {
  const [view, go] = useView();
  const { at, from, plan, tab, select, search } = view;
  const { version, savedPlan } = timeline;
  const asked = useAnswer("scene", { at, from, plan, version });
  const scene = asked.answer;
  const lookup = useAnswer(
    "detail",
    select === undefined ? undefined : { address: select, at, from, plan, version },
  );
  const detail: Asked<Detail> = lookup.query?.address === select ? lookup : { waiting: true };
  const selection = detail.answer?.address ?? select;
  const tree = useMemo(() => scene && treeOf(scene), [scene]);
  const matches = useMemo(() => tree && matching(tree, search), [tree, search]);
  const track = trackOf(timeline, view, scene);
  const run = track.stops[track.at]?.id;
  const hasEarlier = view.quiet ? timeline.isAbridged : timeline.hasEarlier;
  const problem = failure ?? asked.failure;
  useKeys({ Escape: () => go({ [search ? "search" : select ? "select" : "from"]: undefined }) });

  const isMachine = tab === "states" || tab === "workflow";
  return (
    <>
      <TopBar timeline={timeline} view={view} go={go}>
        <Search search={search} matches={matches} go={go} />
      </TopBar>
      <main aria-busy={asked.waiting}>
        {isMachine && <MachineTab key={tab} name={tab} version={version} run={run} go={go} />}
        {!isMachine && scene && tree && (
          <>
            <Graph
              tree={tree}
              subject={scene.subject}
              matches={matches}
              selection={selection}
              view={view}
              go={go}
            />
            <Legend tree={tree} scene={scene} view={view} go={go} />
            {tree.resources.size === 0 && <p class="empty">There are no resources at this point.</p>}
          </>
        )}
        {problem && <Problem failure={problem} />}
      </main>
      {select === undefined ? (
        <SummaryPanel view={view} version={version} savedPlan={savedPlan} go={go} />
      ) : (
        <DetailPanel
          key={select}
          asked={select}
          lookup={detail}
          tree={tree}
          subject={scene?.subject}
          run={run}
          go={go}
        />
      )}
      <TimelineBar track={track} view={view} go={go} onEarlier={hasEarlier ? onEarlier : undefined} />
    </>
  );
}

interface LegendProps {
  readonly tree: Tree;
  readonly scene: Scene;
  readonly view: View;
  readonly go: Go;
}

/** Each entry also picks out its resources. */
function Legend({ tree: { top }, scene: { subject, size }, view, go }: LegendProps): VNode {
  return (
    <div class="legend" role="group" aria-label="Legend">
      <span class="total">{size === 1 ? "1 resource" : `${spellCount(size)} resources`}</span>
      {countsOf(top.tally).map(([mark, count]) => {
        const isChosen = view.search === `is:${mark}`;
        return (
          <button
            key={mark}
            aria-pressed={isChosen}
            onClick={() => go({ search: isChosen ? undefined : `is:${mark}` })}
          >
            <Glyph mark={mark} />
            {spellCount(count)} {wordFor(mark, subject)}
          </button>
        );
      })}
    </div>
  );
}

render(<Page />, document.body);
