export { Root } from "./engine/root.ts";
