// Pack first: tar -czf app.tar.gz -C app main.wasm fastly.toml
package example

import (
	"pravo.dev/pravo"
	"pravo.dev/providers/pravo/edge"
)

$edge: edge.#Provider & {$path: "terraform-provider-edge"}

// For a package at a URL, write `url: "https://..."` in place of `archive`.
code: pravo.#Digest & {archive: "app.tar.gz", files: ["main.wasm", "fastly.toml"], algorithm: "sha512"}

service: $edge.#Resource.edge_package & {
	filename:         code.path
	source_code_hash: code.hex
}
