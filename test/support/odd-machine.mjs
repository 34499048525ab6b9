// Loaded into a command to set its clock ahead by PRAVO_TEST_AHEAD_MS, and with PRAVO_TEST_NO_PROC to make it run
// as on a machine that has no /proc and none of this one's processes.
import fs from "node:fs";
import { syncBuiltinESMExports } from "node:module";

const ahead = Number(process.env.PRAVO_TEST_AHEAD_MS ?? 0);
const { now } = Date;
globalThis.Date = class extends Date {
  static now = () => now() + ahead;

  constructor(...given) {
    super(...(given.length > 0 ? given : [Date.now()]));
  }
};

function fail(code) {
  throw Object.assign(new Error(code), { code });
}

if (process.env.PRAVO_TEST_NO_PROC) {
  for (const name of ["readFileSync", "readlinkSync"]) {
    const read = fs[name];
    fs[name] = (path, ...rest) => (String(path).startsWith("/proc/") ? fail("ENOENT") : read(path, ...rest));
  }
  const kill = process.kill.bind(process);
  process.kill = (pid, signal) => (signal === 0 && pid > 0 ? fail("ESRCH") : kill(pid, signal));
  syncBuiltinESMExports();
}
