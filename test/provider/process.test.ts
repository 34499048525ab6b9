import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, readdirSync, readFileSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Client, credentials } from "@grpc/grpc-js";
import { build } from "esbuild";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { createPlugin } from "../../src/provider/plugins.ts";
import { issueCredentials } from "../../src/provider/process/certificate.ts";
import { MAGIC_COOKIE } from "../../src/provider/process/handshake.ts";
import { LastWords } from "../../src/provider/process/last-words.ts";
import { object } from "../lifecycle/values.ts";
import { describeWithProviders, providerBinary } from "../support/providers.ts";
import { bundleProvider } from "../support/test-provider.ts";
import { create, localProvider, raw, start, temporaryDirectory } from "./support.ts";

const plugins = join(import.meta.dirname, "../../src/provider/plugins.ts");

/** A provider that is a shell script. Each start is noted, with its process id and socket directory. */
function scripted(body: string, version = "1.0.0") {
  const home = temporaryDirectory();
  const path = join(home, "terraform-provider-test");
  const notes = join(home, "starts");
  writeFileSync(notes, "");
  const write = (text: string) =>
    writeFileSync(path, `#!/bin/sh\necho "$$ $PLUGIN_UNIX_SOCKET_DIR" >>"${notes}"\n${text}\n`, {
      mode: 0o755,
    });
  write(body);
  const installed = localProvider(path, version);
  const starts = () =>
    readFileSync(notes, "utf8")
      .split("\n")
      .filter(Boolean)
      .map((line) => ({ pid: Number(line.split(" ")[0]), sockets: line.split(" ")[1] }));
  return { home, installed, starts, write, plugin: () => createPlugin(installed, { home, cwd: home }) };
}

const exec = (name: "random" | "null") => `exec "${providerBinary(name)}"`;

/** A zombie, which waits only for someone to collect it, counts as gone. */
function isRunning(pid: number): boolean {
  try {
    if (existsSync("/proc/self")) return !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, "utf8"));
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

describeWithProviders("a provider's process", () => {
  test("is gone, with its socket, once closed", async () => {
    const { plugin, starts } = scripted(exec("null"));
    const provider = await plugin().start();
    expect(starts().map(({ pid }) => isRunning(pid))).toEqual([false, true]);
    await Promise.all([provider.close(), provider.close()]);
    expect(starts().filter(({ pid, sockets }) => isRunning(pid) || existsSync(sockets))).toEqual([]);
  });

  test("is killed if it does not answer Shutdown", async () => {
    const { plugin, starts } = scripted(exec("null"));
    const provider = await plugin().start();
    const { pid } = starts()[1];
    process.kill(pid, "SIGSTOP");
    await provider.close();
    expect(isRunning(pid)).toBe(false);
  });

  test("and its children do not outlive a SIGKILL of pravo", async () => {
    const startChild = "[ -d schemas ] && { sleep 600 >/dev/null 2>&1 & echo $! >child; }";
    const { home, installed, starts } = scripted(`${startChild}\n${exec("null")}`);
    const contents = `import { createPlugin } from ${JSON.stringify(plugins)};
      createPlugin(${JSON.stringify(installed)}, { home: ".", cwd: "." }).start().then(() => console.log("up"));`;
    const outfile = join(home, "host.cjs");
    await build({ stdin: { contents, resolveDir: home }, bundle: true, platform: "node", outfile });
    const host = spawn(process.execPath, [outfile], { cwd: home, stdio: ["ignore", "pipe", "inherit"] });
    onTestFinished(() => void host.kill("SIGKILL"));
    await once(host.stdout, "data");
    const { pid, sockets } = starts()[1];
    const child = Number(readFileSync(join(home, "child"), "utf8"));
    expect([isRunning(pid), isRunning(child), existsSync(sockets)]).toEqual([true, true, true]);
    host.kill("SIGKILL");
    await vi.waitUntil(() => !isRunning(pid) && !isRunning(child), 30_000);
    expect(existsSync(sockets)).toBe(false);
  });

  test("killed from outside, is reported as such", async () => {
    const { plugin, starts } = scripted(exec("null"));
    const provider = await plugin().start();
    process.kill(starts()[1].pid, "SIGKILL");
    await expect(provider.configure(object({}))).rejects.toMatchObject({
      message: "provider pravo/test 1.0.0 crashed (killed by SIGKILL)",
      hint: expect.stringContaining("memory"),
    });
    await provider.close();
  });

  test("answers nobody who lacks pravo's certificate", async () => {
    const { installed, starts } = scripted(exec("null"));
    await start(installed);
    const { sockets } = starts()[1];
    const { key, certificate } = issueCredentials();
    const stranger = credentials.createSsl(null, Buffer.from(key), Buffer.from(certificate), {
      rejectUnauthorized: false,
    });
    for (const security of [credentials.createInsecure(), stranger]) {
      const client = new Client(`unix:${join(sockets, readdirSync(sockets)[0])}`, security);
      const error = await new Promise((resolve) => {
        client.makeUnaryRequest("/tfplugin5.Provider/GetSchema", raw, raw, new Uint8Array(), resolve);
      });
      client.close();
      expect(error).toMatchObject({ code: 14 });
    }
  });

  test("may print and log without limit, and never sees the state's key", async () => {
    const { installed } = scripted(`echo "key=$(env | grep PRAVO_STATE_)"\n${exec("random")}`);
    const lines: string[] = [];
    const keys = ["KEY", "KEY_COMMAND", "NEW_KEY", "NEW_KEY_COMMAND"];
    const env = {
      TF_LOG_SDK: "trace",
      ...Object.fromEntries(keys.map((name) => [`PRAVO_STATE_${name}`, "secret"])),
    };
    const provider = await start(installed, { env, log: (line) => lines.push(line) });
    for (let round = 0; round < 20; round++) await create(provider, "random_pet", object({}));
    expect(lines.join("").length).toBeGreaterThan(500_000);
    expect(lines[0]).toBe("key=");
  });

  test("starts where the temporary directory is too deep for a socket", async () => {
    const { installed } = scripted(exec("null"));
    const deep = join(temporaryDirectory(), "d".repeat(120));
    const home = temporaryDirectory();
    mkdirSync(deep);
    vi.stubEnv("TMPDIR", deep);
    onTestFinished(() => void vi.unstubAllEnvs());
    const schema = await createPlugin(installed, { home, cwd: home }).schema();
    expect(schema.resources.names()).toEqual(["null_resource"]);
  });

  test("that someone else started is used, and left running", async () => {
    const env = { TF_PLUGIN_MAGIC_COOKIE: MAGIC_COOKIE, PLUGIN_UNIX_SOCKET_DIR: temporaryDirectory() };
    const child = spawn(providerBinary("null"), { env, stdio: ["ignore", "pipe", "ignore"] });
    onTestFinished(() => void child.kill("SIGKILL"));
    const address = String(await once(child.stdout, "data")).split("|")[3];
    const location = { kind: "reattach", protocol: 5, network: "unix", address } as const;
    const installed = { ...localProvider(""), location };
    await (await start(installed)).close();
    expect(await (await start(installed)).configure(object({}))).toEqual({ diagnostics: [] });
    child.kill("SIGKILL");
    await once(child, "exit");
    await expect(start(installed)).rejects.toMatchObject({
      hint: expect.stringContaining("TF_REATTACH_PROVIDERS"),
    });
  });
});

describeWithProviders("the schema cache", () => {
  test("spares a start until it is damaged or the binary changes", async () => {
    const { home, plugin, starts, write } = scripted(exec("null"));
    const types = async () => (await plugin().schema()).resources.names();
    expect([await types(), await types(), starts().length]).toEqual([
      ["null_resource"],
      ["null_resource"],
      1,
    ]);

    const [name, ...others] = readdirSync(join(home, "schemas"));
    const file = join(home, "schemas", name);
    expect(others).toEqual([]);
    writeFileSync(file, readFileSync(file, "latin1").replace("null_resource", "null_resourcf"), "latin1");
    expect([await types(), starts().length]).toEqual([["null_resource"], 2]);
    truncateSync(file, 3);
    expect([await types(), await types(), starts().length]).toEqual([
      ["null_resource"],
      ["null_resource"],
      3,
    ]);

    write(exec("random"));
    expect(await types()).toContain("random_pet");
    expect(readdirSync(join(home, "schemas"))).toEqual([name]);
  });

  test("is not kept for a script under development, nor missed where it cannot be written", async () => {
    const developed = scripted(exec("null"), "dev");
    await developed.plugin().schema();
    expect(existsSync(join(developed.home, "schemas"))).toBe(false);
    const blocked = scripted(exec("null"));
    writeFileSync(join(blocked.home, "schemas"), "");
    expect((await blocked.plugin().schema()).protocol).toBe(5);
  });
});

test("reading a cached schema loads no gRPC code", async () => {
  const options = { bundle: true, platform: "node", write: false, metafile: true } as const;
  const { inputs } = (await build({ ...options, entryPoints: [plugins] })).metafile;
  const loaded = new Set(Object.keys(inputs).filter((file) => file.endsWith("provider/plugins.ts")));
  for (const file of loaded) {
    for (const { path, kind, external } of inputs[file].imports) {
      if (kind !== "dynamic-import" && !external) loaded.add(path);
    }
  }
  expect([...loaded].join()).toContain("schema-cache.ts");
  expect([...loaded].join()).not.toContain("channel.ts");
  expect(Object.keys(inputs).join()).toContain("channel.ts");
});

describe("a provider that cannot start", () => {
  test.each([
    ["echo 'no licence' >&2; exit 3", "it ended (exit status 3)\n  no licence"],
    ["echo 'usage: frob'", "it ended (exit status 0)\n  usage: frob"],
    ["echo '1|4|unix|/s|grpc|'; sleep 600", "it speaks protocol 4, and pravo speaks 5 and 6"],
    ["echo '1|5|unix|/s|netrpc|'; sleep 600", "it offers no gRPC connection"],
    [
      "echo '1|5|unix|/s|grpc|'; sleep 600",
      "it offers no certificate, so a connection to it would not be private",
    ],
  ])("%s", async (body, reason) => {
    const { plugin, starts } = scripted(body);
    await expect(plugin().start()).rejects.toMatchObject({
      name: "PravoError",
      message: `provider pravo/test 1.0.0 did not start: ${reason}`,
    });
    expect(isRunning(starts()[0].pid)).toBe(false);
  });

  test("because it is missing or no program", async () => {
    const path = join(temporaryDirectory(), "provider $(echo odd)");
    await expect(start(localProvider(path))).rejects.toMatchObject({ hint: "Check its $path." });
    writeFileSync(path, "");
    await expect(start(localProvider(path))).rejects.toMatchObject({
      message: "provider pravo/test did not start: it ended (permission denied)",
      hint: expect.stringContaining(path),
    });
  });
});

describe("last words", () => {
  const heard = (...lines: string[]) => {
    const words = new LastWords();
    for (const line of lines) words.hear(line);
    return words.toString();
  };

  test("are a panic and its place in the provider", () => {
    const stack = [
      "goroutine 9 [running]:",
      "panic({0x1})",
      "\t/go/src/runtime/panic.go:770 +0x132",
      "main.f()",
    ];
    expect(
      heard(
        "earlier",
        "panic: nil map",
        "[signal SIGSEGV]",
        "",
        ...stack,
        "\t/src/f.go:7 +0x1",
        "\t/src/g.go:8",
      ),
    ).toBe("\n  panic: nil map\n  [signal SIGSEGV]\n  in /src/f.go:7");
  });

  test("leave out routine logs, logged fields and control characters", () => {
    const logs = ['{"@level":"trace","@message":"x"}', '{"@level":"error","@message":"bad","body":"secret"}'];
    expect(heard(...logs, "2024/01/01 [DEBUG] secret", "\u001b[2Jgone")).toBe("\n  bad\n  [2Jgone");
    expect(heard(...Array.from({ length: 500 }, () => "x".repeat(5000))).length).toBeLessThan(4000);
  });
});

test("the dummy example runs from its sources, and checks its inputs", async () => {
  const example = join(import.meta.dirname, "../../examples/dummy");
  expect(() => execFileSync(join(example, "terraform-provider-dummy"), { stdio: "pipe" })).toThrow(
    "provider plugin",
  );
  const provider = await start(localProvider(bundleProvider("dummy", join(example, "provider.ts"))));
  await provider.configure(object({}));
  const faults = async (config: object) =>
    (await provider.validate("managed", "dummy_resource", object(config))).diagnostics.map(
      (each) => each.attribute,
    );
  expect(await faults({ a: "z", b: 9 })).toEqual([]);
  expect(await faults({ a: "zz", b: 9 })).toEqual([["a"]]);
  expect(await faults({ a: "a", b: 10 })).toEqual([["b"]]);
  const config = object({ a: "q", b: 7 });
  expect((await create(provider, "dummy_resource", config)).object).toEqual({ attributes: config });
});
