// A Kubernetes API server on loopback. It has no controllers and no nodes, so nothing that it stores runs.
import { generateKeyPairSync } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { request } from "node:https";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { freePorts, LOOPBACK, type Servers } from "../support/server.ts";
import { condaProgram } from "../support/tools.ts";

const etcd = await condaProgram("etcd=3.4.16", "etcd");
const apiserver = await condaProgram("kubernetes-server=1.34.3", "kube-apiserver");

export const KUBERNETES = { provider: "terraform-provider-kubernetes=3.1.0", programs: [etcd, apiserver] };
export const TOKEN = "token-5e0c77d1";
export const DEPLOYMENTS = "/apis/apps/v1/namespaces/default/deployments";

/** `cue` is a file of the package `estate` that declares the provider as `$k8s`, and `env` is what it reads. */
export async function startKubernetes(servers: Servers) {
  const { dir } = servers;
  const [port, ...etcdPorts] = await freePorts(3);
  const [clients, peers] = etcdPorts.map((each) => `http://${LOOPBACK}:${each}`);
  await servers.start(
    etcd!,
    [
      "--data-dir=etcd",
      "--unsafe-no-fsync",
      `--listen-client-urls=${clients}`,
      `--advertise-client-urls=${clients}`,
      `--listen-peer-urls=${peers}`,
      `--initial-advertise-peer-urls=${peers}`,
      `--initial-cluster=default=${peers}`,
    ],
    { ready: async () => (await fetch(`${clients}/health`)).ok },
  );

  const host = `https://${LOOPBACK}:${port}`;
  const authority = () => readFileSync(join(dir, "apiserver.crt"), "utf8");
  const api = (method: string, path: string, body?: object) =>
    new Promise<ReturnType<typeof JSON.parse>>((resolve, reject) => {
      const type = method === "PATCH" ? "application/merge-patch+json" : "application/json";
      const headers = { authorization: `Bearer ${TOKEN}`, "content-type": type };
      request(host + path, { method, headers, ca: authority() }, (response) => {
        if (response.statusCode! < 300) return resolve(json(response));
        response.resume();
        return reject(new Error(`${method} ${path}: ${response.statusCode}`));
      })
        .on("error", reject)
        .end(body && JSON.stringify(body));
    });
  const { privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
  writeFileSync(join(dir, "accounts.key"), privateKey.export({ type: "pkcs1", format: "pem" }));
  writeFileSync(join(dir, "tokens.csv"), `${TOKEN},admin,1,system:masters\n`);
  await servers.start(
    apiserver!,
    [
      `--etcd-servers=${clients}`,
      `--bind-address=${LOOPBACK}`,
      `--advertise-address=${LOOPBACK}`,
      "--endpoint-reconciler-type=none",
      `--secure-port=${port}`,
      `--cert-dir=${dir}`,
      "--token-auth-file=tokens.csv",
      "--service-account-key-file=accounts.key",
      "--service-account-signing-key-file=accounts.key",
      `--service-account-issuer=${host}`,
      "--service-cluster-ip-range=10.0.0.0/24",
    ],
    { ready: () => api("GET", "/api/v1/namespaces/default") },
  );

  const cue = `package estate
import "pravo.dev/pravo"
import "pravo.dev/providers/hashicorp/kubernetes"

bearer: pravo.#SecretEnv & {name: "KUBE_TEST_TOKEN"}
$k8s: kubernetes.#Provider & {
	host: "${host}", token: bearer.value, cluster_ca_certificate: ${JSON.stringify(authority())}
}
`;
  return { host, authority: authority(), api, cue, env: { KUBE_TEST_TOKEN: TOKEN } };
}
