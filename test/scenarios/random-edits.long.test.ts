// Random edits over resources that name real files. After every default apply that succeeds, the files must be
// exactly those declared, and a plan that reads and plans everything must be empty.
// For a longer search: PRAVO_TEST_SEEDS=100.
import { createHash } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { expect } from "vitest";
import yauzl from "yauzl";
import { Random } from "../cue/fuzz/random.ts";
import { SEEDS } from "../history/driver.ts";
import { estate, type Estate } from "../support/estate.ts";
import { providerTest } from "../support/providers.ts";

const EDITS = 10;
const NAMES = "abcdefg".split("");

interface File {
  name: string;
  content: string;
  /** Its label in a struct. Without one it is an element of a list. */
  label?: string;
  from?: string;
  sensitive?: boolean;
  /** Its name passes through a `#Value`, so a new one is known only at apply. */
  late?: boolean;
  /** It is created only after the gate, and so not in an apply that fails. */
  gated?: boolean;
  /** A reader makes its destroy slow, so that creates overtake it. */
  slow?: boolean;
  createFirst?: boolean;
}

class Model {
  files: File[] = [];
  /** What the user keeps under site/, beside the page that pravo writes there. */
  readonly sources = new Map([["index.html", "0"]]);
  page = "0";
  version = 0;
  gate = 0;
  broken = false;
  readonly archive: "#Resource" | "#Data";
  #counter = 0;

  constructor(readonly random: Random) {
    this.archive = random.pick(["#Resource", "#Data"]);
    for (let count = 0; count < 3; count++) this.#insert();
  }

  addressOf(file: File): string {
    return file.label
      ? `named.${file.label}`
      : `listed[${this.files.filter(({ label }) => !label).indexOf(file)}]`;
  }

  text(): string {
    const body = ({ name, content, from, sensitive, late, gated, createFirst }: File, key: string) =>
      `$local.#Resource.local${sensitive ? "_sensitive" : ""}_file & {${[
        `filename: "out/${late ? `\\(names[${key}].output)` : name}"`,
        `content: "${content}"`,
        ...(from ? [`$from: "named.${from}"`] : []),
        ...(gated ? ["$depends_on: [gate]"] : []),
        ...(createFirst ? ["$lifecycle: create_before_destroy: true"] : []),
      ].join(", ")}}`;
    const keyOf = (file: File) => JSON.stringify(this.addressOf(file));
    const each = (wanted: (file: File) => unknown, spell: (file: File) => string) =>
      this.files.filter(wanted).map(spell).join(",\n");
    return `
gate: $random.#Resource.random_integer & {min: ${this.broken ? 9 : 1}, max: 5, seed: "${this.gate}"}
names: {${each(
      ({ late }) => late,
      (file) => `${keyOf(file)}: pravo.#Value & {input: "${file.name}"}`,
    )}}
listed: [${each(
      ({ label }) => !label,
      (file) => body(file, keyOf(file)),
    )}]
named: {${each(
      ({ label }) => label,
      (file) => `${file.label}: ${body(file, keyOf(file))}`,
    )}}
waits: {${each(
      ({ slow }) => slow,
      (file) =>
        `${keyOf(file)}: $time.#Resource.time_sleep & {destroy_duration: "150ms", triggers: id: ${this.addressOf(file)}.id}`,
    )}}
page: $local.#Resource.local_file & {filename: "site/page.html", content: "${this.page}"}
zip: $archive.${this.archive}.archive_file & {type: "zip", source_dir: "site", output_path: "site.zip", $depends_on: [page]}
hash: pravo.#Value & {input: zip.output_sha256}
copy: $local.#Resource.local_file & {filename: "out/\\(zip.output_sha256).zip", source: zip.output_path}
release: $local.#Resource.local_file & {filename: "out/release", content: "${this.version} \\(hash.output)"}
ids: pravo.#Output & {value: [release.id, for file in listed {file.id}]}`;
  }

  /** Makes one edit, and says which. */
  edit(root: Estate): string {
    const { random } = this;
    const file = random.pick(this.files);
    const other = random.pick(this.files);
    const edits: Record<string, () => unknown> = {
      insert: () => this.#insert(),
      remove: () => this.files.length > 1 && this.files.splice(this.files.indexOf(file), 1),
      reorder: () => (this.files = random.shuffled(this.files)),
      "swap names": () => ([file.name, other.name] = [other.name, file.name]),
      "rename file": () => (file.name = this.#freeName() ?? file.name),
      "rename address": () =>
        Object.assign(file, { from: undefined, label: random.chance(70) ? this.#label() : undefined }),
      move: () => !file.from && Object.assign(file, { from: file.label, label: this.#label() }),
      "change type": () => !file.from && (file.sensitive = !file.sensitive),
      "change content": () => (file.content = this.#fresh()),
      "change source": () => this.sources.set(random.pick(["index.html", "more.html"]), this.#fresh()),
      "change page": () => (this.page = this.#fresh()),
      "raise version": () => this.version++,
      "delete by hand": () => root.exists(`out/${file.name}`) && root.write({ [`out/${file.name}`]: null }),
      "edit by hand": () =>
        root.exists(`out/${file.name}`) && root.write({ [`out/${file.name}`]: "by hand" }),
    };
    const name = random.pick(Object.keys(edits));
    edits[name]();
    return name;
  }

  write(root: Estate): void {
    root.declare(this.text());
    root.write(Object.fromEntries([...this.sources].map(([name, text]) => [`site/${name}`, text])));
  }

  #insert(): void {
    const { random } = this;
    const name = this.#freeName();
    if (name === undefined) return;
    this.files.splice(random.below(this.files.length + 1), 0, {
      name,
      content: random.chance(30) ? "same" : this.#fresh(),
      label: random.chance(35) ? this.#label() : undefined,
      late: random.chance(25),
      gated: random.chance(30),
      slow: random.chance(40),
      createFirst: random.chance(10),
    });
  }

  #freeName(): string | undefined {
    return this.random.pick(NAMES.filter((name) => this.files.every((file) => file.name !== name)));
  }

  #label(): string {
    return `f${this.#fresh()}`;
  }

  #fresh(): string {
    return `${++this.#counter}`;
  }
}

function membersOf(zip: Buffer): Promise<Record<string, string>> {
  return new Promise((resolve, reject) => {
    yauzl.fromBuffer(zip, { lazyEntries: true }, (error, archive) => {
      if (error) return reject(error);
      const members = {};
      archive.on("end", () => resolve(members));
      archive.on("entry", (entry) =>
        archive.openReadStream(entry, (_, stream) => {
          members[entry.fileName] = "";
          stream
            .on("data", (chunk) => (members[entry.fileName] += chunk))
            .on("end", () => archive.readEntry());
        }),
      );
      archive.readEntry();
    });
  });
}

async function check(root: Estate, model: Model, story: string): Promise<void> {
  const zip = readFileSync(root.path("site.zip"));
  const hash = createHash("sha256").update(zip).digest("hex");
  expect(await membersOf(zip), story).toEqual({
    ...Object.fromEntries(model.sources),
    "page.html": model.page,
  });
  const found = readdirSync(root.path("out")).map((name) => [
    name,
    readFileSync(root.path(`out/${name}`), "latin1"),
  ]);
  expect(Object.fromEntries(found), story).toEqual({
    ...Object.fromEntries(model.files.map(({ name, content }) => [name, content])),
    [`${hash}.zip`]: zip.toString("latin1"),
    release: `${model.version} ${hash}`,
  });
  const plan = await root.run("plan --full --refresh=all --detailed-exitcode");
  expect(plan.code, `${story}\n${plan.output}`).toBe(0);
}

/** The one failure that no order can avoid: with create_before_destroy, an object that is its own replacement. */
const OWN_REPLACEMENT = "destroying the old object removed its replacement too";

providerTest.each(SEEDS.flatMap((seed) => [2 * seed, 2 * seed + 1]))(
  "every default apply leaves exactly the declared files (seed %i)",
  async (seed) => {
    const random = new Random(seed);
    const model = new Model(random);
    const root = await estate(`// $time\n${model.text()}`);
    let story = "";
    const run = async (command: string[]) => {
      model.write(root);
      const result = await root.run(command);
      story += `\n${model.text()}\n$ pravo ${command.join(" ")}\n${result.output.replace(/^ {2}[-+~ ] .*\n/gm, "")}`;
      return result;
    };
    const apply = ["apply", "--auto-approve"];

    for (let step = 0; step < EDITS; step++) {
      story = step === 0 ? "" : `edits: ${random.several(1, 3, () => model.edit(root)).join(", ")}`;
      const detour = step === 0 ? "none" : random.pick(["none", "none", "target", "failure", "saved"]);
      if (detour === "target") await run([...apply, "--target", model.addressOf(random.pick(model.files))]);
      if (detour === "saved" && (await run(["plan", "--out", "../plan"])).code === 0)
        await run(["apply", "../plan"]);
      if (detour === "failure") {
        Object.assign(model, { broken: true, gate: model.gate + 1 });
        expect((await run(apply)).code, story).toBe(1);
        model.broken = false;
      }
      if (detour !== "none" && random.chance(50)) story += `\nedit: ${model.edit(root)}`;

      let result = await run(apply);
      for (let tries = 0; tries < NAMES.length && result.stderr.includes(OWN_REPLACEMENT); tries++)
        result = await run(apply);
      expect(result.code, story).toBe(0);
      await check(root, model, story);
      for (const file of model.files) file.from = undefined;
    }
  },
);
