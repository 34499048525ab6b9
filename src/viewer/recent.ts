/** Keeps the answers that were asked for last. Failures are not kept. */
export class Recent<Key, Answer> {
  readonly #capacity: number;
  readonly #answers = new Map<Key, Promise<Answer>>();

  constructor(capacity: number) {
    this.#capacity = capacity;
  }

  get(key: Key, find: () => Promise<Answer>): Promise<Answer> {
    const answer = this.#answers.get(key) ?? find();
    this.#answers.delete(key);
    this.#answers.set(key, answer);
    const [oldest = key] = this.#answers.keys();
    if (this.#answers.size > this.#capacity) this.#answers.delete(oldest);
    answer.catch(() => this.#answers.delete(key));
    return answer;
  }

  clear(): void {
    this.#answers.clear();
  }
}
