// Loaded before each test file, and into commands that are allowed to download: no name but localhost
// resolves, so a mistake in a test or in pravo cannot lead to a real registry.
import dns from "node:dns";

const { lookup } = dns;

dns.lookup = (hostname, ...rest) => {
  if (["localhost", "127.0.0.1", "::1"].includes(hostname)) return lookup(hostname, ...rest);
  const refusal = Object.assign(new Error(`getaddrinfo ENOTFOUND ${hostname}`), { code: "ENOTFOUND" });
  return process.nextTick(rest.at(-1), refusal);
};
