// What OpenTofu calls the things that pravo has.
import { createHash } from "node:crypto";
import { pathOf, type Address } from "./address.ts";
import { BUILTIN_SOURCE, VALUE_TYPE } from "./builtin.ts";
import type { RecordedMode } from "./node.ts";
import type { Path } from "./path.ts";
import { partsOf, type ProviderSource } from "./provider-source.ts";

/** The oldest release, which every reader of OpenTofu's documents knows. */
export const TOFU_VERSION = "1.6.0";
export const TOFU_BUILTIN_SOURCE = "terraform.io/builtin/terraform";
export const TOFU_VALUE_TYPE = "terraform_data";
export const TERRAFORM_REGISTRY = "registry.terraform.io";

export interface TofuSubject {
  readonly address: Address;
  readonly mode: RecordedMode;
  readonly type: string;
}

export interface TofuResource {
  readonly mode: RecordedMode;
  readonly type: string;
  readonly name: string;
  /** `[data.]TYPE.NAME`. */
  readonly address: string;
}

export function tofuSource(source: ProviderSource): string {
  return source === BUILTIN_SOURCE ? TOFU_BUILTIN_SOURCE : source;
}

/** A path as one HCL identifier: `dns."ap south"[2]` gives `dns_ap_south_2`. */
export function tofuName(path: Path): string {
  const name = path.join("_").replace(/[^\p{L}\p{Nd}_-]/gu, "_");
  return /^[\p{L}_]/u.test(name) ? name : `_${name}`;
}

/** The alias of a provider instance: `west` for the struct `$aws_west` or `$west`, and none for `$aws` or the only one. */
export function tofuAlias(source: ProviderSource, providerKey: string): string | undefined {
  const { type } = partsOf(source);
  const split = providerKey.indexOf(`${type}.`);
  const struct = split < 0 ? [] : pathOf(providerKey.slice(split + type.length + 1) as Address);
  const label = struct.join("_").replaceAll("$", "");
  const alias = label.startsWith(`${type}_`) ? label.slice(type.length + 1) : label;
  return alias === "" || alias === type ? undefined : tofuName([alias]);
}

/** OpenTofu loads no state in which a deposed key has other than eight characters. */
export function tofuDeposedKey(key: string): string {
  return key.length === 8 ? key : createHash("sha256").update(key).digest("hex").slice(0, 8);
}

/** Gives each address one name, the same whenever it is asked, and no name to two. */
export class TofuNames {
  readonly #given = new Map<string, string>();
  readonly #taken = new Set<string>();

  /** An address of the form `[data.]TYPE.NAME` stays as it is. */
  resource({ address, mode, type: ownType }: TofuSubject): TofuResource {
    const type = ownType === VALUE_TYPE ? TOFU_VALUE_TYPE : ownType;
    const prefix = mode === "data" ? ["data", type] : [type];
    const path = pathOf(address);
    const isPrefixed = path.length > prefix.length && prefix.every((step, index) => step === path[index]);
    const scope = prefix.join(".");
    const name = this.#name(scope, address, isPrefixed ? path.slice(prefix.length) : path);
    return { mode, type, name, address: `${scope}.${name}` };
  }

  output(address: Address): string {
    return this.#name("", address, pathOf(address));
  }

  #name(scope: string, address: Address, path: Path): string {
    const given = this.#given.get(`${scope} ${address}`);
    if (given !== undefined) return given;
    const wanted = tofuName(path);
    let name = wanted;
    for (let count = 2; this.#taken.has(`${scope} ${name}`); count++) name = `${wanted}_${count}`;
    this.#taken.add(`${scope} ${name}`);
    this.#given.set(`${scope} ${address}`, name);
    return name;
  }
}
