// Follows tags and variables, by their marks, into the attributes, addresses and outputs of a root.
import type { Cursor, Datum, Mark } from "../../cue/host.ts";
import { isCredential } from "../../model/credentials.ts";
import { remembered } from "../../model/memo.ts";
import type { Path } from "../../model/path.ts";
import type { Attribute, Block, Nested } from "../../model/schema.ts";
import { dynamicType, memberType, type Type } from "../../model/type.ts";
import { isSchemaAlone } from "../configure/openness.ts";
import { membersOf, toDatum } from "../datum.ts";
import { isGenerated } from "../generate/names.ts";
import type { Declaration, Declarations } from "../graph/declarations.ts";
import { labelAt, NO_MARKS, provenanceOf, type InputMark } from "../marks.ts";

/** How a place is recorded. The arguments of a function or a digest are `passed` on to whatever reads its result. */
export type Exposure = "clear" | "passed" | "sensitive" | "ephemeral";

/** One place that an input reaches. */
export interface Flow {
  readonly input: InputMark;
  /** The node, provider or output. */
  readonly body: Cursor;
  readonly exposure: Exposure;
  readonly value: { readonly text: string } | "unknown" | "failed";
}

export interface Bodies {
  /** Providers and `$settings`, each with its schema. */
  readonly settings: readonly (readonly [Cursor, Block])[];
  readonly nodes: readonly Cursor[];
  readonly outputs: readonly Cursor[];
}

interface Site {
  readonly body: Cursor;
  /** The attribute or block. */
  readonly field: Cursor;
  readonly exposure: Exposure;
  /** The names that lead here, if it is among the settings of a provider or of the root. */
  readonly setting?: Path;
}

export class Flows {
  /** False if something unknown may hide a way into a secret. */
  isSettled: boolean;
  hasSeenAllSecrets = false;
  readonly #declarations: Declarations;
  readonly #passed = new Map<Declaration, readonly InputMark[]>();
  readonly #found: Flow[] = [];
  #secretPlaces = 0;

  constructor(declarations: Declarations, isSettled: boolean) {
    this.isSettled = isSettled;
    this.#declarations = declarations;
  }

  /** The flows into each body in turn. The nodes that are known to hold no secret come last. */
  *into({ settings, nodes, outputs }: Bodies): Generator<readonly Flow[]> {
    for (const [cursor, block] of settings)
      this.#block(cursor, block, { ...siteOf(cursor, "clear"), setting: [] });
    for (const cursor of outputs) this.#output(cursor);
    const declarations = nodes.flatMap((cursor) => this.#declarations.at(cursor) ?? []);
    for (const isInClear of [false, true]) {
      this.hasSeenAllSecrets = isInClear;
      yield this.#found.splice(0);
      for (const declaration of declarations.filter((each) => each.isInClear === isInClear)) {
        this.#node(declaration);
        yield this.#found.splice(0);
      }
    }
  }

  #node(declaration: Declaration): void {
    const { node, cursor, supplied } = declaration;
    if (isPassing(declaration)) return void this.#passedBy(declaration);
    const site = siteOf(cursor, node.mode === "ephemeral" ? "ephemeral" : "clear");
    this.#address(cursor);
    this.#block(cursor, this.#declarations.blockAt(cursor), site);

    // An import ID is secret until the imported object shows it.
    const importId = cursor.child("$import");
    if (!importId) return;
    this.#value(importId, dynamicType, { ...site, field: importId, exposure: "sensitive" });
    const object = supplied && toDatum(supplied);
    const id = object?.kind === "struct" ? object.fields.get("id") : undefined;
    if (id) this.#datum(id, dynamicType, site, this.#inputsOf(importId.shape().marks));
  }

  #output(cursor: Cursor): void {
    this.#address(cursor);
    const field = cursor.child("value");
    if (field) this.#value(field, dynamicType, { ...siteOf(cursor, "clear"), field });
  }

  #address(body: Cursor): void {
    const inputs = this.#inputsOf(body.shape().marks);
    for (const step of inputs.length > 0 ? body.path : []) {
      if (typeof step === "string") this.#add(inputs, siteOf(body, "clear"), { text: step });
    }
  }

  #block(cursor: Cursor, block: Block | undefined, outer: Site): void {
    const shape = cursor.shape();
    if (shape.kind !== "struct" || !block) return;
    if (shape.unfinished) this.isSettled = false;
    for (const label of cursor.writtenLabels(isGenerated) ?? shape.labels) {
      const attribute = block.attributes.get(label);
      const nested = attribute?.nested ?? block.blocks.get(label);
      const field = (attribute ?? nested) && cursor.child(label);
      if (!field || isSchemaAlone(field)) continue;
      const site = { ...siteBelow(outer, label), field, exposure: exposureOf(attribute, outer) };
      if (nested) this.#nested(field, nested, site);
      else this.#value(field, attribute?.type ?? dynamicType, site);
    }
  }

  #nested(cursor: Cursor, { nesting, block }: Nested, outer: Site): void {
    const shape = cursor.shape();
    if (shape.kind !== "struct" && shape.kind !== "list") return this.#value(cursor, dynamicType, outer);
    const site = this.#marked(shape.marks, outer);
    if (nesting === "single" || nesting === "group") return this.#block(cursor, block, site);
    if (shape.kind === "struct" && shape.unfinished) this.isSettled = false;
    this.#collection(nesting === "set", () => {
      for (const member of membersOf(cursor, shape)) {
        if (shape.kind === "struct")
          this.#add(this.#inputsOf(shape.marks), site, { text: String(labelAt(member)) });
        this.#nested(member, { nesting: "single", block }, { ...site, field: member });
      }
    });
  }

  #value(cursor: Cursor, type: Type, site: Site): void {
    const read = cursor.read();
    if ("datum" in read) return this.#datum(read.datum, type, site, []);
    for (const { marks = NO_MARKS } of [cursor.shape(), ...read.problems]) {
      this.#add(this.#inputsOf(marks), this.#marked(marks, site), "failed");
    }
  }

  #datum(datum: Datum, type: Type, outer: Site, inherited: readonly InputMark[]): void {
    const site = this.#marked(datum.marks, outer);
    const own = this.#inputsOf(datum.marks);
    const inputs = inherited.length === 0 ? own : [...new Set([...inherited, ...own])];
    if (datum.kind === "unknown") {
      // A mere reference to another node's attribute hides nothing.
      if (isSecretExposure(site.exposure) && !site.field.selection()) this.isSettled = false;
      return this.#add(inputs, site, "unknown");
    }
    if (datum.kind !== "list" && datum.kind !== "struct") {
      const isSecret = site.setting && datum.kind === "string" && isCredential(site.setting, datum.value);
      return this.#add(inputs, isSecret ? { ...site, exposure: "ephemeral" } : site, { text: textOf(datum) });
    }
    this.#collection(type.kind === "set", () => {
      this.#add(inputs, site, { text: "" });
      for (const [step, member] of datum.kind === "list" ? datum.items.entries() : datum.fields) {
        if (typeof step === "string") this.#add(inputs, site, { text: step });
        this.#datum(member, memberType(type, step) ?? dynamicType, siteBelow(site, step), inputs);
      }
    });
  }

  /** A set with a secret member is masked as a whole. */
  #collection(isSet: boolean, visit: () => void): void {
    const [start, secretPlaces] = [this.#found.length, this.#secretPlaces];
    visit();
    if (!isSet || this.#secretPlaces === secretPlaces) return;
    for (const flow of this.#found.splice(start)) {
      this.#found.push(flow.exposure === "clear" ? { ...flow, exposure: "sensitive" } : flow);
    }
  }

  #marked(marks: ReadonlySet<Mark>, site: Site): Site {
    if (marks.size === 0 || site.exposure === "ephemeral") return site;
    const { sensitive, ephemeral } = provenanceOf(marks);
    return ephemeral || sensitive
      ? { ...site, exposure: ephemeral ? "ephemeral" : secretExposureAt(site) }
      : site;
  }

  #add(inputs: readonly InputMark[], { body, field, exposure }: Site, value: Flow["value"]): void {
    const isSecret = isSecretExposure(exposure);
    if (isSecret) this.#secretPlaces++;
    for (const input of inputs) {
      // To decide whether a secret is there is not to be a part of it.
      const onlyDecides = isSecret && body.shape().marks.has(input) && !field.isComputedFrom(input);
      this.#found.push(
        onlyDecides
          ? { input, body, exposure: "clear", value: { text: "" } }
          : { input, body, exposure, value },
      );
    }
  }

  #inputsOf(marks: ReadonlySet<Mark>): readonly InputMark[] {
    if (marks.size === 0) return [];
    const { inputs, places } = provenanceOf(marks);
    const passed = places.flatMap(({ cursor }) => {
      const declaration = this.#declarations.at(cursor);
      return declaration && isPassing(declaration) ? this.#passedBy(declaration) : [];
    });
    return passed.length === 0 ? inputs : [...new Set([...inputs, ...passed])];
  }

  #passedBy(declaration: Declaration): readonly InputMark[] {
    return remembered(this.#passed, declaration, () => {
      // A cycle of calls is refused elsewhere, and must end here too.
      this.#passed.set(declaration, []);
      const { cursor } = declaration;
      const start = this.#found.length;
      this.#block(cursor, this.#declarations.blockAt(cursor), siteOf(cursor, "passed"));
      const passed = this.#found
        .slice(start)
        .filter(({ body, exposure }) => body === cursor && exposure === "passed");
      return [...new Set(passed.map(({ input }) => input))];
    });
  }
}

function isSecretExposure(exposure: Exposure): boolean {
  return exposure === "sensitive" || exposure === "ephemeral";
}

function isPassing({ node }: Declaration): boolean {
  return node.mode === "call" || !node.provider;
}

function siteOf(body: Cursor, exposure: Exposure): Site {
  return { body, field: body, exposure };
}

function siteBelow(site: Site, step: string | number): Site {
  return site.setting ? { ...site, setting: [...site.setting, step] } : site;
}

/** A provider's secret settings are left out of its record. */
function secretExposureAt({ setting }: Site): Exposure {
  return setting ? "ephemeral" : "sensitive";
}

function exposureOf(attribute: Attribute | undefined, site: Site): Exposure {
  if (attribute?.writeOnly || site.exposure === "ephemeral") return "ephemeral";
  return attribute?.sensitive ? secretExposureAt(site) : site.exposure;
}

function textOf(datum: Exclude<Datum, { readonly kind: "list" | "struct" | "unknown" }>): string {
  if (datum.kind === "null") return "";
  if (datum.kind === "bytes") return Buffer.from(datum.value).toString("base64");
  return "text" in datum ? datum.text : String(datum.value);
}
