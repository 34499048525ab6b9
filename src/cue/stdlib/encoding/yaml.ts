import type { Builtin, Strictness } from "../builtin.ts";
import { definePackage, fail, func, predicate } from "../define.ts";
import { anyList, data, schema, text } from "../parameters.ts";
import { decodeYaml, decodeYamlStream } from "./yaml-decode.ts";
import { encodeYaml } from "./yaml-encode.ts";

function validator(strictness: Strictness): Builtin {
  return predicate([text, schema], (yaml, expected) => {
    for (const document of decodeYamlStream(yaml)) {
      const mismatch = expected.mismatch(document, strictness);
      if (mismatch !== undefined) fail(mismatch);
    }
    return true;
  });
}

export const members = definePackage({
  Marshal: func([data], encodeYaml),
  MarshalStream: func([anyList], (values) => values.map(encodeYaml).join("---\n")),
  Unmarshal: func([text], decodeYaml),
  UnmarshalStream: func([text], decodeYamlStream),
  Validate: validator("concrete"),
  ValidatePartial: validator("errors"),
});
