// A small kit for writing provider plugins in TypeScript. ../dummy/provider.ts is a whole one.
export { ExactNumber } from "../../src/model/number.ts";
export { dynamicType, numberType, stringType } from "../../src/model/type.ts";
export { unknown, type ObjectValue, type Value } from "../../src/model/value.ts";
export * from "./definition.ts";
export { attribute, block, nested } from "./schema.ts";
export { serve } from "./serve.ts";
