package example

import "pravo.dev/pravo"

release: pravo.#Value & {input: string @tag(version)}
version: pravo.#Output & {value: release.output}
