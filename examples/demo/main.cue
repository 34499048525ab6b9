// A service with a name and a port of its own, and a configuration file that follows both.
package demo

import (
	"pravo.dev/pravo"
	"pravo.dev/providers/hashicorp/local"
	"pravo.dev/providers/hashicorp/random"
)

$local: local.#Provider & {$version: "~> 2.5"}
$random: random.#Provider & {$version: "~> 3.6"}

workers: int & >=1 & <=16
workers: 2

name: $random.#Resource.random_pet

port: $random.#Resource.random_integer & {min: 20000, max: 29999, seed: "web"}

config: $local.#Resource.local_file & {
	filename: "service.conf"
	content:  """
		name = \(name.id)
		port = \(port.result)
		workers = \(workers)

		"""
}

address: pravo.#Output & {value: "localhost:\(port.result)"}
capacity: pravo.#Output & {value: workers * 100}
