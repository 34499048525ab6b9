// The schema of every kind of body as a block, so that one reading serves them all.
import type { Attribute, Block, FunctionSignature } from "../../model/schema.ts";
import { boolType, dynamicType, stringType, type Type } from "../../model/type.ts";

const PLAIN = {
  required: false,
  optional: true,
  computed: false,
  sensitive: false,
  writeOnly: false,
  deprecated: false,
  description: "",
};

function blockOf(attributes: Readonly<Record<string, Partial<Attribute>>>): Block {
  const entries = Object.entries(attributes).map(
    ([name, traits]) => [name, { ...PLAIN, type: stringType, ...traits }] as const,
  );
  return { attributes: new Map(entries), blocks: new Map(), description: "", deprecated: false };
}

const COMPUTED = { optional: false, computed: true };
const REQUIRED = { optional: false, required: true };

export const DIGEST: Block = blockOf({
  files: { type: { kind: "list", element: stringType } },
  archive: {},
  url: {},
  algorithm: {},
  names: { type: boolType },
  hex: COMPUTED,
  base64: COMPUTED,
  path: COMPUTED,
});

const STATE: Block = blockOf({
  backend: {},
  path: {},
  bucket: {},
  prefix: {},
  region: {},
  endpoint: {},
  path_style: { type: boolType },
  profile: {},
  kms_key_id: {},
  access_key: { writeOnly: true },
  secret_key: { writeOnly: true },
});

const STATE_ATTRIBUTE = { type: dynamicType, nested: { nesting: "single", block: STATE } } as const;

export const SETTINGS: Block = blockOf({ state: STATE_ATTRIBUTE, refresh: {} });

export const REMOTE_OUTPUTS: Block = blockOf({
  state: { ...REQUIRED, ...STATE_ATTRIBUTE },
  outputs: { ...COMPUTED, type: dynamicType },
});

export function callBlock({ parameters, variadic, result }: FunctionSignature, count: number): Block {
  const elements: Type[] = Array.from(
    { length: count },
    (_, index) => (parameters[index] ?? variadic)?.type ?? dynamicType,
  );
  return blockOf({
    args: { ...(parameters.length > 0 ? REQUIRED : {}), type: { kind: "tuple", elements } },
    result: { ...COMPUTED, type: result },
  });
}
