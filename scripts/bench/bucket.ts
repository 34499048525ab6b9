// A state in MinIO, behind a proxy that adds 30 ms to each request.
import { join } from "node:path";
import { AWS_ENV, Minio, minioProgram, Proxy, stateSetting, type Place } from "../../test/support/minio.ts";
import { FORMS } from "./estate.ts";
import { lengthen } from "./history.ts";
import { race, ratio, spell, table } from "./measure.ts";
import { pravoBench, type Setting } from "./setting.ts";

const DELAY_MS = 30;
const EVENTS_PER_RESOURCE = 10;
const APPLY = "apply --auto-approve";

export async function bucket(setting: Setting): Promise<void> {
  const program = await minioProgram();
  if (!program) return;
  const minio = new Minio();
  await minio.start(program);
  const proxy = await Proxy.before(minio);
  proxy.delayMs = DELAY_MS;
  const row = table(`A state in a bucket, ${DELAY_MS} ms away`, [
    "Resources",
    "Command",
    "Local",
    "Bucket",
    "Times slower",
    "Requests",
  ]);
  try {
    for (const size of setting.sizes) {
      const [local, shared] = [pravoBench(setting), pravoBench(setting, AWS_ENV)];
      const moveTo = (place: Place) => {
        shared.remove(".pravo/roots");
        shared.write("state.cue", `package bench\n${stateSetting(proxy.to(place))}`);
      };
      const compare = async (name: string, line: string, expected: RegExp, prepare = async () => {}) => {
        const [ours, theirs] = await race(
          setting.rounds,
          async () => {
            await prepare();
            return local.run(line, expected);
          },
          () => {
            proxy.requests.length = 0;
            return shared.run(line, expected);
          },
        );
        row(size, name, spell(ours), spell(theirs), ratio(theirs, ours), proxy.requests.length);
      };
      for (const bench of [local, shared]) {
        bench.write("main.cue", FORMS.fields(size / 4, 60000));
        await bench.run("init");
      }

      await compare("First apply", APPLY, new RegExp(`${size} added`), async () => {
        for (const bench of [local, shared]) bench.remove("pravo.state", "out");
        moveTo(await minio.newBucket());
      });
      await compare("No-change plan", "plan", /No changes/);

      await lengthen(join(local.directory, "pravo.state"), size * EVENTS_PER_RESOURCE);
      moveTo(await minio.newBucket());
      await shared.run(`state push ${join(local.directory, "pravo.state")}`);
      const name = `\`state list\` after ${size * EVENTS_PER_RESOURCE} events, with no replica`;
      await compare(name, "state list", new RegExp(`port${size / 4 - 1}\n`), async () =>
        shared.remove(".pravo/replicas"),
      );
      for (const bench of [local, shared]) bench.dispose();
    }
  } finally {
    proxy.stop();
    await minio.stop();
  }
}
