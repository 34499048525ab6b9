/** `pravo.dev/cidr`: the results of OpenTofu's `cidrsubnet`, `cidrhost` and `cidrnetmask`. */
import { definePackage, fail, func } from "../define.ts";
import { int, integer, refine, string } from "../parameters.ts";
import { addressIn, formatAddress, maskOf, parseAddress, type Prefix, sizeOf, unmapped } from "./address.ts";

function parse(text: string): Prefix {
  const [, host = "", bits] = /^([^/%]*)\/(\d+)$/.exec(text) ?? [];
  // OpenTofu reads leading zeros in an IPv4 address as decimal.
  const address = parseAddress(host.includes(":") ? host : host.replace(/\b0+(?=\d)/g, ""));
  const length = Number(bits);
  if (!address || length > address.width) fail(`invalid CIDR expression: invalid CIDR address: ${text}`);
  if (unmapped(address) !== address) fail(`${text} is an IPv4-mapped address: write it as IPv4`);
  return { address, length };
}

const prefix = refine(string, parse);

function subnet(parent: Prefix, newBits: number, index: bigint): string {
  const length = parent.length + newBits;
  if (newBits < 0) fail(`cannot extend a prefix by ${newBits} bits`);
  if (length > parent.address.width) {
    fail(`insufficient address space to extend prefix of ${parent.length} by ${newBits}`);
  }
  if (index >> BigInt(newBits) !== 0n) {
    fail(`prefix extension of ${newBits} does not accommodate a subnet numbered ${index}`);
  }
  return `${formatAddress(addressIn(parent, index * sizeOf({ ...parent, length })))}/${length}`;
}

function host(network: Prefix, index: bigint): string {
  const size = sizeOf(network);
  if (index >= size || index < -size) {
    fail(`prefix of ${network.length} does not accommodate a host numbered ${index}`);
  }
  return formatAddress(addressIn(network, index < 0n ? size + index : index));
}

export const members = definePackage({
  Subnet: func([prefix, int, integer], subnet),
  Host: func([prefix, integer], host),
  Netmask: func([string], (text) => {
    const mask = maskOf(parse(text));
    return mask.width === 32 ? formatAddress(mask) : fail(`IPv6 addresses cannot have a netmask: ${text}`);
  }),
});
