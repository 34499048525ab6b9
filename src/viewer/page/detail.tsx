import type { VNode } from "preact";
import { remembered } from "../../model/memo.ts";
import type { Detail, Origin, Subject } from "../wire.ts";
import type { Asked } from "./ask.ts";
import { Changes, Why } from "./changes.tsx";
import { Badge, Glyph, spellCount, wordFor } from "./marks.tsx";
import { Facts, Lines, Problem, Section, shortId, Time } from "./parts.tsx";
import { itemAt, readersOf, type Item, type Tree } from "./tree.ts";
import { showing, type Go } from "./view.ts";

interface DetailProps {
  readonly asked: string;
  readonly lookup: Asked<Detail>;
  readonly tree: Tree | undefined;
  readonly subject: Subject | undefined;
  /** The transaction that the timeline stands at. */
  readonly run: string | undefined;
  readonly go: Go;
}

const MOST_NEIGHBOURS = 12;

/** The panel of one resource or group. */
export function DetailPanel({ asked, lookup, tree, subject, run, go }: DetailProps): VNode {
  const { answer, failure, waiting } = lookup;
  const address = answer?.address ?? asked;
  const item = tree && itemAt(tree, address);
  const [resource, group] = item?.kind === "group" ? [undefined, item] : [item, undefined];
  const neighbours = (items: readonly Item[] = []): VNode | undefined =>
    items.length > 0 ? <Neighbours items={items} go={go} /> : undefined;
  return (
    <aside aria-label={group ? "Group" : "Resource"} aria-busy={waiting}>
      <header>
        <h2>
          <span class="address">{address}</span>
          {resource?.mark && <Badge mark={resource.mark} subject={subject} />}
          <button class="close" aria-label="Close" onClick={() => go({ select: undefined })}>
            ×
          </button>
        </h2>
        {address !== asked && <p class="faint">That is the address of {asked} at this point.</p>}
        {tree && answer && !item && <p class="faint">It is not in state at this point.</p>}
        <Lines lines={answer?.notes ?? []} prose />
        <Facts
          facts={[
            ["Type", resource?.type && <code>{resource.type}</code>],
            ["Holds", neighbours(group?.resources)],
            ...(answer?.facts ?? []),
            ["Reads", neighbours(resource?.reads)],
            ["Read by", neighbours(tree && resource && readersOf(tree, resource))],
          ]}
        />
      </header>
      {failure && <Problem failure={failure} />}
      {answer?.members && <Changes list={answer.members} subject={subject} go={go} />}
      {answer && <Body detail={answer} run={run} go={go} />}
    </aside>
  );
}

function Neighbours({ items, go }: { readonly items: readonly Item[]; readonly go: Go }): VNode {
  return (
    <span class="neighbours">
      {items.slice(0, MOST_NEIGHBOURS).map(({ kind, id }) =>
        kind === "group" ? (
          <code>{id}</code>
        ) : (
          <button class="link code" onClick={() => go({ select: id })}>
            {id}
          </button>
        ),
      )}
      {items.length > MOST_NEIGHBOURS && <span>and {spellCount(items.length - MOST_NEIGHBOURS)} more</span>}
    </span>
  );
}

function Body({ detail, run, go }: { readonly detail: Detail } & Pick<DetailProps, "run" | "go">): VNode {
  const { address, cause, change, attributes, blame, revisions, hasEarlier } = detail;
  return (
    <>
      {change.length > 0 && (
        <Section title="Change">
          <Why cause={cause} go={go} />
          <Lines lines={change} />
        </Section>
      )}
      {attributes.length > 0 && (
        <Section title="Attributes">
          <Lines lines={attributes} />
        </Section>
      )}
      {revisions.length > 0 && (
        <Section title="Revisions">
          {revisions.map((each) => (
            <button
              class="revision"
              aria-current={each.run === run}
              onClick={() => go({ ...showing(each.run), select: each.address })}
            >
              <Glyph mark={each.mark} />
              <span>
                <strong>{wordFor(each.mark)}</strong> by {each.who}, <Time time={each.time} />
                {each.address !== address && <code class="note">{each.address}</code>}
                {each.reason && <span class="note">{each.reason}</span>}
              </span>
              <code>{each.revision > 0 && `r${each.revision}`}</code>
            </button>
          ))}
          {hasEarlier && <p class="faint">"pravo state log ADDR" lists the earlier ones.</p>}
        </Section>
      )}
      {blame.length > 0 && (
        <Section title="Blame">
          <Blame origins={blame} go={go} />
        </Section>
      )}
    </>
  );
}

/** The attributes under the change that last set them, the latest first. */
function Blame({ origins, go }: { readonly origins: readonly Origin[]; readonly go: Go }): VNode {
  const changes = new Map<string, { readonly origin: Origin; readonly attributes: Origin[] }>();
  for (const origin of origins.toSorted((a, b) => b.seq - a.seq))
    remembered(changes, origin.run + origin.cause, () => ({ origin, attributes: [] })).attributes.push(
      origin,
    );
  return (
    <>
      {[...changes.values()].map(({ origin: { run, cause, who, time, commit }, attributes }) => (
        <article class="difference">
          <button onClick={() => go(showing(run))}>
            <span>
              <strong>{cause}</strong> by {who}, <Time time={time} />
              {commit && <span class="note">commit {commit}</span>}
            </span>
            <code>{shortId(run)}</code>
          </button>
          <Lines lines={attributes.map(({ attribute, value }) => `${attribute}: ${value}`)} />
        </article>
      ))}
    </>
  );
}
