// Small pieces that several parts of the page use.
import type { ComponentChildren, CSSProperties, VNode } from "preact";
import type { Line } from "../../render/text.ts";
import type { Failure } from "../wire.ts";

const DEEPEST_HANG = 24;

const TIME = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "medium" });

export function Time({ time }: { readonly time: string }): VNode {
  return (
    <time dateTime={time} title={time}>
      {TIME.format(new Date(time))}
    </time>
  );
}

/** The end of a transaction's id, which commands accept for the whole. */
export function shortId(id: string): string {
  return id.slice(-6);
}

/** What the terminal would print. */
export function Lines({
  lines,
  prose,
}: {
  readonly lines: readonly Line[];
  readonly prose?: boolean;
}): VNode | null {
  if (lines.length === 0) return null;
  return (
    <div class={prose ? "lines prose" : "lines"}>
      {lines.map((line) => (
        <div style={prose ? undefined : hanging(line)}>
          {[line]
            .flat()
            .map((part) => (typeof part === "string" ? part : <span class={part.tone}>{part.text}</span>))}
        </div>
      ))}
    </div>
  );
}

/** What wraps stays to the right of where its line's words begin. */
function hanging(line: Line): CSSProperties {
  const text = [line]
    .flat()
    .reduce<string>((all, part) => all + (typeof part === "string" ? part : part.text), "");
  const depth = Math.min(DEEPEST_HANG, text.replaceAll("\t", "  ").search(/[^ +~/<=-]|$/) + 2);
  return { paddingLeft: `${depth}ch`, textIndent: `-${depth}ch` };
}

export function Section({
  title,
  children,
}: {
  readonly title: string;
  readonly children: ComponentChildren;
}): VNode {
  return (
    <section aria-label={title}>
      <h3>{title}</h3>
      {children}
    </section>
  );
}

/** Those without a value are left out. */
export function Facts({
  facts,
}: {
  readonly facts: readonly (readonly [string, ComponentChildren])[];
}): VNode {
  return (
    <dl class="facts">
      {facts.flatMap(([name, value]) => (value ? [<dt>{name}</dt>, <dd>{value}</dd>] : []))}
    </dl>
  );
}

export function Problem({ failure }: { readonly failure: Failure }): VNode {
  return (
    <div class="problem" role="alert">
      <strong>{failure.message}</strong>
      {failure.hint && <p>{failure.hint}</p>}
    </div>
  );
}
