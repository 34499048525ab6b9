package example

import "pravo.dev/providers/pravo/dummy"

$dummy: dummy.#Provider & {$path: "terraform-provider-dummy"}

cell: $dummy.#Resource.dummy_resource & {
	a: *"a" | string @tag(a)
	b: *0 | int      @tag(b,type=int)
}
