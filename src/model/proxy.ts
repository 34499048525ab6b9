import { BlockList, isIP } from "node:net";
import { PravoError } from "./diagnostic.ts";

function inSubnet(host: string, network: string, bits: number): boolean {
  const version = isIP(network);
  if (version === 0 || isIP(host) !== version || bits > (version === 4 ? 32 : 128)) return false;
  const family = version === 4 ? "ipv4" : "ipv6";
  const subnet = new BlockList();
  subnet.addSubnet(network, bits, family);
  return subnet.check(host, family);
}

/** An entry of `NO_PROXY` is `*`, a subnet, or an address or domain with an optional port. */
function exempts(entry: string, url: URL): boolean {
  const host = url.hostname.replace(/^\[(.*)\]$/, "$1");
  if (entry === "*" || entry === host) return true;
  const [, network, bits] = /^(.+)\/(\d+)$/.exec(entry) ?? [];
  if (network !== undefined) return inSubnet(host, network, Number(bits));
  const [, domain, port] = /^(?:\*?\.)?(.+?)(?::(\d+))?$/.exec(entry) ?? [];
  if (port !== undefined && port !== (url.port || (url.protocol === "https:" ? "443" : "80"))) return false;
  return domain !== undefined && `.${url.hostname}`.endsWith(`.${domain}`);
}

/** The proxy that the environment names for a URL, if any. */
export function proxyFor(url: URL, env: Readonly<Record<string, string | undefined>>): string | undefined {
  const setting = (name: string): string => env[name] || env[name.toLowerCase()] || "";
  const variable = url.protocol === "https:" ? "HTTPS_PROXY" : "HTTP_PROXY";
  const value = setting(variable);
  const exemptions = setting("NO_PROXY")
    .toLowerCase()
    .split(/[\s,]+/);
  if (value === "" || exemptions.some((entry) => exempts(entry, url))) return undefined;
  const proxy = value.includes("://") ? value : `http://${value}`;
  if (/^https?:/i.test(proxy) && URL.canParse(proxy)) return proxy;
  throw new PravoError("failure", `${variable} is not the URL of an http or https proxy`);
}
