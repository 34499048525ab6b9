import { describe, expect, test } from "vitest";
import { readArguments, splitCommand } from "../../commands/frame/argv.ts";
import { scratch } from "../support/cli.ts";

describe("flags", () => {
  const table = {
    tag: { type: "option", char: "t" },
    target: { type: "option" },
    refresh: { type: "option" },
    reason: { type: "option" },
    "auto-approve": { type: "boolean" },
  };
  const read = (line: string) => readArguments(line.split(" "), table);

  test.each([
    ["-target a --target=b -target=c", ["--target=a", "--target=b", "--target=c"], []],
    ["-t k=v -t=k=v -tk=v", ["--tag=k=v", "--tag=k=v", "--tag=k=v"], []],
    ["--refresh false", ["--refresh=all"], ["false"]],
    ["-refresh=false", ["--refresh=false"], []],
    ["-auto-approve=false plan", [], ["plan"]],
    ["-auto-approve=true", ["--auto-approve"], []],
    ["--reason -auto-approve", ["--reason=-auto-approve"], []],
    ["-1 -- -target", [], ["-1", "-target"]],
  ])("%s", (line, flags, operands) => {
    expect(read(line)).toEqual({ flags, operands, mistake: undefined });
  });

  test.each([
    ["-targte=a", "unknown flag -targte", "Did you mean --target?"],
    ["--token=abc", "unknown flag --token", undefined],
    ["--auto-approve=no", "--auto-approve takes no value", undefined],
    ["--target", "--target needs a value", undefined],
  ])("%s is refused", (line, message, hint) => {
    expect(read(line).mistake).toMatchObject({ message, hint });
  });

  test("global flags may stand before and inside the command's name", () => {
    const argv = ["--reason", "state", "state", "-auto-approve", "log", "log"];
    expect(splitCommand(argv, ["state:log", "plan"], table)).toEqual({
      path: ["state", "log"],
      rest: ["--reason", "state", "-auto-approve", "log"],
    });
  });
});

describe("the command line", () => {
  test("version names pravo and the language", async () => {
    expect(await scratch().ok("--version")).toMatch(/^pravo \d+\.\d+\.\d+\ncue v0\.\d+\.\d+\n$/);
  });

  test.each([
    ["aply", 'Error: unknown command "aply"\nHint: Did you mean "pravo apply"?\n'],
    ["state lsit", 'Error: unknown command "state lsit"\nHint: Did you mean "pravo state list"?\n'],
    ["blame web", 'Error: unknown command "blame"\nHint: Did you mean "pravo state blame"?\n'],
    ["taint web", 'Error: unknown command "taint"\nHint: In pravo, use "pravo apply --replace ADDR".\n'],
    [
      "init -input=false",
      "Error: unknown flag -input\nHint: Leave it out. To apply unattended, use --auto-approve.\n",
    ],
    ["plan -var a=1", "Error: unknown flag -var\nHint: In pravo, use -t KEY=VALUE, which fills @tag(KEY).\n"],
    ["plan now", 'Error: unexpected argument: now\nHint: Run "pravo plan --help" for usage.\n'],
    ["state show", 'Error: missing ADDR\nHint: Run "pravo state show --help" for usage.\n'],
    ["-C nowhere plan", "Error: cannot change to the directory nowhere: no such file or directory\n"],
    ["\u001b[2J", 'Error: unknown command "\\u001b[2J"\nHint: Run "pravo --help" for a list.\n'],
  ])("%j exits 1 with one clear message", async (argv, stderr) => {
    expect(await scratch().run(argv, { input: "web\n" })).toMatchObject({ code: 1, stdout: "", stderr });
  });

  test("an error is also JSON, except where the output is read as a value", async () => {
    const root = scratch();
    expect((await root.run("--json plan now")).stdout).toBe(
      '{"code":1,"kind":"error","message":"unexpected argument: now"}\n',
    );
    expect(await root.run("output --json a b")).toMatchObject({ code: 1, stdout: "" });
  });

  test("help has examples, and no colour in a pipe", async () => {
    const help = await scratch().ok("state log -h", { env: { FORCE_COLOR: "1" } });
    expect(help).toContain("USAGE\n  $ pravo state log [ADDR] [FLAGS]\n");
    expect(help).toMatch(/EXAMPLES\n[^]*\$ pravo state log/);
    expect(help).not.toContain("\u001b");
  });

  /** Runs a script in the command's process before it starts. */
  const preload = (script: string) => ({
    NODE_OPTIONS: `--import=data:text/javascript,${encodeURIComponent(script)}`,
  });

  test("a terminal gets colour unless it is refused", async () => {
    const root = scratch(
      {},
      preload("Object.assign(process.stderr, { isTTY: true, getWindowSize: () => [80, 24] })"),
    );
    expect((await root.run("aply")).stderr).toContain("\u001b[1;31mError:\u001b[0m");
    expect((await root.run("--no-color aply")).stderr).toMatch(/^Error:/);
    expect((await root.run("aply", { env: { NO_COLOR: "1" } })).stderr).toMatch(/^Error:/);
  });

  test("a bug says that it is one, and shows its trace only with -vv", async () => {
    const root = scratch(
      { "a.cue": "a: 1" },
      preload('Buffer.prototype.equals = () => { throw new TypeError("broken") }'),
    );
    const { code, stderr } = await root.run("fmt");
    expect(code).toBe(1);
    expect(stderr).toMatch(/^Error: internal error: broken\nHint: This is a bug in pravo\.[^\n]*\n$/);
    expect((await root.run("fmt -vv")).stderr).toMatch(/TypeError: broken\n +at /);
  });

  test("a reader that goes away is no error", async () => {
    const running = scratch().start("--help");
    running.child.stdout.destroy();
    expect(await running.done).toMatchObject({ code: 0, stderr: "" });
  });
});
