// A state in MinIO, behind a proxy that adds 30 ms to each request.
import { join } from "node:path";
import { AWS_ENV, Minio, minioProgram, Proxy, stateSetting } from "../../test/support/minio.ts";
import { lengthen } from "../../test/state/lengthen.ts";
import { FORMS } from "./estate.ts";
import { race, ratio, spell, table, type Bench } from "./measure.ts";
import { pravoBench, range, type Setting } from "./setting.ts";

const DELAY_MS = 30;
/** Smaller sizes and a shorter history lower these. */
const MOST = { applied: 1000, opened: 10_000, events: 100_000 };
const APPLY = "apply --auto-approve";

/** Built-in resources, as real providers would take minutes to make so many. */
function builtIn(count: number): string {
  const resource = (index: number) =>
    `value${index}: pravo.#Value & {input: {name: "service-${index}", port: ${index}, sum: "${`${index}`.padStart(64, "0")}"}}`;
  return `package bench\nimport "pravo.dev/pravo"\n${range(count).map(resource).join("\n")}\n`;
}

/** The same root twice: with its state in a directory, and in a bucket. */
class Pair {
  readonly local: Bench;
  readonly shared: Bench;
  readonly #minio: Minio;
  readonly #proxy: Proxy;
  readonly #rounds: number;

  constructor(setting: Setting, minio: Minio, proxy: Proxy) {
    this.local = pravoBench(setting);
    this.shared = pravoBench(setting, AWS_ENV);
    this.#minio = minio;
    this.#proxy = proxy;
    this.#rounds = setting.rounds;
  }

  async specify(text: string): Promise<void> {
    for (const bench of [this.local, this.shared]) {
      bench.write("main.cue", text);
      await bench.run("init");
    }
  }

  async emptyStates(): Promise<void> {
    for (const bench of [this.local, this.shared]) bench.remove("pravo.state", "out", ".pravo/roots");
    const place = this.#proxy.to(await this.#minio.newBucket());
    this.shared.write("state.cue", `package bench\n${stateSetting(place)}`);
  }

  /** The cells of a row. The requests are the most that any round made. */
  async compare(line: string, expected: RegExp, prepare?: () => unknown): Promise<(string | number)[]> {
    const { requests } = this.#proxy;
    let most = 0;
    const [ours, theirs] = await race(
      this.#rounds,
      async () => {
        await prepare?.();
        return this.local.run(line, expected);
      },
      async () => {
        requests.length = 0;
        const sample = await this.shared.run(line, expected);
        most = Math.max(most, requests.length);
        return sample;
      },
    );
    return [spell(ours), spell(theirs), ratio(theirs, ours), most];
  }
}

export async function bucket(setting: Setting): Promise<void> {
  const program = await minioProgram();
  if (!program) return;
  const largest = Math.max(...setting.sizes);
  const [applied, opened] = [Math.min(MOST.applied, largest), Math.min(MOST.opened, largest)];
  const events = Math.min(MOST.events, setting.events);
  const minio = new Minio();
  await minio.start(program);
  const proxy = await Proxy.before(minio);
  proxy.delayMs = DELAY_MS;
  const pair = new Pair(setting, minio, proxy);
  const { local, shared } = pair;
  const row = table(`A state in a bucket, ${DELAY_MS} ms away`, [
    "Resources",
    "Command",
    "Local",
    "Bucket",
    "Times as long",
    "Requests",
  ]);
  try {
    await pair.specify(FORMS.fields(applied / 4, 60000));
    const first = await pair.compare(APPLY, new RegExp(`${applied} added`), () => pair.emptyStates());
    row(applied, "First apply", ...first);
    row(applied, "No-change plan", ...(await pair.compare("plan", /No changes/)));

    await pair.emptyStates();
    await pair.specify(builtIn(opened));
    await local.run(APPLY, new RegExp(`${opened} added`));
    const state = join(local.directory, "pravo.state");
    await lengthen(state, events);
    await shared.run(["state", "push", state]);
    const last = new RegExp(`^value${opened - 1}$`, "m");
    const listed = await pair.compare("state list", last, () => shared.remove(".pravo/replicas"));
    row(opened, `\`state list\` after ${events} events, with no replica`, ...listed);
    // A machine's first write probes the store, which is no part of a warm plan.
    await shared.run("plan", /No changes/);
    row(opened, "No-change plan", ...(await pair.compare("plan", /No changes/)));
  } finally {
    for (const bench of [local, shared]) bench.dispose();
    proxy.stop();
    await minio.stop();
  }
}
