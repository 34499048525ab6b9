// The evaluator against the reference implementation.
import { referenceCue } from "../../test/support/tools.ts";
import { Bench, race, ratio, spell, table } from "./measure.ts";
import { pravoBench, range, type Setting } from "./setting.ts";

/** Closed structs with defaults and bounds, each reading two others. */
function services(count: number): string {
  const each = (index: number) => {
    const [previous, parent] = [`service${Math.max(index - 1, 0)}`, `service${index >> 1}`];
    return `service${index}: #Service & {name: "s${index}", port: ${1024 + index}, upstream: ${previous}.url, peers: [${parent}.name], labels: tier: "t${index % 3}"}`;
  };
  return `package bench

#Service: {
	name!:    =~"^[a-z][a-z0-9]*$"
	port:     int & >0 & <1000000
	protocol: *"https" | "http"
	replicas: *2 | int & >=1
	url:      "\\(protocol)://\\(name):\\(port)"
	upstream: string
	peers: [...string]
	labels: {[string]: string} & {app: name}
}
${range(count).map(each).join("\n")}
`;
}

export async function evaluation(setting: Setting): Promise<void> {
  const cue = setting.alone ? undefined : await referenceCue();
  const row = table("Evaluating CUE", ["Structs", "`pravo eval --json`", "`cue export`", "Times faster"]);
  for (const size of setting.sizes) {
    const ours = pravoBench(setting);
    const theirs = cue === undefined ? [] : [new Bench([cue], { CUE_REGISTRY: "none" })];
    for (const bench of [ours, ...theirs]) bench.write("main.cue", services(size));
    const last = new RegExp(`"url": "https://s${size - 1}:`);
    const contenders = [
      () => ours.run("eval --json", last),
      ...theirs.map((bench) => () => bench.run("export", last)),
    ];
    const [pravo, reference] = await race(setting.rounds, ...contenders);
    row(size, spell(pravo), reference ? spell(reference) : "", reference ? ratio(reference, pravo) : "");
    for (const bench of [ours, ...theirs]) bench.dispose();
  }
}
