// What a node, a provider or an output says, as of the values supplied so far.
import type { Cursor, Problem, Shape } from "../../cue/host.ts";
import type { Edge } from "../../model/node.ts";
import { formatPath, type MarkedValue, type Path } from "../../model/path.ts";
import { secretNamesOf, type Block } from "../../model/schema.ts";
import { dynamicType } from "../../model/type.ts";
import { isObject, type ObjectValue } from "../../model/value.ts";
import { fieldsOf } from "../datum.ts";
import type { Declaration } from "../graph/declarations.ts";
import { Reads, type Groups } from "../graph/edges.ts";
import { addressAt, isInside } from "../marks.ts";
import type { Mistakes } from "../mistakes.ts";
import type { Configuration, NodeConfiguration } from "../specification.ts";
import { Reading, refuseNested, type ReadingContext } from "./attributes.ts";
import { Meta, type MetaContext } from "./meta.ts";
import { isSchemaAlone, notConcrete, refuseUndeclared } from "./openness.ts";

export interface BodyContext extends Pick<ReadingContext, "secretParts">, Pick<MetaContext, "isSupplied"> {
  readonly groups: Groups;
  readonly checksEphemerals: boolean;
  /** A better account than CUE's of a failure to read from a node, if there is one. */
  readonly explain: (cursor: Cursor, mistakes: Mistakes) => boolean;
}

/** Each method gives undefined, or something of no use, once it has added a mistake. */
export class Body {
  readonly #cursor: Cursor;
  readonly #context: BodyContext;
  readonly #mistakes: Mistakes;
  readonly #shape: Shape;
  readonly #field: (label: string) => Cursor | undefined;
  readonly #reads: Reads;
  readonly #reading: Reading;

  constructor(cursor: Cursor, context: BodyContext, mistakes: Mistakes) {
    this.#cursor = cursor;
    this.#shape = cursor.shape();
    this.#field = fieldsOf(cursor, this.#shape);
    this.#context = context;
    this.#mistakes = mistakes;
    this.#reads = new Reads(context.groups, cursor);
    this.#reading = new Reading(cursor, {
      reads: this.#reads,
      mistakes,
      secretParts: context.secretParts,
      explain: (place) => context.explain(place, mistakes),
    });
  }

  ofNode(declaration: Declaration, block: Block): NodeConfiguration | undefined {
    const { mode, provider } = declaration.node;
    if (!this.#evaluates(block)) return undefined;
    const zone = { secret: false, takesEphemeral: mode === "ephemeral" };
    const value = this.#reading.block(this.#cursor, block, [], zone, this.#field);
    declaration.constraints = this.#reading.constraints;
    const { groups, isSupplied } = this.#context;
    const meta = new Meta(this.#cursor, {
      field: this.#field,
      reads: this.#reads,
      groups,
      mistakes: this.#mistakes,
      isSupplied,
    });
    meta.dependsOn();
    const [lifecycle, importId] = [meta.lifecycle(block), meta.importId()];
    const written = provider && mode !== "call" ? value : withoutNulls(value);
    const configuration = this.#configuration(
      mode === "call" ? new Map([["args", written.get("args") ?? []]]) : written,
    );
    // The key to another state says nothing of what is read with it.
    const sensitive = mode === "remote_outputs" ? [] : configuration.sensitive;
    const { ephemeral, secretParts, edges, warnings } = configuration;
    const places = this.#reads.places();
    declaration.isInClear = mode !== "ephemeral" && this.#isInClear(value, block);
    return {
      value: configuration.value,
      sensitive,
      ephemeral,
      secretParts,
      edges,
      warnings,
      lifecycle,
      importId,
      knownSecrets: mode === "data" ? this.#context.secretParts.knownTo(places) : undefined,
      isUpstreamDigest: this.#context.secretParts.digestTestOf(places),
    };
  }

  ofProvider(block: Block): Configuration | undefined {
    if (!this.#evaluates(block)) return undefined;
    const value = this.#reading.block(this.#cursor, block, [], {
      secret: false,
      takesEphemeral: true,
      setting: "written",
    });
    this.#refuseNestedNodes();
    return this.#configuration(value);
  }

  ofOutput(): (MarkedValue & { readonly edges: readonly Edge[] }) | undefined {
    if (!this.#evaluates(undefined)) return undefined;
    const flag = this.#cursor.child("sensitive");
    // In doubt, it is sensitive.
    const secret =
      flag !== undefined && this.#reading.value(flag, dynamicType, ["sensitive"], PLAIN) !== false;
    const cursor = this.#cursor.child("value");
    if (!cursor || isSchemaAlone(cursor)) {
      this.#mistakes.refuse(
        `${addressAt(this.#cursor)}.value is required`,
        this.#cursor,
        "Give the output a value.",
      );
      return undefined;
    }
    const value = this.#reading.value(cursor, dynamicType, ["value"], { secret, takesEphemeral: false });
    this.#refuseNestedNodes();
    const { edges, sensitive } = this.#configuration(new Map());
    const within = sensitive.filter(([field]) => field === "value").map((path) => path.slice(1));
    return { value, sensitive: secret ? [[]] : within, edges };
  }

  /** Whether the body as a whole is free of conflicts. */
  #evaluates(block: Block | undefined): boolean {
    const cursor = this.#cursor;
    const before = this.#mistakes.count;
    // Lists of references are followed, and never evaluated in depth.
    const field = this.#field;
    const references = [field("$depends_on"), field("$lifecycle")?.child("replace_triggered_by")];
    const skip = (member: Cursor): boolean => references.includes(member) || isSchemaAlone(member);
    const problems = cursor.validate({ concrete: false, skip });
    if (problems.length > 0)
      this.#mistakes.addProblems(problems, (problem) => this.#isInSecret(problem, block));
    else {
      const shape = this.#shape;
      this.#reads.addMarks(shape.marks);
      if (shape.kind === "error") this.#mistakes.addProblems(shape.problems);
      else if (shape.kind === "open") notConcrete(cursor, shape, this.#mistakes);
    }
    return this.#mistakes.count === before;
  }

  #isInClear(value: ObjectValue, block: Block): boolean {
    const { sensitive, ephemeral } = this.#reading;
    const shape = this.#shape;
    if (sensitive.length + ephemeral.length > 0 || shape.kind !== "struct" || shape.unfinished) return false;
    for (const name of secretNamesOf(block)) if (value.get(name) !== null) return false;
    return this.#field("$import") === undefined;
  }

  #isInSecret({ path }: Problem, block: Block | undefined): boolean {
    if (block) return path.split(".").some((step) => secretNamesOf(block).has(step));
    const flag = this.#cursor.child("sensitive")?.shape();
    return flag?.kind === "bool" && flag.value;
  }

  #refuseNestedNodes(): void {
    for (const { cursor } of this.#reads.places()) {
      if (isInside(cursor, this.#cursor)) refuseNested(cursor, this.#cursor, this.#mistakes);
    }
  }

  #configuration(value: ObjectValue): Configuration {
    const { sensitive, ephemeral, secretParts, misplaced, literals } = this.#reading;
    const name = (path: Path | string): string =>
      `${addressAt(this.#cursor)}.${typeof path === "string" ? path : formatPath(path)}`;
    for (const path of this.#context.checksEphemerals ? misplaced : []) {
      this.#mistakes.add({
        kind: "failure",
        message: `${name(path)}: an ephemeral value cannot be used here, since it would be recorded`,
        at: this.#cursor.child(path[0] ?? ""),
        hint: "Ephemeral values may reach only provider configuration, write-only attributes and other ephemerals.",
      });
    }
    if (this.#reads.undeclared) refuseUndeclared(this.#cursor, this.#reads.undeclared, this.#mistakes);
    const warnings = [...literals].map(
      (path) =>
        `${name(path)} is sensitive but written as a literal, and sources are recorded with each apply; use a tag, pravo.#Env or pravo.#SecretEnv`,
    );
    return { value, sensitive, ephemeral, secretParts, edges: this.#reads.edges(), warnings };
  }
}

const PLAIN = { secret: false, takesEphemeral: false };

function withoutNulls(value: ObjectValue): ObjectValue {
  const present = [...value].filter(([, member]) => member !== null);
  return new Map(present.map(([name, member]) => [name, isObject(member) ? withoutNulls(member) : member]));
}
