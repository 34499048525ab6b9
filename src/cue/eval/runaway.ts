/**
 * Recognises a cycle that nothing ends. No analysis finds them all: a comprehension may or may not end its recursion,
 * and conditions and disjunctions can undo each other for ever. So each cell counts its laps round cycles, and a long
 * stretch of work in cells that have done many is taken to be endless.
 */

const MOST_LAPS = 48;
/** A recursion that a comprehension carries on has no data to keep pace with, so each of its rounds counts for more. */
export const LAPS_IN_A_ROUND = 4;
const LONGEST_STRETCH = 50_000;
/** So many steps in other cells end a stretch. */
const LONGEST_GAP = 10_000;

export class RunawayWatch {
  /** The steps at which the stretch began, and was last seen to go on. */
  #stretch: { readonly start: number; latest: number } | undefined;

  noteWork(laps: number, step: number): void {
    if (laps <= MOST_LAPS) return;
    if (this.#stretch === undefined || step - this.#stretch.latest > LONGEST_GAP)
      this.#stretch = { start: step, latest: step };
    else this.#stretch.latest = step;
  }

  /** A field that no other cell waits for has been computed, which ends a stretch unless it is part of one. */
  noteProgress(laps: number): void {
    if (laps <= MOST_LAPS) this.#stretch = undefined;
  }

  get isEndless(): boolean {
    return this.#stretch !== undefined && this.#stretch.latest - this.#stretch.start > LONGEST_STRETCH;
  }
}
