export interface Address {
  readonly width: 32 | 128;
  readonly value: bigint;
  /** What follows `%` in a scoped IPv6 address. */
  readonly zone?: string;
}

export interface Prefix {
  readonly address: Address;
  readonly length: number;
}

function pack(groups: readonly number[], bits: bigint): bigint {
  return groups.reduce((value, group) => (value << bits) | BigInt(group), 0n);
}

function unpack({ width, value }: Address, bits: number): number[] {
  return Array.from({ length: width / bits }, (_, index) =>
    Number(BigInt.asUintN(bits, value >> BigInt(width - bits * (index + 1)))),
  );
}

export function fromOctets(octets: readonly number[]): Address | undefined {
  if ((octets.length !== 4 && octets.length !== 16) || octets.some((octet) => octet < 0 || octet > 255)) {
    return undefined;
  }
  return { width: octets.length === 4 ? 32 : 128, value: pack(octets, 8n) };
}

export function octetsOf(address: Address): number[] {
  return unpack(address, 8);
}

function parseIPv4(text: string): Address | undefined {
  return /^(?:(?:0|[1-9]\d{0,2})(?:\.(?!$)|$)){4}$/.test(text)
    ? fromOctets(text.split(".").map(Number))
    : undefined;
}

function parseIPv6(text: string): bigint | undefined {
  const lastGroup = text.lastIndexOf(":") + 1;
  const embedded = parseIPv4(text.slice(lastGroup));
  const plain = embedded ? text.slice(0, lastGroup) + hexGroups(embedded) : text;
  const [head = [], tail, ...more] = plain.split("::").map((half) => (half === "" ? [] : half.split(":")));
  const missing = 8 - head.length - (tail?.length ?? 0);
  if (more.length > 0 || (tail ? missing < 1 : missing !== 0)) return undefined;
  const groups = [...head, ...Array.from({ length: missing }, () => "0"), ...(tail ?? [])];
  if (!groups.every((group) => /^[\da-f]{1,4}$/i.test(group))) return undefined;
  return pack(
    groups.map((group) => Number.parseInt(group, 16)),
    16n,
  );
}

export function parseAddress(text: string): Address | undefined {
  if (!text.includes(":")) return parseIPv4(text);
  const [, bare = "", zone] = /^([^%]*)(?:%(.+))?$/s.exec(text) ?? [];
  const value = parseIPv6(bare);
  return value === undefined ? undefined : { width: 128, value, zone };
}

/** The IPv4 address inside `::ffff:a.b.c.d`; any other address as it is. */
export function unmapped(address: Address): Address {
  return address.value >> 32n === 0xffffn ? { width: 32, value: BigInt.asUintN(32, address.value) } : address;
}

function hexGroups(address: Address): string {
  return unpack(address, 16)
    .map((group) => group.toString(16))
    .join(":");
}

/** RFC 5952: the first of the longest runs of zeros becomes `::`. */
function compressed(address: Address): string {
  const text = hexGroups(address);
  const [longest] = [...text.matchAll(/\b0(?::0)+\b/g)].sort((a, b) => b[0].length - a[0].length);
  if (!longest) return text;
  return `${text.slice(0, Math.max(0, longest.index - 1))}::${text.slice(longest.index + longest[0].length + 1)}`;
}

export function formatAddress(address: Address): string {
  if (address.width === 32) return octetsOf(address).join(".");
  const inner = unmapped(address);
  const text = inner === address ? compressed(address) : `::ffff:${formatAddress(inner)}`;
  return address.zone === undefined ? text : `${text}%${address.zone}`;
}

/** How many addresses a prefix covers. */
export function sizeOf({ address, length }: Prefix): bigint {
  return 1n << BigInt(address.width - length);
}

/** The address `offset` places after the first of a prefix. */
export function addressIn(prefix: Prefix, offset: bigint): Address {
  const { width, value } = prefix.address;
  return { width, value: value - (value % sizeOf(prefix)) + offset };
}

export function maskOf(prefix: Prefix): Address {
  const { width } = prefix.address;
  return { width, value: BigInt.asUintN(width, -sizeOf(prefix)) };
}

export function contains(prefix: Prefix, address: Address): boolean {
  const size = sizeOf(prefix);
  return address.width === prefix.address.width && address.value / size === prefix.address.value / size;
}
