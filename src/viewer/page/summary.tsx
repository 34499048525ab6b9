import type { VNode } from "preact";
import { useRef, useState } from "preact/hooks";
import { formatDuration } from "../../model/duration.ts";
import { SAVED, type Run, type Summary, type WayBack } from "../wire.ts";
import { useAnswer } from "./ask.ts";
import { Changes } from "./changes.tsx";
import { Facts, Lines, Problem, Section, shortId, Time } from "./parts.tsx";
import { showing, type Go, type View } from "./view.ts";

interface SummaryProps {
  readonly view: View;
  readonly version: string;
  readonly savedPlan: string | undefined;
  readonly go: Go;
}

const WAITING = "It has shown its plan, and waits for approval or for another run.";

/** The panel while no resource is selected. */
export function SummaryPanel({ view: { at, from, plan }, version, savedPlan, go }: SummaryProps): VNode {
  const { answer, failure, waiting } = useAnswer("summary", { at, from, plan, version });
  return (
    <aside aria-label="Summary" aria-busy={waiting}>
      {failure && <Problem failure={failure} />}
      {answer && <Heading summary={answer} savedPlan={plan === SAVED ? savedPlan : undefined} go={go} />}
      {answer && <Body summary={answer} go={go} />}
    </aside>
  );
}

function Heading({
  summary,
  savedPlan,
  go,
}: { readonly summary: Summary } & Pick<SummaryProps, "savedPlan" | "go">): VNode {
  const { subject, run, earlier } = summary;
  if (subject === "range") {
    const end = (each: Run | undefined): VNode | string =>
      each ? (
        <>
          <button class="link code" onClick={() => go(showing(each.id))}>
            {shortId(each.id)}
          </button>{" "}
          {each.kind}, <Time time={each.started} />
        </>
      ) : (
        "an earlier point"
      );
    return (
      <header>
        <h2>Comparison</h2>
        <Facts
          facts={[
            ["From", end(earlier)],
            ["To", end(run)],
          ]}
        />
      </header>
    );
  }
  if (subject === "plan" && savedPlan !== undefined) {
    return (
      <header>
        <h2>Saved plan</h2>
        <p class="code faint">{savedPlan}</p>
        {run && <RunFacts run={run} />}
      </header>
    );
  }
  if (!run) {
    return (
      <header>
        <h2>No changes yet</h2>
      </header>
    );
  }
  const mayHavePlan = subject === "run" && run.kind !== "edit" && run.kind !== "import";
  return (
    <header>
      <h2>
        <span class="kind">{subject === "plan" ? `Plan of ${shortId(run.id)}` : run.kind}</span>
        <span class="status" data-status={run.status}>
          {run.status}
        </span>
        {mayHavePlan && (
          <button class="link" onClick={() => go({ at: run.id, plan: run.id })}>
            Show its plan
          </button>
        )}
        {subject === "plan" && (
          <button class="link" onClick={() => go(showing(run.id))}>
            Show what happened
          </button>
        )}
      </h2>
      <RunFacts run={run} />
    </header>
  );
}

function RunFacts({ run }: { readonly run: Run }): VNode {
  const elapsed = Date.parse(run.finished ?? run.started) - Date.parse(run.started);
  const took = elapsed >= 1000 && `, for ${formatDuration(elapsed)}`;
  return (
    <>
      {run.reason && <p class="reason">{run.reason}</p>}
      <Facts
        facts={[
          ["When", [<Time time={run.started} />, took]],
          ["Who", run.who],
          ["Command", <code>{run.command}</code>],
          ["Commit", run.commit && <code>{run.commit}</code>],
          ["Id", <code>{run.id}</code>],
          ["Tags", run.tags.join(", ")],
          ["Outcome", run.status === "waiting" ? WAITING : run.summary],
        ]}
      />
    </>
  );
}

function Body({ summary, go }: { readonly summary: Summary; readonly go: Go }): VNode {
  const { subject, notes, rollback, revert, outputs } = summary;
  const back = subject === "range" ? "Return to the earlier point" : "Return to this point";
  return (
    <>
      <Lines lines={notes} prose />
      {rollback && <Command key={rollback.command} title={back} way={rollback} />}
      {revert && <Command key={revert.command} title="Undo only this transaction" way={revert} />}
      <Changes list={summary} subject={subject} go={go} />
      {outputs.length > 0 && (
        <Section title="Outputs">
          <Lines lines={outputs} />
        </Section>
      )}
    </>
  );
}

function Command({
  title,
  way: { command, note },
}: {
  readonly title: string;
  readonly way: WayBack;
}): VNode {
  const code = useRef<HTMLElement>(null);
  const [label, setLabel] = useState("Copy");
  const copy = (): void => {
    navigator.clipboard.writeText(command).then(
      () => setLabel("Copied"),
      () => {
        if (code.current) getSelection()?.selectAllChildren(code.current);
        setLabel("Selected");
      },
    );
  };
  return (
    <Section title={title}>
      <div class="command">
        <code ref={code}>{command}</code>
        <button onClick={copy}>{label}</button>
      </div>
      {note && <p class="faint">{note}</p>}
    </Section>
  );
}
