/** The type of a provider value, in the shape that providers send as JSON. */
export type Type =
  | { readonly kind: "string" | "number" | "bool" | "dynamic" }
  | { readonly kind: "list" | "set" | "map"; readonly element: Type }
  | { readonly kind: "tuple"; readonly elements: readonly Type[] }
  | {
      readonly kind: "object";
      readonly attributes: ReadonlyMap<string, Type>;
      /** Attributes that a function argument may leave out. */
      readonly optional?: readonly string[];
    };

export const stringType: Type = { kind: "string" };
export const numberType: Type = { kind: "number" };
export const boolType: Type = { kind: "bool" };
export const dynamicType: Type = { kind: "dynamic" };

export function typeToJson(type: Type): unknown {
  switch (type.kind) {
    case "list":
    case "set":
    case "map":
      return [type.kind, typeToJson(type.element)];
    case "tuple":
      return [type.kind, type.elements.map(typeToJson)];
    case "object": {
      const attributes = Object.fromEntries(
        [...type.attributes].map(([name, each]) => [name, typeToJson(each)]),
      );
      return type.optional ? [type.kind, attributes, type.optional] : [type.kind, attributes];
    }
    default:
      return type.kind;
  }
}

export function typeFromJson(json: unknown): Type {
  if (json === "string" || json === "number" || json === "bool" || json === "dynamic") return { kind: json };
  const [kind, inner, optional]: readonly unknown[] = Array.isArray(json) ? (json as unknown[]) : [];
  if (kind === "list" || kind === "set" || kind === "map") return { kind, element: typeFromJson(inner) };
  if (kind === "tuple" && Array.isArray(inner)) return { kind, elements: inner.map(typeFromJson) };
  if (kind === "object" && typeof inner === "object" && inner !== null) {
    const attributes = new Map(Object.entries(inner).map(([name, each]) => [name, typeFromJson(each)]));
    return Array.isArray(optional)
      ? { kind, attributes, optional: optional.map(String) }
      : { kind, attributes };
  }
  throw new TypeError(`${JSON.stringify(json)} is not a type`);
}

export function hasDynamic(type: Type): boolean {
  switch (type.kind) {
    case "list":
    case "set":
    case "map":
      return hasDynamic(type.element);
    case "tuple":
      return type.elements.some(hasDynamic);
    case "object":
      return [...type.attributes.values()].some(hasDynamic);
    default:
      return type.kind === "dynamic";
  }
}

/** The type of what lies at one key or position, if the type has room for it. */
export function memberType(type: Type, step: string | number): Type | undefined {
  if (type.kind === "object") return typeof step === "string" ? type.attributes.get(step) : undefined;
  if (type.kind === "tuple") return typeof step === "number" ? type.elements[step] : undefined;
  return "element" in type ? type.element : undefined;
}
