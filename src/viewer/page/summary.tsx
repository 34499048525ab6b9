import type { VNode } from "preact";
import { useRef, useState } from "preact/hooks";
import { formatDuration } from "../../model/duration.ts";
import type { Run, Summary } from "../wire.ts";
import { useAnswer } from "./ask.ts";
import { Badge, spellCount } from "./marks.tsx";
import { Facts, Lines, Problem, Section, shortId, Time } from "./parts.tsx";
import { showing, type Go, type View } from "./view.ts";

interface SummaryProps {
  readonly view: View;
  readonly version: string;
  readonly savedPlan: string | undefined;
  readonly go: Go;
}

/** The panel while no resource is selected. */
export function SummaryPanel({ view: { at, from, plan }, version, savedPlan, go }: SummaryProps): VNode {
  const { answer, failure, waiting } = useAnswer("summary", { at, from, plan, version });
  return (
    <aside aria-label="Summary" aria-busy={waiting}>
      {failure && <Problem failure={failure} />}
      {answer && <Heading summary={answer} savedPlan={savedPlan} go={go} />}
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
  if (!run) {
    return (
      <header>
        <h2>{subject === "plan" ? "Saved plan" : "No changes yet"}</h2>
        {subject === "plan" && <p class="code faint">{savedPlan}</p>}
      </header>
    );
  }
  const elapsed = Date.parse(run.finished ?? run.started) - Date.parse(run.started);
  const took = elapsed >= 1000 && `, for ${formatDuration(elapsed)}`;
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
      {run.reason && <p class="reason">{run.reason}</p>}
      <Facts
        facts={[
          ["When", [<Time time={run.started} />, took]],
          ["Who", run.who],
          ["Command", <code>{run.command}</code>],
          ["Commit", run.gitRevision && <code>{run.gitRevision.slice(0, 12)}</code>],
          ["Id", <code>{run.id}</code>],
          ["Tags", run.tags.join(", ")],
          ["Outcome", run.summary],
        ]}
      />
    </header>
  );
}

function Body({ summary, go }: { readonly summary: Summary; readonly go: Go }): VNode {
  const { subject, notes, rollback, differences, omitted, outputs } = summary;
  return (
    <>
      <Lines lines={notes} prose />
      {rollback && (
        <Section title={subject === "range" ? "Return to the earlier point" : "Return to this point"}>
          {"command" in rollback ? (
            <Command key={rollback.command} text={rollback.command} />
          ) : (
            <p class="faint">{rollback.obstacle}</p>
          )}
          {"to" in rollback && rollback.to !== (subject === "range" ? summary.earlier : summary.run)?.id && (
            <p class="faint">That is the last complete apply before this point.</p>
          )}
        </Section>
      )}
      <Section title="Changes">
        {differences.length === 0 && <p class="faint">No resource differs.</p>}
        {differences.map(({ address, mark, lines }) => (
          <article key={address} class="difference">
            <button onClick={() => go({ select: address, tab: undefined })}>
              <span class="name">{address}</span>
              <Badge mark={mark} subject={subject} />
            </button>
            <Lines lines={lines} />
          </article>
        ))}
        {omitted > 0 && (
          <p class="faint">And {spellCount(omitted)} more. Search, or select one in the graph.</p>
        )}
      </Section>
      {outputs.length > 0 && (
        <Section title="Outputs">
          <Lines lines={outputs} />
        </Section>
      )}
    </>
  );
}

function Command({ text }: { readonly text: string }): VNode {
  const code = useRef<HTMLElement>(null);
  const [label, setLabel] = useState("Copy");
  const copy = (): void => {
    navigator.clipboard.writeText(text).then(
      () => setLabel("Copied"),
      () => {
        if (code.current) getSelection()?.selectAllChildren(code.current);
        setLabel("Selected");
      },
    );
  };
  return (
    <div class="command">
      <code ref={code}>{text}</code>
      <button onClick={copy}>{label}</button>
    </div>
  );
}
