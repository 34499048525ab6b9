import type { VNode } from "preact";
import { useRef, useState } from "preact/hooks";
import { useKeys } from "./keys.ts";
import { Glyph, spellCount } from "./marks.tsx";
import type { Resource, Tree } from "./tree.ts";
import type { Go } from "./view.ts";

const MOST_LISTED = 12;

/** Every word must occur in the address or the type; `is:MARK` asks for a mark. Undefined without a word. */
export function matching({ top }: Tree, search = ""): Resource[] | undefined {
  const words = search.toLowerCase().split(/\s+/).filter(Boolean);
  if (words.length === 0) return undefined;
  const found = top.resources.filter(({ id, type, mark }) => {
    const text = `${id} ${type}`.toLowerCase();
    // To vanish is a way to drift.
    const marks = mark === "gone" ? ["is:gone", "is:drifted"] : mark ? [`is:${mark}`] : [];
    return words.every(
      (word) =>
        text.includes(word) || (word.startsWith("is:") && marks.some((each) => each.startsWith(word))),
    );
  });
  // An address that was typed in full comes first, then those found by address alone.
  const closeness = ({ id }: Resource): number =>
    Number(id === search.trim()) + Number(words.every((word) => id.toLowerCase().includes(word)));
  return found.sort((a, b) => closeness(b) - closeness(a));
}

interface SearchProps {
  readonly search: string | undefined;
  readonly matches: readonly Resource[] | undefined;
  readonly go: Go;
}

export function Search({ search = "", matches, go }: SearchProps): VNode {
  const input = useRef<HTMLInputElement>(null);
  const [cursor, setCursor] = useState(0);
  const listed = matches?.slice(0, MOST_LISTED) ?? [];
  const active = Math.min(cursor, listed.length - 1);
  useKeys({ "/": () => input.current?.select() });

  const leave = (select?: Resource): void => {
    go(select ? { select: select.id, search: undefined, tab: undefined } : { search: undefined });
    input.current?.blur();
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.key === "ArrowDown") setCursor(Math.min(active + 1, listed.length - 1));
    else if (event.key === "ArrowUp") setCursor(Math.max(active - 1, 0));
    else if (event.key === "Escape") leave();
    else if (event.key === "Enter" && listed[active]) leave(listed[active]);
    else return;
    event.preventDefault();
  };
  return (
    <div class="search">
      <input
        ref={input}
        type="search"

        aria-label="Search"
        aria-controls="matches"
        aria-autocomplete="list"
        aria-activedescendant={active < 0 ? undefined : `match-${active}`}
        placeholder="Search addresses and types"
        spellcheck={false}
        value={search}
        onKeyDown={onKeyDown}
        onInput={({ currentTarget }) => {
          setCursor(0);
          go({ search: currentTarget.value }, "replace");
        }}
      />
      {search === "" && <kbd>/</kbd>}
      {matches && (
        <div class="matches" id="matches" role="listbox" onMouseDown={(event) => event.preventDefault()}>
          {listed.map((resource, index) => (
            <div
              id={`match-${index}`}
              role="option"
              aria-selected={index === active}
              onClick={() => leave(resource)}
            >
              <span class="name">{resource.id}</span>
              <span class="note">{resource.type}</span>
              {resource.mark && <Glyph mark={resource.mark} />}
            </div>
          ))}
          <p class="faint">{matches.length === 1 ? "1 match" : `${spellCount(matches.length)} matches`}</p>
        </div>
      )}
    </div>
  );
}
