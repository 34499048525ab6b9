import { describe, expect, test } from "vitest";
import { parseAddress } from "../../src/model/address.ts";
import { failure, plain, SCHEMAS, UNKNOWN, useModule } from "./support.ts";

const { specify, refusal, load } = useModule();

const PAGE = `#Page: {via!: cloud.#Provider, slug: string, html: via.#Resource.box & {name: slug}}\n`;

describe("the walk", () => {
  test("takes regular fields and list elements in order, and nothing else", async () => {
    const { addresses, specification } = await specify(`
      z: #Box & {name: "z"}
      shards: [for i in [0, 1] {#Box & {name: "\\(i)"}}]
      dns: "ap-south": $cloud.#Data.box & {name: "d"}
      _hidden: #Box & {name: "h"}
      copy: _hidden
      maybe?: #Box & {name: "m"}
      patterns: [string]: #Box
      twin: z
      out: inner: pravo.#Output & {value: 1}`);
    expect(addresses()).toEqual(["z", "shards[0]", "shards[1]", 'dns."ap-south"', "copy"]);
    expect(specification.survey().outputs).toEqual(["out.inner"]);
    expect(specification.survey(parseAddress("shards")).nodes).toHaveLength(2);
    for (const address of ["twin", "shards", "z.name", "nothing.here"]) {
      expect(specification.node(parseAddress(address))).toBeUndefined();
    }
    expect(specification.survey(parseAddress("nothing")).nodes).toEqual([]);
  });

  test("validate counts each kind", async () => {
    const root = await load(`
      a: #Box & {name: "a"}
      v: pravo.#Value
      d: $cloud.#Data.box & {name: "d"}
      e: $cloud.#Ephemeral.lease
      c: $cloud.#Function.join & {args: [""]}
      o: pravo.#Output & {value: a}`);
    const counts = { resources: 2, dataSources: 1, ephemerals: 1, calls: 1, outputs: 1, providers: 1 };
    expect(await root.validate(SCHEMAS)).toEqual({ ...counts, warnings: [] });
  });

  test.each([
    ['Web: #Box & {name: "a"}, web: #Box & {name: "b"}', "the addresses Web and web differ only in case"],
    ['a: pravo.#Value & {input: #Box & {name: "x"}}', "a.input is declared inside a, and nodes cannot nest"],
    ['a: pravo.#Output & {value: #Box & {name: "x"}}', "a.value is declared inside a, and nodes cannot nest"],
    ['a: {$kind: "module"}', 'a has the $kind "module"'],
    ['g: {$from: "old", x: 1}', "g has $from but holds no resource"],
    ['g: {$from: "g", x: #Box & {name: "x"}}', "g.$from names g itself"],
  ])("refuses %s", async (text, message) => {
    expect(await refusal(text)).toContain(`exit 6: ${message}`);
  });

  test.each([
    'tier: string @tag(tier), if tier == "live" {db: #Box & {name: "db"}}',
    'tier: string @tag(tier), g: {if tier == "live" {db: #Box & {name: "db"}}}',
    'n: int @tag(n,type=int), g: [for i in list.Range(0, n, 1) {#Box & {name: "x"}}]',
    'tier: string @tag(tier), g: "\\(tier)": #Box & {name: "x"}',
    'tier: string @tag(tier), _by: live: #Box & {name: "x"}, g: _by[tier]',
    '_lib: {page: #Box & {name: "x"}}, g: _lib.paeg',
    'g: (#Box & {name: "x"}) | (#Box & {name: "y"})',
  ])("never passes over nodes that it cannot evaluate: %s", async (text) => {
    const { addresses } = await specify(text);
    expect(await failure(addresses)).toMatch(/not concrete|undefined field/);
  });

  test("passes over open plain values that nothing reads", async () => {
    const { addresses } = await specify(
      `t: string @tag(t), u: "x\\(t)", l: [for c in strings.Split(t, "") {c}], a: #Box & {name: "a"}`,
    );
    expect(addresses()).toEqual(["a"]);
  });

  test("finds $from on groups, and not on their aliases", async () => {
    const { specification } = await specify(`
      #Site: {pravo.#Movable, page: #Box & {name: "p"}}
      site: #Site & {$from: "old"}
      twin: site`);
    expect(specification.survey().groupMoves).toEqual([{ to: "site", from: ["old"] }]);
  });
});

describe("providers", () => {
  test("a resource is bound to the struct that its type was selected from", async () => {
    const { node, specification } = await specify(`${PAGE}
      regions: west: cloud.#Provider & {region: "west", $from: "acme/old"}
      #Types: regions.west.#Resource
      #Outer: {p!: cloud.#Provider, inner: #Page & {via: p, slug: "i"}}
      about: #Page & {via: $cloud, slug: "about"}
      deep: #Outer & {p: regions.west}
      short: #Types.box & {name: "s"}
      _own: cloud.#Provider & {region: "hidden"}
      hidden: _own.#Resource.box & {name: "h"}
      v: pravo.#Value`);
    const keys = ["about.html", "deep.inner.html", "short", "hidden", "v"].map(
      (address) => node(address).provider!.key,
    );
    expect(keys).toEqual([
      "cloud.$cloud",
      "cloud.regions.west",
      "cloud.regions.west",
      'cloud."_own"',
      "pravo",
    ]);
    const west = node("short").provider!;
    expect(west.formerSource).toBe("registry.opentofu.org/acme/old");
    expect(plain(specification.providerConfiguration(west).value)).toEqual({ region: "west", token: null });
  });

  test("one struct has the bare local name, whatever its aliases", async () => {
    const { specification } = await specify(`${PAGE} a: #Page & {via: $cloud, slug: "a"}, twin: $cloud`);
    expect(specification.survey().providers.map(({ key }) => key)).toEqual(["cloud"]);
  });

  test("an unfilled input without ! is an instance of its own", async () => {
    const { node } = await specify(`${PAGE.replace("via!", "via")} a: #Page & {slug: "a"}`);
    expect(node("a.html").provider!.key).toBe("cloud.a.via");
  });

  test("what its configuration reads is its edges", async () => {
    const { specification, node } = await specify(`
      a: #Box & {name: "a"}
      $inner: cloud.#Provider & {region: a.id}
      b: $inner.#Resource.box & {name: "b"}`);
    const { edges, value } = specification.providerConfiguration(node("b").provider!);
    expect([edges, plain(value).region]).toEqual([["a"], UNKNOWN]);
  });

  test.each([
    ['a: cloud.#Provider.#Resource.box & {name: "a"}', "a was not built through a provider"],
    [`${PAGE} a: #Page & {slug: "a"}`, "provider a.via was not supplied"],
    [
      `${PAGE} a: #Page & {via: $cloud & {region: "x"}, slug: "a"}`,
      "a.via is an alias of $cloud and sets region",
    ],
    ['$b: cloud.#Provider, a: #Box & $b.#Resource.box & {name: "a"}', "a was built through two providers"],
  ])("refuses %s", async (text, message) => {
    expect(await refusal(text)).toContain(`exit 6: ${message}`);
  });
});

describe("aliases", () => {
  const APP = `db: #Box & {name: "db", labels: a: "1"}, #App: {store: #Box, web: #Box & {name: store.id}}\n`;

  test("an alias is never a second resource, and reads as the original", async () => {
    const { addresses, edges, specification } = await specify(
      `${APP} app: #App & {store: db & {name: =~"^d"}}, all: [db, app.web]`,
    );
    expect(addresses()).toEqual(["db", "app.web"]);
    expect(edges("app.web")).toEqual(["db"]);
    expect(() => specification.checkRest()).not.toThrow();
  });

  test.each([
    ['twin: db & {note: "x"}', "twin is an alias of db and sets note, which db does not"],
    ['twin: db & {labels: b: "2"}', "sets labels.b"],
    ["twin: db & {$lifecycle: prevent_destroy: true}", "sets $lifecycle.prevent_destroy"],
    ['twin: db & {name: =~"^x"}', "twin.name: invalid value"],
    ['g: {n: *"a" | string, x: #Box & {name: n}}, h: g & {n: "b"}', "h.x is an alias of g.x and sets name"],
  ])("refuses %s", async (text, message) => {
    expect(await refusal(APP + text)).toContain(message);
  });

  test("a constraint on a computed attribute of an alias is checked once there is a value", async () => {
    const { specification, supply } = await specify(`${APP} twin: db & {size: <5}`);
    supply("db", { size: 4 });
    specification.checkRest();
    supply("db", { size: 5 });
    expect(await failure(() => specification.checkRest())).toContain("twin.size: invalid value 5");
  });
});

describe("edges", () => {
  const PORTS = `ports: {for z in ["x", "y"] {(z): #Box & {name: z}}}, a: #Box & {name: "a"}\n`;

  test.each([
    ["name: a.name", ["a"]],
    ['name: "r", _via: a.id, note: "n-\\(_via)"', ["a"]],
    ['name: ports["x"].id', ["ports.x"]],
    ['name: "\\(len(ports))"', ["ports"]],
    ['name: "r", zones: [for p in ports {p.id}], note: ports.x.id', ["ports"]],
    ["name: strings.Join([for p in ports {p.id}], a.id)", ["ports", "a"]],
    ['name: "r", if a.name == "no" {note: "n"}', ["a"]],
    ['name: "r", if a.name == "no" {size: 1}', ["a"]],
    ['name: "r", $depends_on: [ports, ports.x, a.id]', ["ports", "a"]],
    ['name: "r", $depends_on: [for p in ports {p}]', ["ports"]],
    ['name: "r", $depends_on: [twins]', ["ports"]],
    ['name: "r", $depends_on: chosen', ["a", "ports.y"]],
    ['name: "r", $depends_on: [settings]', ["a"]],
    ['name: "r", zones: [for k, _ in settings {k}]', []],
  ])("%s", async (body, expected) => {
    const { edges } = await specify(
      `${PORTS} twins: ports, chosen: [a, ports.y], settings: id: a.id, r: #Box & {${body}}`,
    );
    expect(edges("r").toSorted()).toEqual(expected.toSorted());
  });

  test("a container used as a value is one edge", async () => {
    const { edges, output } = await specify(
      `${PORTS} r: pravo.#Value & {input: all: ports}, o: pravo.#Output & {value: ports}`,
    );
    expect([edges("r"), output("o").edges]).toEqual([["ports"], ["ports"]]);
  });

  test("a loop's own element is an edge to that member alone", async () => {
    const { edges } = await specify(`${PORTS} readers: {for k, p in ports {(k): #Box & {name: p.id}}}`);
    expect(edges("readers.y")).toEqual(["ports.y"]);
  });

  test("members of one collection may read each other", async () => {
    const { edges } = await specify(
      `ids: [for i in [0, 1, 2] {#Box & {name: "n", if i > 0 {note: ids[i-1].id}}}]`,
    );
    expect(["ids[0]", "ids[1]", "ids[2]"].map(edges)).toEqual([[], ["ids[0]"], ["ids[1]"]]);
  });

  test("positions are those of the references", async () => {
    const { specification, node } = await specify(
      `a: #Box & {name: b.id}\nb: #Box & {\nname: "b"\n$depends_on: [a]\n}`,
    );
    expect(specification.positionOf(node("a"), parseAddress("b"))).toBe("main.cue:3:18");
    expect(specification.positionOf(node("b"), parseAddress("a"))).toMatch(/^main.cue:6:/);
  });
});

describe("collections that wait for apply", () => {
  const A = `a: #Box & {name: "a"}\n`;

  test.each([
    ["g: {for z in a.zones {(z): #Box & {name: z}}}", "g", "g.east"],
    ["g: [for z in a.zones {#Box & {name: z}}]", "g", "g[0]"],
    ["g: [string]: #Box, g: {for z in a.zones {(z): name: z}}", "g", "g.east"],
    ["#G: {[string]: #Box}, g: #G & {for z in a.zones {(z): name: z}}", "g", "g.east"],
    ["for z in a.zones {g: (z): #Box & {name: z}}", "g", "g.east"],
    ['if len(a.zones) > 0 {g: #Box & {name: "g"}}', "g", "g"],
    ['_t: {x: #Box & {name: "x"}}, g: {for z in a.zones {(z): _t}}', "g", "g.east.x"],
    ['for z in a.zones {"n-\\(z)": #Box & {name: z}}', "", '"n-east"'],
  ])("%s", async (text, place, member) => {
    const { specification, supply, addresses } = await specify(A + text);
    expect(specification.survey()).toMatchObject({
      edges: ["a"],
      unexpanded: [{ address: place, edges: ["a"] }],
    });
    supply("a", { zones: ["east"] });
    expect(addresses()).toEqual(["a", member]);
    expect(specification.survey().unexpanded).toEqual([]);
  });

  test.each([
    ['g: {fixed: #Box & {name: "f"}, for z in a.zones {(z): #Box & {name: z}}}', "g.fixed", "g.east"],
    ['g: [string]: #Box, g: {fixed: name: "f", for z in a.zones {(z): name: z}}', "g.fixed", "g.east"],
    ['fixed: #Box & {name: "f"}, for z in a.zones {(z): #Box & {name: z}}', "fixed", "east"],
  ])("does not hold up the nodes beside it: %s", async (text, fixed, member) => {
    const { value, edges, supply, addresses } = await specify(A + text);
    expect([value(fixed), edges(fixed), edges("a")]).toMatchObject([{ name: "f", note: null }, [], []]);
    supply("a", { zones: ["east"] });
    expect(addresses().sort()).toEqual(["a", fixed, member].sort());
  });

  test("a plain unknown is not one", async () => {
    const { specification } = await specify(`${A}
      id: a.id
      names: [for z in a.zones {"n-\\(z)"}]
      byZone: {for z in a.zones {(z): {size: 1}}}
      if a.size > 1 {big: true}`);
    expect(specification.survey().unexpanded).toEqual([]);
  });

  test("a stated value expands at once, and is named as what it turned on", async () => {
    const { specification, supply, addresses } = await specify(`${A}
      g: "\\(a.name)": #Box & {name: "x"}
      h: {if a.name == "b" {x: #Box & {name: "x"}}}`);
    expect([addresses(), specification.survey().edges]).toEqual([["a", "g.a"], ["a"]]);
    supply("a", { name: "b" });
    expect(addresses()).toEqual(["a", "g.b", "h.x"]);
    expect(specification.node(parseAddress("g.a"))).toBeUndefined();
  });
});
