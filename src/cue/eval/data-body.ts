/** The body of a struct that the host gave. A field is made when it is asked for, since few of a result's are read. */
import type { Datum } from "../host.ts";
import { type Body, type Expr, PRESENT, type StaticField } from "./expr.ts";
import type { Key } from "./key.ts";

export class DataBody implements Body {
  readonly embeds = false;
  readonly open = false;
  readonly isStruct = true;
  readonly isData = true;
  readonly index = this;
  readonly #fields: ReadonlyMap<string, Datum>;
  readonly #expressionOf: (datum: Datum) => Expr;
  #made: Map<string, StaticField[]> | undefined;
  #declarations: StaticField[] | undefined;

  constructor(fields: ReadonlyMap<string, Datum>, expressionOf: (datum: Datum) => Expr) {
    this.#fields = fields;
    this.#expressionOf = expressionOf;
  }

  get declarations(): StaticField[] {
    return (this.#declarations ??= [...this.#fields.keys()].flatMap((key) => this.get(key) ?? []));
  }

  get size(): number {
    return this.#fields.size;
  }

  has(key: Key): boolean {
    return typeof key === "string" && this.#fields.has(key);
  }

  get(key: Key): readonly StaticField[] | undefined {
    if (typeof key !== "string") return undefined;
    const datum = this.#fields.get(key);
    let made = this.#made?.get(key);
    if (datum === undefined || made !== undefined) return made;
    const value = this.#expressionOf(datum);
    made = [{ kind: "static", at: value.at, key, presence: PRESENT, value }];
    (this.#made ??= new Map<string, StaticField[]>()).set(key, made);
    return made;
  }
}
