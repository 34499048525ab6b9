// The commands in the manual's prose and tables. Most run on the estate of givens.ts.
import { expect } from "vitest";
import type { Running } from "../../support/cli.ts";
import { trial, type Trial } from "./trial.ts";

/** What the words in capitals stand for, unless a trial says otherwise. */
const OPERANDS = {
  ADDR: "web",
  COMMAND: "drift",
  DIR: "../copy",
  EXPR: "web.filename",
  FILE: "release.plan",
  NAME: "host",
  REV: "before-upgrade",
  TXN: "$(pravo state log web --limit 1 | grep -oP '^\\w+Z-\\w+')",
  TYPE: "local_file",
};

interface Circumstances {
  before?: string;
  /** What the example leaves to its reader: more words, or a further command after `;`. */
  rest?: string;
  operands?: Record<string, string>;
  exit?: string;
  until?: string;
  meanwhile?: string;
}

function spelled(example: string, operands: Record<string, string> = {}): string {
  const meanings = { ...OPERANDS, ...operands };
  const line = example.replace(/\[?\b([A-Z]{2,})\b\]?/g, (whole, word) => meanings[whole] ?? meanings[word]);
  return line.replace(/^(?!pravo )/, "pravo ");
}

function command(example: string | string[], printed: string | RegExp, how: Circumstances = {}): Trial {
  const { before, rest = "", operands, ...marks } = how;
  return trial(
    [example].flat(),
    async (root, ...examples) => {
      if (before) await root.bash(before);
      for (const each of examples)
        expect(await root.bash(`${spelled(each, operands)} ${rest}`, { marks }), each).toMatch(printed);
    },
    "estate",
  );
}

function killed(running: Running) {
  running.signal("SIGKILL");
  return running.done;
}

const DRIFTED = { before: "rm web.conf" };
const SAVED = { before: "pravo plan --replace web --out release.plan" };
const RENAMED = { before: "echo 'config: pravo.#Value & {input: 1}' >> main.cue; pravo apply" };
const EDIT = /release 2 on .* -> "release 3 on/;
const SINCE_TAG = /release 1 on .* -> "release 3 on/;

/** Each way to name a point, and the release that `web` had there. The ids are replaced by that of release 2. */
const POINTS = {
  head: 3,
  "head~2": 1,
  "20270314T091500Z-0a1b2c": 2,
  "0a1b2c": 2,
  "0a1b2c~1": 1,
  "before-upgrade": 1,
  "2027-03-14T09:15:00Z": 3,
  "2027-03-14": 3,
  '"2h ago"': undefined,
  "web@r3": 3,
};

export const COMMANDS = [
  trial(
    Object.keys(POINTS),
    async (root, ...points) => {
      const [, { id }] = await root.json("state log web");
      for (const point of points) {
        const rev = point
          .replace(/^\w+-0a1b2c/, id)
          .replace("0a1b2c", id.slice(-6))
          .replace("2027", "2999");
        const printed = await root.bash(
          `pravo state query '[for r in resources {r.attributes}]' --at ${rev}`,
        );
        expect(/release (\d)/.exec(printed)?.[1], point).toBe(POINTS[point]?.toString());
      }
    },
    "estate",
  ),
  command("pravo --help", /rollback +Return the infrastructure/),
  command("pravo COMMAND --help", "Find what has changed outside pravo"),
  command(["pravo schema TYPE", "pravo schema local_file"], /^\tfilename: string$/m),
  command("eval -e EXPR", /^"web.conf"\n$/),
  command("pravo eval --json", /"two": ?2/, {
    before: "mkdir new; cd new; printf 'package a\\ntwo: 1 + 1' > a.cue",
  }),
  command("plan", "5 records were not read"),
  command("plan --full --refresh=all", "planned 5 of 5"),
  command("pravo plan --refresh", "web (local_file) will be created", DRIFTED),
  command("pravo plan --refresh-only", "web (local_file) no longer exists", DRIFTED),
  command("drift", "1 of 5 resources changed outside pravo", { ...DRIFTED, exit: "2" }),
  command("drift --format markdown", "| `web` |  |  | **gone** | create |", { ...DRIFTED, exit: "2" }),
  command("plan --format markdown", /^\|.*web.*\|$/m, { rest: "--replace web" }),
  command("show --format markdown", /^\|.*web.*\|$/m, { ...SAVED, rest: "release.plan" }),
  command("show TXN", EDIT),
  command("pravo plan --out FILE", "must be replaced", {
    rest: "--replace web >/dev/null; pravo show release.plan",
  }),
  command("pravo apply FILE", "1 added, 0 changed, 1 destroyed", SAVED),
  command("pravo serve FILE", "#plan=saved", { ...SAVED, until: "Ctrl-C" }),
  command("apply --replace ADDR", "1 added, 0 changed, 1 destroyed"),
  command("pravo import ADDR ID", /result: +"abc"/, {
    before: "echo 'assets: $random.#Resource.random_string & {length: 3}' >> main.cue",
    operands: { ADDR: "assets", ID: "abc" },
    rest: "; pravo state show assets",
  }),
  command("pravo rollback --to REV", /release 1 on 10.0.0.0\/16$/, { rest: "; cat web.conf" }),
  command("pravo revert TXN", /release 2 on 10.0.0.0\/16$/, {
    operands: { TXN: "head" },
    rest: "; cat web.conf",
  }),
  command("rollback --write", /release 2 on/, { rest: "--to head~1 >/dev/null; cat main.cue" }),
  command("pravo why ADDR", /web: create/, { before: "rm web.conf; pravo plan --refresh" }),
  command("pravo why config", /config: update/, {
    before: `${RENAMED.before}; sed -i 's/input: 1}/input: 2}/' main.cue`,
  }),
  command("pravo state blame config", /^input .* apply /m, RENAMED),
  command(["state blame web", "state blame web content"], /^content .* apply .*release 3/m),
  command("output NAME", /^"web.example.com"\n$/),
  command("output --raw", /^web.example.com$/, { rest: "host" }),
  command("output --json", /"host": ?"web.example.com"/),
  command("-C DIR", /^"web.example.com"\n$/, {
    before: "cd ..",
    operands: { DIR: "root" },
    rest: "output host",
  }),
  command("state graph --dot", '"web" -> "network"'),
  command("state list --at", /^network\n$/, { rest: "2025-03-01" }),
  command("state show ADDR", /filename: +"web.conf"/),
  command("pravo state show ADDR --show-sensitive", /result: +"\w{9}"/, {
    before:
      "echo 'key: $random.#Resource.random_password & {length: 9, special: false}' >> main.cue; pravo apply",
    operands: { ADDR: "key" },
  }),
  command("state log ADDR", /replace +web +r2 -> r3/),
  command(["state log --patch", "state log web --patch", "pravo state log ADDR --patch"], EDIT),
  command("state diff REV [REV]", /release 1 on .* -> "release 2 on/, { operands: { "[REV]": "head~1" } }),
  command("state diff --spec", /^-web: .*release 1.*\n\+web: .*release 3/m, { rest: "before-upgrade" }),
  command("pravo state tag NAME [REV]", SINCE_TAG, {
    operands: { NAME: "good" },
    rest: "; pravo state diff good",
  }),
  command("state events --from head --follow", '"type":"PlanMade"', {
    until: "PlanMade",
    meanwhile: "pravo plan",
  }),
  command("state replay --to REV --out DIR", "release 1", { rest: "; cat ../copy/spec/main.cue" }),
  command("state replay --out", "release 3", { rest: "../copy; cat ../copy/spec/main.cue" }),
  command("state purge ADDR --before REV", "(purged)", {
    operands: { REV: "head" },
    rest: "; pravo state show web --at before-upgrade",
  }),
  command(["state pull DIR", "pravo state pull DIR"], /^web$/m, {
    rest: "; pravo state list --state ../copy",
  }),
  command("pravo state push DIR", /^web$/m, { before: "mv pravo.state ../copy", rest: "; pravo state list" }),
  command("state import-tfstate --generate", /local_file/, {
    before: "pravo state export-tfstate ../old.tfstate; mkdir ../new; cd ../new",
    rest: "main.cue ../old.tfstate >/dev/null; cat main.cue",
  }),
  command("init", "has been initialised"),
  command("validate", "Success"),
  command("fmt", /^main.cue\n$/, { before: "echo 'a:   1' >> main.cue" }),
  command("apply", "1 added", { before: "echo 'a: pravo.#Value' >> main.cue" }),
  command("destroy", "5 destroyed"),
  command("output", 'host: "web.example.com"'),
  command("import", /^a$/m, {
    before: "echo 'a: pravo.#Value' >> main.cue",
    rest: "a some-id; pravo state list",
  }),
  command("show", "web (local_file) must be replaced", { ...SAVED, rest: "release.plan" }),
  command("providers", "hashicorp/local"),
  trial(
    ["plan -out", "-target", "-replace", "-destroy", "-refresh-only", "-detailed-exitcode"],
    async (root, planOut, target, replace, destroy, refreshOnly, detailed) => {
      expect(await root.run(`${planOut} a.plan ${replace} web ${detailed}`)).toMatchObject({ code: 2 });
      expect(await root.ok("show a.plan")).toContain("web (local_file) must be replaced");
      expect(await root.ok(`plan ${destroy} ${target} cache`)).toContain("1 to destroy");
      expect(await root.ok(`plan ${refreshOnly}`)).toContain("5 refreshed");
    },
    "estate",
  ),
  trial(
    ["state list", "show", "mv", "rm"],
    async (root, list, show, move, remove) => {
      await root.bash(`pravo state ${move} web site; pravo state ${remove} legacy`);
      expect(await root.ok(list)).toBe("cache\ndb_password\nnetwork\nsite\n");
      expect(await root.ok(`state ${show} site`)).toContain('"web.conf"');
    },
    "estate",
  ),
  trial(
    ["state export-tfstate", "state import-tfstate", "pull", "push"],
    async (root, exporting, importing, pull, push) => {
      await root.bash(`pravo ${exporting} ../old.tfstate; pravo ${importing} ../old.tfstate --state ../records
pravo state ${pull} ../copy; pravo state ${push} ../copy --state ../history`);
      const [own, records, history] = await Promise.all(
        ["pravo.state", "../records", "../history"].map((state) => root.json(`state log --state ${state}`)),
      );
      expect(history).toEqual(own);
      expect(records).toMatchObject([{ kind: "import" }]);
      expect(await root.json("state list --state ../records")).toHaveLength(5);
    },
    "estate",
  ),
  trial(
    ["state unlock", "pravo state unlock ADDR", "pravo state unlock --stale", "state unlock --stale"],
    async (root, name, ...examples) => {
      await root.declare('web: $time.#Resource.time_sleep & {create_duration: "1h"}');
      for (const example of [`${name} web`, ...examples]) {
        const holder = root.start("apply --auto-approve");
        await holder.waitFor("web: Creating");
        if (example.includes("--stale")) await killed(holder);
        expect(await root.json("state locks")).toMatchObject([{ addr: "web" }]);
        await root.bash(spelled(example));
        expect(await root.json("state locks"), example).toEqual([]);
        await killed(holder);
        await root.bash("pravo state rm web");
      }
    },
  ),
  trial(
    ["pravo state push pravo.state", "pravo state pull pravo.state"],
    async (root, push, pull) => {
      const local = root.read("main.cue").replace(/^\$settings.*/m, "");
      const shared = `${root.read("main.cue")}\n$settings: state: {bucket: "acme-infra", region: "us-east-1"}`;
      root.write({ "main.cue": local });
      await root.bash("pravo init; pravo apply");
      const log = await root.json("state log");
      root.write({ "main.cue": shared });
      await root.bash(`${push}; rm -r pravo.state; ${pull}`);
      expect(await root.json("state log")).toEqual(log);
      root.write({ "main.cue": local });
      expect(await root.json("state log")).toEqual(log);
    },
    "bucket",
  ),
];
