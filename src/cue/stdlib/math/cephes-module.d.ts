// The package's exports map hides its own declarations.
declare module "cephes" {
  export const compiled: Promise<void>;
  export function sin(x: number): number;
  export function cos(x: number): number;
  export function tan(x: number): number;
  export function gamma(x: number): number;
}
