// The test provider's process. Tests reach it through ../test-provider.ts.
import {
  attribute,
  block,
  numberType,
  Refusal,
  serve,
  stringType,
  type DataSource,
  type Ephemeral,
} from "../../../examples/provider-kit/index.ts";
import { changed, load, nameOf, type Api } from "./api.ts";
import { Cloud } from "./cloud.ts";
import { objectType } from "./object.ts";

const found = block({
  id: attribute(stringType, "required"),
  name: attribute(stringType, "computed"),
  value: attribute(stringType, "computed"),
});

const lookUp: DataSource<Api> = {
  schema: found,
  read(api, config) {
    const object = load(api, found, config.get("id"));
    if (!object) throw new Refusal("There is no such object", { attribute: "id" });
    return object;
  },
};

/** With `renew_ms` it asks to be renewed once. The renewal adds `+` to the name that `close` notes. */
const lease: Ephemeral<Api> = {
  schema: block({
    name: attribute(stringType, "required"),
    renew_ms: attribute(numberType, "optional"),
    token: attribute(stringType, "computed", "sensitive"),
  }),
  open({ cloud }, config) {
    const handle = nameOf(config);
    const delay = config.get("renew_ms");
    cloud.note(`open ${handle}`);
    const value = changed(config, { token: `token-for-${handle}` });
    return { handle, value, renewAt: delay ? Date.now() + Number(delay) : undefined };
  },
  renew({ cloud }, handle) {
    cloud.note(`renew ${handle}`);
    return { handle: `${handle}+` };
  },
  close: ({ cloud }, handle) => cloud.note(`close ${handle}`),
};

void serve<Api>({
  settings: block({
    directory: attribute(stringType, "optional"),
    token: attribute(stringType, "optional", "sensitive"),
  }),
  configure(settings, stopped) {
    const cloud = new Cloud(String(settings.get("directory") ?? "cloud"));
    cloud.note("configure");
    if (!cloud.accepts(settings.get("token"))) throw new Refusal("The token is not valid");
    return { cloud, stopped };
  },
  resources: {
    test_object: objectType,
    test_legacy_object: { ...objectType, legacy: true, move: undefined },
  },
  dataSources: { test_object: lookUp },
  ephemerals: { test_lease: lease },
});
