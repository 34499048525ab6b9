// The walk: from the top through regular fields and list elements, stopping at each struct with a `$kind`.
import type { Cursor, Mark, Shape } from "../../cue/host.ts";
import { isSlotKind, KIND_FIELD, MODES } from "../kinds.ts";
import { addressAt, isInside, isRegular, isSecret, labelAt, provenanceOf, shownAddress } from "../marks.ts";
import type { Mistakes } from "../mistakes.ts";
import { notConcrete, refuseUndeclared } from "../configure/openness.ts";
import type { Growth } from "./growth.ts";
import { originalOf, refuseForgottenProviders } from "./providers.ts";

/** What one walk came upon, in field order. */
export interface Findings {
  readonly nodes: Cursor[];
  readonly outputs: Cursor[];
  readonly providers: Cursor[];
  readonly variables: Cursor[];
  readonly aliases: { readonly alias: Cursor; readonly original: Cursor }[];
  /** The structs and lists that hold a node, or may come to. */
  readonly groups: Cursor[];
  /** The groups with a `$from`. */
  readonly moved: Cursor[];
  readonly unexpanded: { readonly cursor: Cursor; readonly marks: ReadonlySet<Mark> }[];
  /** The marks of all that decided what is declared. */
  readonly deciders: ReadonlySet<Mark>[];
}

const NODE_FIELDS = ["$depends_on", "$lifecycle", "$import"];

export interface Terrain {
  readonly root: Cursor;
  readonly growth: Growth;
}

export function surveyFrom(start: Cursor, terrain: Terrain, mistakes: Mistakes): Findings {
  const walk = new Walk(terrain, mistakes);
  walk.visit(start);
  if (start === terrain.root) refuseForgottenProviders(walk.findings.providers, mistakes);
  return walk.findings;
}

class Walk {
  readonly findings: Findings = {
    nodes: [],
    outputs: [],
    providers: [],
    variables: [],
    aliases: [],
    groups: [],
    moved: [],
    unexpanded: [],
    deciders: [],
  };
  readonly #root: Cursor;
  readonly #growth: Growth;
  readonly #mistakes: Mistakes;

  constructor({ root, growth }: Terrain, mistakes: Mistakes) {
    this.#root = root;
    this.#growth = growth;
    this.#mistakes = mistakes;
  }

  visit(cursor: Cursor): void {
    // A mere reference declares nothing and adds nothing, however much it refers to.
    const referent = cursor.referent();
    if (referent && isRegular(referent, this.#root) && !isInside(cursor, referent)) return;
    const shape = cursor.shape();
    const before = this.#declared;
    if (shape.kind === "error") return this.#mistakes.addProblems(shape.problems);
    if (shape.kind === "open") return this.#open(cursor, shape);
    if (shape.kind === "unknown") this.#unknown(cursor, shape);
    else if (shape.kind === "struct" && shape.labels.includes(KIND_FIELD)) this.#kinded(cursor);
    else if (shape.kind === "struct" || shape.kind === "list") this.#container(cursor, shape);
    else return;

    const declares = this.#declared > before;
    if (declares && isSecret(cursor.labelMarks())) this.#secretAddress(cursor);
    if (shape.marks.size === 0) return;
    const { places, undeclared } = provenanceOf(shape.marks);
    // A condition that is false on a stated value may be true on the provider's.
    if ((places.length === 0 && !undeclared) || !(declares || this.#mayDeclare(cursor))) return;
    if (undeclared) refuseUndeclared(cursor, undeclared, this.#mistakes);
    else this.findings.deciders.push(shape.marks);
  }

  get #declared(): number {
    const { nodes, outputs, providers, unexpanded } = this.findings;
    return nodes.length + outputs.length + providers.length + unexpanded.length;
  }

  #mayDeclare(cursor: Cursor): boolean {
    return this.#growth.mayDeclare(cursor.conjuncts());
  }

  #kinded(cursor: Cursor): void {
    const { nodes, outputs, providers, variables, aliases } = this.findings;
    const kind = cursor.text(KIND_FIELD) ?? "";
    const isSlot = isSlotKind(kind);
    if (!isSlot && kind !== "provider" && kind !== "output") return this.#unknownKind(cursor, kind);
    const original = isSlot ? (cursor.slot() ?? cursor) : originalOf(cursor, this.#root);
    if (original !== cursor) aliases.push({ alias: cursor, original });
    else if (MODES.has(kind)) nodes.push(cursor);
    else if (isSlot) variables.push(cursor);
    else (kind === "provider" ? providers : outputs).push(cursor);
  }

  #unknownKind(cursor: Cursor, kind: string): void {
    const problems = cursor.validate({ concrete: false });
    if (problems.length > 0) return this.#mistakes.addProblems(problems);
    const message = `${shownAddress(cursor)} has the $kind ${JSON.stringify(kind)}, which pravo does not know`;
    this.#mistakes.refuse(message, cursor, "$kind is set by the definitions that pravo generates.");
  }

  #container(cursor: Cursor, shape: Shape & { readonly kind: "struct" | "list" }): void {
    const { nodes, unexpanded, groups, moved } = this.findings;
    const [held, mistaken] = [nodes.length + unexpanded.length, this.#mistakes.count];
    const labels = shape.kind === "struct" ? shape.labels : Array.from({ length: shape.length }).keys();
    for (const label of labels) {
      const member = label === "$settings" && cursor === this.#root ? undefined : cursor.child(label);
      if (member) this.visit(member);
    }
    if (shape.kind === "struct" && shape.unfinished) this.#unfinished(cursor, shape);
    const holdsNodes = nodes.length + unexpanded.length > held;
    if (holdsNodes) groups.push(cursor);
    if (holdsNodes && shape.kind === "struct") this.#refuseNodeFields(cursor, shape.labels);

    const from =
      shape.kind === "struct" && shape.labels.includes("$from") ? cursor.child("$from") : undefined;
    if (from && holdsNodes) moved.push(cursor);
    else if (from && this.#mistakes.count === mistaken && !this.#isCopy(from)) {
      const message = `${shownAddress(cursor)} has $from but holds no resource or data source`;
      this.#mistakes.refuse(message, from, "Put $from on the node or group that moved, or remove it.");
    }
  }

  /** On a group they would order and protect nothing. */
  #refuseNodeFields(group: Cursor, labels: readonly string[]): void {
    for (const field of NODE_FIELDS.filter((each) => labels.includes(each))) {
      this.#mistakes.refuse(
        `${shownAddress(group) || "the top level"} has ${field}, which has an effect only on a node`,
        group.child(field),
        `Put it on each resource. A pattern does that for all the members of a struct: [string]: ${field}: ...`,
      );
    }
  }

  /** Whether it is a member of an alias of a group. */
  #isCopy(cursor: Cursor): boolean {
    return cursor.origins().some((origin) => !origin.direct && isRegular(origin.cursor, this.#root));
  }

  #unfinished(cursor: Cursor, shape: Shape & { readonly kind: "struct" }): void {
    const { labels, anyLabel } = cursor.waiting();
    const growth = this.#growth;
    if (
      anyLabel.length > 0 &&
      (growth.mayDeclare(anyLabel) || growth.constrainsToNodes(cursor.conjuncts()))
    ) {
      this.findings.unexpanded.push({ cursor, marks: shape.marks });
    }
    for (const label of labels) {
      const member = cursor.child(label);
      if (member) this.visit(member);
    }
  }

  #unknown(cursor: Cursor, { marks }: Shape): void {
    if (!this.#mayDeclare(cursor)) return;
    this.findings.unexpanded.push({ cursor, marks });
    this.findings.groups.push(cursor);
  }

  /** Passing over it would leave its nodes undeclared, and so destroy them. */
  #open(cursor: Cursor, shape: Shape & { readonly kind: "open" }): void {
    const kind = cursor.text(KIND_FIELD);
    if (shape.openness.why === "required" && kind === "provider") {
      const hint = `Pass it a provider struct, as in ${labelAt(cursor)}: $provider.`;
      this.#mistakes.supersede(`provider ${addressAt(cursor)} was not supplied`, cursor, hint);
    } else if (kind !== undefined || this.#mayDeclare(cursor)) {
      notConcrete(cursor, shape, this.#mistakes);
    }
  }

  #secretAddress(cursor: Cursor): void {
    const place = cursor.parent?.parent ? addressAt(cursor.parent) : "the top level";
    const hint =
      "Addresses are shown and stored in clear. Name the member by something else, such as its index.";
    this.#mistakes.supersede(`a sensitive value is used in an address, in ${place}`, cursor, hint);
  }
}
