// A provider on protocol 6, with dynamic values and identities.
import { Servers } from "../support/server.ts";
import { DEPLOYMENTS, KUBERNETES, startKubernetes, TOKEN } from "./kubernetes.ts";
import { describeLifecycle, type Estate } from "./lifecycle.ts";
import { requiredProvider } from "./provider.ts";

const CONFIG_MAPS = "/api/v1/namespaces/default/configmaps";

/** An unknown string can be planned in a manifest. The result of a function has no type yet, and must wait. */
const ROUNDS = `import "encoding/json"

#Manifest: $k8s.#Resource.kubernetes_manifest
#Map: {apiVersion: "v1", kind: "ConfigMap", metadata: {name: string, namespace: "default"}, data: {...}}

definition: #Manifest & {
	manifest: {
		apiVersion: "apiextensions.k8s.io/v1"
		kind:       "CustomResourceDefinition"
		metadata: name: "widgets.example.com"
		spec: {group: "example.com", scope: "Namespaced", names: {plural: "widgets", kind: "Widget"}}
		spec: versions: [{
			name: "v1", served: true, storage: true
			schema: openAPIV3Schema: type: "object"
			schema: openAPIV3Schema: properties: spec: {type: "object", "x-kubernetes-preserve-unknown-fields": true}
		}]
	}
	wait: [{condition: [{type: "Established", status: "True"}]}]
}
widget: #Manifest & {
	manifest: {apiVersion: "example.com/v1", kind: "Widget", metadata: {name: "first", namespace: "default"}}
	manifest: spec: {ratio: 0.1, mixed: [1, "x"]}
	$depends_on: [definition]
}
origin: $k8s.#Resource.kubernetes_config_map_v1 & {metadata: [{name: "origin"}]}
typed: #Manifest & {manifest: #Map & {metadata: name: "typed", data: uid: origin.metadata[0].uid}}
encoded: #Manifest & {manifest: #Map & {metadata: name: "encoded", data: uid: json.Marshal(origin.metadata[0].uid)}}`;

const RESTLESS = `worker: $k8s.#Resource.kubernetes_deployment_v1 & {
	wait_for_rollout: false
	metadata: [{name: "worker"}]
	spec: [{
		replicas: "\\(_size)"
		selector: [{match_labels: app: "worker"}]
		template: [{metadata: [{labels: app: "worker"}], spec: [{container: [{name: "worker", image: "worker:1"}]}]}]
	}]
}`;

let servers: Servers | undefined;

async function start(): Promise<Estate> {
  servers = new Servers();
  const { host, authority, api, cue, env } = await startKubernetes(servers);
  const byName = async (path: string, pick: (item) => unknown) =>
    Object.fromEntries((await api("GET", path)).items.map((item) => [item.metadata.name, pick(item)]));
  return {
    env,
    secrets: [TOKEN],
    generatedInputs: { SECRET_KUBERNETES_SECRET_V1_LOGIN_DATA: '{"password": "open-sesame"}' },
    providers: {
      "providers.cue": cue,
      "providers.tf": `${requiredProvider("kubernetes")}
provider "kubernetes" {
  host                   = "${host}"
  token                  = "${TOKEN}"
  cluster_ca_certificate = ${JSON.stringify(authority)}
}
`,
    },
    files,
    observe: async () => ({
      configMaps: await byName(CONFIG_MAPS, ({ data }) => data),
      secrets: await byName("/api/v1/namespaces/default/secrets", ({ data }) => atob(data.password)),
      deployments: await byName(DEPLOYMENTS, ({ spec }) => [
        spec.replicas,
        spec.template.spec.containers[0].image,
      ]),
      services: await byName("/api/v1/namespaces/default/services?labelSelector=app", ({ spec }) =>
        spec.ports.map(({ port }) => port),
      ),
    }),
    observed: {
      created: {
        configMaps: { "flags-1": { beta: "off" }, settings: { level: "info" } },
        secrets: { "login-1": "open-sesame" },
        deployments: { web: [1, "web:1"] },
        services: { web: [80] },
      },
      edited: {
        configMaps: { "flags-2": { beta: "off" }, settings: { level: "debug" } },
        secrets: { "login-2": "open-sesame" },
        deployments: { web: [3, "web:2"] },
        services: { web: [80] },
      },
      destroyed: { configMaps: {}, secrets: {}, deployments: {}, services: {} },
    },
    editActions: {
      "kubernetes_config_map_v1.settings": "update",
      "kubernetes_manifest.flags": "delete,create manifest.metadata.name",
      "kubernetes_manifest.web": "update",
      "kubernetes_secret_v1.login": "delete,create metadata.0.name",
    },
    async drift() {
      await api("PATCH", `${DEPLOYMENTS}/web`, { spec: { replicas: 7 } });
      await api("PATCH", `${CONFIG_MAPS}/settings`, { data: { level: "trace" } });
      await api("DELETE", `${CONFIG_MAPS}/flags-2`);
    },
    driftActions: {
      "kubernetes_config_map_v1.settings": "update",
      "kubernetes_manifest.flags": "create",
      "kubernetes_manifest.web": "update",
    },
    inRounds: {
      cue: ROUNDS,
      deferred: ["widget", "encoded"],
      async observe() {
        const { metadata, spec } = await api("GET", "/apis/example.com/v1/namespaces/default/widgets/first");
        const { typed, encoded } = await byName(CONFIG_MAPS, ({ data }) => data);
        const { uid } = (await api("GET", `${CONFIG_MAPS}/origin`)).metadata;
        return [metadata.name, spec, typed.uid === uid, encoded.uid === JSON.stringify(uid)];
      },
      observed: ["first", { ratio: 0.1, mixed: [1, "x"] }, true, true],
    },
    restless: {
      cue: RESTLESS,
      // As its controller would.
      stir: () =>
        api("PATCH", `${DEPLOYMENTS}/worker/status`, { status: { observedGeneration: 1, replicas: 1 } }),
      stirred: ["metadata[0].resource_version"],
      size: async () => (await api("GET", `${DEPLOYMENTS}/worker`)).spec.replicas,
    },
    stranger: {
      create: () => api("POST", CONFIG_MAPS, { metadata: { name: "visitor" }, data: { from: "outside" } }),
      address: "kubernetes_config_map_v1.visitor",
      id: "default/visitor",
      cue: `kubernetes_config_map_v1: visitor: $k8s.#Resource.kubernetes_config_map_v1 & {
	metadata: [{name: "visitor"}]
	data: from: "outside"
}`,
    },
  };
}

function files(edited: boolean) {
  const [version, level, replicas] = edited ? [2, "debug", 3] : [1, "info", 1];
  const metadata = (name: string) => ({ name, namespace: "default" });
  const labels = { app: "web" };
  const container = {
    name: "web",
    image: `web:${version}`,
    ports: [{ containerPort: 8080, protocol: "TCP" }],
  };
  // JSON is both CUE and HCL.
  const web = JSON.stringify({
    apiVersion: "apps/v1",
    kind: "Deployment",
    metadata: metadata("web"),
    spec: {
      replicas,
      selector: { matchLabels: labels },
      template: { metadata: { labels }, spec: { containers: [container] } },
    },
  });
  const flags = JSON.stringify({
    apiVersion: "v1",
    kind: "ConfigMap",
    metadata: metadata(`flags-${version}`),
    data: { beta: "off" },
  });
  return {
    "main.cue": `package estate

kubernetes_config_map_v1: settings: $k8s.#Resource.kubernetes_config_map_v1 & {
	metadata: [{name: "settings"}]
	data: level: "${level}"
}
kubernetes_secret_v1: login: $k8s.#Resource.kubernetes_secret_v1 & {
	metadata: [{name: "login-${version}"}]
	data: password: "open-sesame"
}
kubernetes_manifest: flags: $k8s.#Resource.kubernetes_manifest & {manifest: ${flags}}
kubernetes_manifest: web: $k8s.#Resource.kubernetes_manifest & {
	manifest: ${web}
	field_manager: [{force_conflicts: true}]
}
kubernetes_service_v1: web: $k8s.#Resource.kubernetes_service_v1 & {
	metadata: [{name: kubernetes_manifest.web.object.metadata.name, labels: app: "web"}]
	spec: [{
		selector: kubernetes_manifest.web.object.spec.selector.matchLabels
		port: [{port: 80, target_port: "8080"}]
	}]
}
`,
    "main.tf": `
resource "kubernetes_config_map_v1" "settings" {
  metadata { name = "settings" }
  data = { level = "${level}" }
}
resource "kubernetes_secret_v1" "login" {
  metadata { name = "login-${version}" }
  data = { password = "open-sesame" }
}
resource "kubernetes_manifest" "flags" { manifest = ${flags} }
resource "kubernetes_manifest" "web" {
  manifest = ${web}
  field_manager { force_conflicts = true }
}
resource "kubernetes_service_v1" "web" {
  metadata {
    name   = kubernetes_manifest.web.object.metadata.name
    labels = { app = "web" }
  }
  spec {
    selector = kubernetes_manifest.web.object.spec.selector.matchLabels
    port {
      port        = 80
      target_port = "8080"
    }
  }
}
`,
  };
}

await describeLifecycle("Kubernetes", KUBERNETES, { start, stop: async () => servers?.stop() });
