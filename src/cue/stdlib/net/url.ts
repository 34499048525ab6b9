import { fail } from "../define.ts";
import { quote } from "../strconv/quote.ts";
import { parseAddress } from "./address.ts";

function percentEncode(text: string): string {
  return Buffer.from(text).toString("hex").toUpperCase().replace(/../g, "%$&");
}

export function escapePath(text: string): string {
  return text.replace(/[^\w.~$&+=:@-]+/g, percentEncode);
}

export function escapeQuery(text: string): string {
  return text.replace(/[^\w.~ -]+/g, percentEncode).replaceAll(" ", "+");
}

function escapeFault(text: string): string | undefined {
  const bad = /%(?![\da-f]{2}).{0,2}/is.exec(text)?.[0];
  return bad === undefined ? undefined : `invalid URL escape ${quote(bad)}`;
}

export function unescapePath(text: string): string {
  const fault = escapeFault(text);
  if (fault !== undefined) fail(fault);
  return text.replace(/(?:%[\da-f]{2})+/gi, (run) => Buffer.from(run.replaceAll("%", ""), "hex").toString());
}

function hostFault(host: string): string | undefined {
  const open = host.lastIndexOf("[");
  const close = host.lastIndexOf("]");
  if (open > 0) return "invalid IP-literal";
  if (open === 0 && close < 0) return "missing ']' in host";
  const port = open === 0 ? host.slice(close + 1) : (/:[^:]*$/.exec(host)?.[0] ?? "");
  if (!/^(?::\d*)?$/.test(port)) return `invalid port ${quote(port)} after host`;
  const stray = /[ \\^`{|}]/.exec(host)?.[0];
  if (stray !== undefined) return `invalid character ${quote(stray)} in host name`;
  if (open === 0) {
    const literal = host.slice(1, close);
    const valid = !/^[^%]*%(?!25)/.test(literal) && parseAddress(literal.replace("%25", "%"))?.width === 128;
    return valid ? escapeFault(literal) : `invalid host: ${quote(literal)} is not an IPv6 address`;
  }
  // Only bytes outside ASCII may be escaped in a name.
  const escapedAscii = /%(?!25)[0-7][\da-f]/i.exec(host)?.[0];
  return escapedAscii === undefined ? escapeFault(host) : `invalid URL escape ${quote(escapedAscii)}`;
}

function authorityFault(authority: string): string | undefined {
  const at = authority.lastIndexOf("@");
  const user = authority.slice(0, Math.max(at, 0));
  const userFault = /[^\w.:~!$&'()*+,;=%@-]/.test(user) ? "net/url: invalid userinfo" : escapeFault(user);
  return hostFault(authority.slice(at + 1)) ?? userFault;
}

const SCHEME = /^[a-z][a-z\d+.-]*:/i;

function referenceFault(reference: string): string | undefined {
  if (/[^ -~\u0080-\uffff]/.test(reference)) return "net/url: invalid control character in URL";
  if (reference.startsWith(":")) return "missing protocol scheme";
  const [rest = ""] = reference.replace(SCHEME, "").split("?", 1);
  if (!rest.startsWith("/") && SCHEME.test(reference)) return undefined;
  if (/^[^/]*:/.test(rest)) return "first path segment in URL cannot contain colon";
  const [, authority = "", path = ""] = /^(?:\/\/([^/]*))?(.*)$/s.exec(rest) ?? [];
  return authorityFault(authority) ?? escapeFault(path);
}

/** Refuses what is no URL reference (RFC 3986, as leniently as CUE reads it), and says if it is absolute. */
export function checkUrl(url: string): { readonly absolute: boolean } {
  const [reference = ""] = url.split("#", 1);
  const fault = referenceFault(reference) ?? escapeFault(url.slice(reference.length));
  return fault === undefined ? { absolute: SCHEME.test(url) } : fail(`parse ${quote(url)}: ${fault}`);
}
