import { domainToUnicode } from "node:url";
import { compareNumbers } from "../../number/arithmetic.ts";
import { type Builtin, type Data, isList } from "../builtin.ts";
import { constants, definePackage, fail, func, predicate, show, struct } from "../define.ts";
import { data, integer, refine, string } from "../parameters.ts";
import { quote } from "../strconv/quote.ts";
import { compareStrings, textOf } from "../utf8.ts";
import {
  type Address,
  addressIn,
  contains,
  formatAddress,
  fromOctets,
  maskOf,
  octetsOf,
  parseAddress,
  type Prefix,
  sizeOf,
  unmapped,
} from "./address.ts";
import { checkUrl, escapePath, escapeQuery, unescapePath } from "./url.ts";

function asText(value: Data): string | undefined {
  return typeof value === "string" || value instanceof Uint8Array ? textOf(value) : undefined;
}

/** An address is written as text, or as a list of 4 or 16 bytes. */
function asAddress(value: Data): Address | undefined {
  if (!isList(value)) return parseAddress(asText(value) ?? "");
  return fromOctets(value.map((octet) => (typeof octet === "bigint" ? Number(octet) : -1)));
}

function parsePrefix(text: string): Prefix {
  const refuse = (reason: string): never => fail(`netip.ParsePrefix(${quote(text)}): ${reason}`);
  const slash = text.lastIndexOf("/");
  if (slash < 0) refuse("no '/'");
  const [host, bits] = [text.slice(0, slash), text.slice(slash + 1)];
  const address = parseAddress(host) ?? refuse(`ParseAddr(${quote(host)}): unable to parse IP`);
  if (address.zone !== undefined) refuse("IPv6 zones cannot be present in a prefix");
  if (!/^(?:0|[1-9]\d*)$/.test(bits)) refuse(`bad bits after slash: ${quote(bits)}`);
  return Number(bits) > address.width
    ? refuse("prefix length out of range")
    : { address, length: Number(bits) };
}

const ip = refine(data, (value) => asAddress(value) ?? fail(`invalid IP ${show(value)}`));
const cidr = refine(data, (value) => parsePrefix(asText(value) ?? fail(`invalid CIDR ${show(value)}`)));

function addressTest(test: (address: Address) => boolean): Builtin {
  return predicate([data], (value) => {
    const address = asAddress(value);
    return address !== undefined && test(address);
  });
}

function within(...ranges: readonly string[]): (address: Address) => boolean {
  const prefixes = ranges.map(parsePrefix);
  return (address) => prefixes.some((prefix) => contains(prefix, unmapped(address)));
}

const isLoopback = within("127.0.0.0/8", "::1/128");
const isMulticast = within("224.0.0.0/4", "ff00::/8");
const isLinkLocal = within("169.254.0.0/16", "fe80::/10");
const isNobodyOrAll = within("0.0.0.0/32", "255.255.255.255/32", "::/128");

/** The scope of an IPv6 multicast address is its fourth hexadecimal digit. */
function hasScope(scope: bigint): (address: Address) => boolean {
  return ({ value }) => ((value >> 112n) & 0xff0fn) === (0xff00n | scope);
}

function offsetBy(address: Address, offset: bigint): Address {
  const value = address.value + offset;
  if (value >> BigInt(address.width) === 0n) return { ...address, value };
  return fail(
    `IP address arithmetic resulted in out-of-range address (${value < 0n ? "under" : "over"}flow)`,
  );
}

function formatPrefix(address: Address, length: number): string {
  return `${formatAddress(address)}/${length}`;
}

function addIP(value: Data, offset: bigint): string {
  if (!asText(value)?.includes("/")) return formatAddress(offsetBy(ip.read(value, 0), offset));
  const { address, length } = cidr.read(value, 0);
  return formatPrefix(offsetBy(address, offset), length);
}

function describePrefix(prefix: Prefix): Data {
  const broadcast = formatAddress(addressIn(prefix, sizeOf(prefix) - 1n));
  return struct<Data>({
    prefix_mask: formatAddress(maskOf(prefix)),
    prefix_len: BigInt(prefix.length),
    prefix_addr: formatAddress(addressIn(prefix, 0n)),
    ...(prefix.address.width === 32 ? { broadcast_addr: broadcast } : {}),
  });
}

function splitHostPort(text: string): string[] {
  const refuse = (reason: string): never => fail(`${text && `address ${text}: `}${reason}`);
  const colon = text.lastIndexOf(":");
  if (colon < 0) refuse("missing port in address");
  const bracketed = text.startsWith("[");
  if (bracketed && !text.includes("]")) refuse("missing ']' in address");
  if (bracketed && text.indexOf("]") !== colon - 1) refuse("missing port in address");
  const parts = [bracketed ? text.slice(1, colon - 1) : text.slice(0, colon), text.slice(colon + 1)];
  if (!bracketed && text.indexOf(":") !== colon) refuse("too many colons in address");
  const stray = /[[\]]/.exec(parts.join(""))?.[0];
  return stray === undefined ? parts : refuse(`unexpected '${stray}' in address`);
}

function joinHostPort(host: Data, port: Data): string {
  const name = asText(host) ?? formatAddress(asAddress(host) ?? fail(`invalid host ${show(host)}`));
  const service =
    asText(port) ?? (typeof port === "bigint" ? String(port) : fail(`invalid port ${show(port)}`));
  return name.includes(":") ? `[${name}]:${service}` : `${name}:${service}`;
}

function isDomainLabel(label: string): boolean {
  if (label.length === 0 || label.length > 63) return false;
  return label.startsWith("xn--") ? domainToUnicode(label) !== "" : !/^-|-$|^..--/.test(label);
}

function isDomainName(text: string): boolean {
  const name = text.replace(/\.$/, "");
  return name.length <= 253 && !/\P{ASCII}/u.test(name) && name.split(".").every(isDomainLabel);
}

const octets = (address: Address): bigint[] => octetsOf(address).map(BigInt);

export const members = definePackage({
  ...constants({ IPv4len: 4n, IPv6len: 16n }),
  IP: addressTest(() => true),
  IPv4: addressTest(({ width }) => width === 32),
  IPv6: addressTest(({ width }) => width === 128),
  LoopbackIP: addressTest(isLoopback),
  MulticastIP: addressTest(isMulticast),
  InterfaceLocalMulticastIP: addressTest(hasScope(1n)),
  LinkLocalMulticastIP: addressTest((address) => hasScope(2n)(address) || within("224.0.0.0/24")(address)),
  LinkLocalUnicastIP: addressTest(isLinkLocal),
  GlobalUnicastIP: addressTest(
    (address) => ![isLoopback, isMulticast, isLinkLocal, isNobodyOrAll].some((test) => test(address)),
  ),
  UnspecifiedIP: addressTest(({ value, zone }) => value === 0n && zone === undefined),

  ParseIP: func([string], (text) => octets(parseAddress(text) ?? fail(`invalid IP address ${quote(text)}`))),
  IPString: func([ip], formatAddress),
  ToIP4: func([ip], (address) =>
    address.width === 32 ? octets(address) : fail(`cannot convert ${quote(formatAddress(address))} to IPv4`),
  ),
  ToIP16: func([ip], ({ width, value }) =>
    octets({ width: 128, value: width === 32 ? value | (0xffffn << 32n) : value }),
  ),
  CompareIP: func([ip, ip], (a, b) =>
    BigInt(
      Math.sign(a.width - b.width) ||
        compareNumbers(a.value, b.value) ||
        compareStrings(a.zone ?? "", b.zone ?? ""),
    ),
  ),
  AddIP: func([data, integer], addIP),

  IPCIDR: predicate([cidr], () => true),
  InCIDR: predicate([ip, cidr], (address, prefix) => address.zone === undefined && contains(prefix, address)),
  ParseCIDR: func([refine(string, parsePrefix)], describePrefix),
  AddIPCIDR: func([cidr, integer], (prefix, count) =>
    formatPrefix(offsetBy(prefix.address, count * sizeOf(prefix)), prefix.length),
  ),

  SplitHostPort: func([string], splitHostPort),
  JoinHostPort: func([data, data], joinHostPort),
  FQDN: predicate([string], isDomainName),
  URL: predicate([string], (url) => Boolean(checkUrl(url))),
  AbsURL: predicate([string], (url) => checkUrl(url).absolute || fail("URL is not absolute")),
  PathEscape: func([string], escapePath),
  PathUnescape: func([string], unescapePath),
  QueryEscape: func([string], escapeQuery),
  QueryUnescape: func([string], (text) => unescapePath(text.replaceAll("+", " "))),
});
