// Which struct is which provider process, and which of them serves a node.
import type { Cursor } from "../../cue/host.ts";
import { topLevel } from "../../model/address.ts";
import { BUILTIN_KEY, BUILTIN_SOURCE } from "../../model/builtin.ts";
import { remembered } from "../../model/memo.ts";
import type { ProviderMode } from "../../model/node.ts";
import { parseProviderSource, shortSource, type ProviderSource } from "../../model/provider-source.ts";
import { localNameOf } from "../discover.ts";
import { importPathOf, isGenerated } from "../generate/names.ts";
import { KIND_FIELD, MEMBERS } from "../kinds.ts";
import { addressAt, isInside, isRegular, labelAt } from "../marks.ts";
import type { Mistakes } from "../mistakes.ts";
import type { ProviderInstance } from "../specification.ts";

const BUILTIN: ProviderInstance = {
  address: topLevel,
  source: BUILTIN_SOURCE,
  key: BUILTIN_KEY,
  localName: BUILTIN_KEY,
};

/** The place that declares what `cursor` is an alias of, or else `cursor` itself. */
export function originalOf(cursor: Cursor, root: Cursor): Cursor {
  const kind = cursor.text(KIND_FIELD);
  const declares = (each: Cursor): boolean => isRegular(each, root) && each.text(KIND_FIELD) === kind;
  return cursor.origins().findLast((origin) => declares(origin.cursor))?.cursor ?? cursor;
}

/** Returns whether a field for one provider was given another, which it then reports. */
export function refuseWrongProvider(struct: Cursor, mistakes: Mistakes): boolean {
  if (struct.text("$source") !== undefined) return false;
  const origins = struct.origins().flatMap(({ cursor, direct }) => {
    const source = cursor.text("$source");
    return source === undefined ? [] : { source: shortSource(source as ProviderSource), direct };
  });
  // What the field takes comes with the definition that it is part of.
  const taken = origins.find(({ direct }) => !direct) ?? origins[0];
  const given = origins.find(({ source }) => source !== taken?.source);
  if (!taken || !given) return false;
  const message = `${addressAt(struct)} takes the provider ${taken.source}, and was given ${given.source}`;
  mistakes.supersede(message, struct, `Pass it a struct made from the #Provider of ${taken.source}.`);
  return true;
}

/**
 * A definition's provider field that its caller forgot would run with ambient credentials. That is hardly meant where
 * the root configures the same provider.
 */
export function refuseForgottenProviders(structs: readonly Cursor[], mistakes: Mistakes): void {
  const configured = structs.filter(hasSettings);
  for (const struct of structs.filter((each) => configured.length > 0 && !hasSettings(each))) {
    const source = struct.text("$source");
    const other = configured.find((each) => each.text("$source") === source);
    if (!other || !isLeftToDefinition(struct)) continue;
    const label = labelAt(struct);
    mistakes.refuse(
      `provider ${addressAt(struct)} was not supplied, and would run without the settings of ${addressAt(other)}`,
      struct,
      `Pass it one, as in ${label}: ${addressAt(other)}. For an instance without settings, pass its package's #Provider.`,
    );
  }
}

function hasSettings(struct: Cursor): boolean {
  const shape = struct.shape();
  const isWritten = (label: string): boolean => struct.child(label)?.unwritten(isGenerated) === undefined;
  return shape.kind === "struct" && shape.labels.some((label) => !label.startsWith("$") && isWritten(label));
}

/** Whether all that is written for the field stands in a definition that its struct is made from. */
function isLeftToDefinition(struct: Cursor): boolean {
  const inherited = struct
    .origins()
    .filter(({ cursor, direct }) => !direct && cursor.path.some((step) => typeof step === "object"))
    .flatMap(({ cursor }) => cursor.conjuncts());
  return struct.conjuncts().every((each) => inherited.includes(each));
}

export class Providers {
  readonly #root: Cursor;
  readonly #imported: readonly ProviderSource[];
  readonly #instances = new Map<Cursor, ProviderInstance>();
  readonly #cursors = new Map<ProviderInstance, Cursor>();
  readonly #counts = new Map<ProviderSource, number>();
  readonly #originals = new Map<Cursor, Cursor>();

  constructor(root: Cursor, imported: readonly ProviderSource[]) {
    this.#root = root;
    this.#imported = imported;
  }

  /** Those that have been come upon, without the built-in one. */
  all(): Iterable<ProviderInstance> {
    return this.#cursors.keys();
  }

  /** Undefined for the built-in instance. */
  cursorOf(instance: ProviderInstance): Cursor | undefined {
    return this.#cursors.get(instance);
  }

  #originalOf(struct: Cursor): Cursor {
    return remembered(this.#originals, struct, () => originalOf(struct, this.#root));
  }

  /** The instance that an original provider struct declares. */
  declare(cursor: Cursor, mistakes: Mistakes): ProviderInstance | undefined {
    const known = this.#instances.get(cursor);
    if (known) return known;
    if (refuseWrongProvider(cursor, mistakes)) return undefined;
    const address = addressAt(cursor);
    const source = mistakes.attempt(cursor, () => parseProviderSource(cursor.text("$source") ?? ""));
    if (!source) return undefined;
    if (!this.#imported.includes(source)) {
      const hint = `Import "${importPathOf(source)}", use its #Provider, and run "pravo init".`;
      mistakes.refuse(
        `provider ${address} names ${shortSource(source)}, which is not imported`,
        cursor,
        hint,
      );
      return undefined;
    }
    const from = cursor.child("$from");
    const formerSource =
      from && mistakes.attempt(from, () => parseProviderSource(cursor.text("$from") ?? ""));
    if (from && !formerSource) return undefined;
    const localName = localNameOf(source, this.#imported);
    const counts = this.#counts;
    counts.set(source, (counts.get(source) ?? 0) + 1);
    const instance: ProviderInstance = {
      address,
      source,
      localName,
      get key() {
        return counts.get(source) === 1 ? localName : `${localName}.${address}`;
      },
      ...(formerSource ? { formerSource } : {}),
    };
    this.#instances.set(cursor, instance);
    this.#cursors.set(instance, cursor);
    return instance;
  }

  /** The instance from whose struct a node's type was selected. */
  serving(node: Cursor, mode: ProviderMode, mistakes: Mistakes): ProviderInstance | undefined {
    const { member } = MEMBERS[mode];
    const structs = new Set<Cursor>();
    for (const { cursor } of node.origins()) {
      const step = cursor.parent?.path.at(-1);
      const struct =
        typeof step === "object" && step.identifier === member ? cursor.parent?.parent : undefined;
      if (
        struct &&
        isInside(struct, this.#root) &&
        (this.#originals.has(struct) || struct.text(KIND_FIELD) === "provider")
      ) {
        if (refuseWrongProvider(struct, mistakes)) return undefined;
        structs.add(this.#originalOf(struct));
      }
    }
    const regular = [...structs].filter((struct) => isRegular(struct, this.#root));
    // A hidden struct serves only where it is not the template of a regular one.
    const [first = [...structs].find(isHiddenField), second] = regular;
    if (first && !second) return this.declare(first, mistakes);
    if (node.text("$source") === BUILTIN_SOURCE) return BUILTIN;
    const address = addressAt(node);
    if (first && second) {
      const message = `${address} was built through two providers, ${addressAt(first)} and ${addressAt(second)}`;
      mistakes.refuse(message, node, `Select its type from the ${member} of one of them only.`);
    } else {
      const hint = `Declare the provider as a field, $p: pkg.#Provider, and select the type from that: $p.${member}.TYPE.`;
      mistakes.refuse(`${address} was not built through a provider`, node, hint);
    }
    return undefined;
  }
}

function isHiddenField({ path }: Cursor): boolean {
  const step = path.at(-1);
  return typeof step !== "object" || /^[^#(]/.test(step.identifier.replace(/^_#/, "#"));
}
